# @package _global_
# GainNet on each photographed set, from a run of gainnet_nyu: add init=RUN.
defaults:
  - override /schedule: l1_mse
  - override /model: gainnet

init: ???
steps: 900
val_every: 100
optimizer:
  lr: 2.0e-3
  average: 0.99
hydra:
  mode: MULTIRUN
  sweeper:
    params:
      data: ohaze,ihaze,dense_haze
