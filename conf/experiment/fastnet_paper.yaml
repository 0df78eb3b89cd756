# @package _global_
# The FastNet paper's settings: whole frames, a validation for each pass over 4,000 samples, and
# stages that end by early stopping. It gives no length, so steps is only an upper limit.
defaults:
  - override /model: fastnet_small
  - override /data: nyu

steps: 50000
batch_size: 16
val_every: 250
optimizer: {name: adam, lr: 1.0e-3, decay: none, warmup: 0.0, clip: null, average: null}
data:
  crop: [448, 448]
  sides: [460]
