# @package _global_
# Both FastNets under MSE then SSIM, beside AOD-Net.
defaults:
  - fastnet_paper

hydra:
  sweeper:
    params:
      model: fastnet_small,fastnet_big,aodnet
      schedule: mse_ssim
