defaults:
  - default

devices: auto
strategy: ddp
