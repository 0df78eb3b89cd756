name: l1
stages:
  - {name: l1, losses: [{loss: l1}], patience: 10}
