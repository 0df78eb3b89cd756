# @package _global_
# GainNet on O-HAZE and I-HAZE, from a run of gainnet_nyu: add init=RUN.
defaults:
  - override /schedule: l1_mse
  - override /model: gainnet

init: ???
steps: 900
val_every: 100
optimizer:
  lr: 2.0e-3
  average: 0.99
data:
  sides: [460, 600]
hydra:
  sweeper:
    params:
      data: ohaze,ihaze
