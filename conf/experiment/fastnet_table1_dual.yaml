# @package _global_
# DualFastNet on all four outputs, and a part at a time.
defaults:
  - fastnet_paper

hydra:
  sweeper:
    params:
      model: dualfastnet
      schedule: mse_x4,stagewise
