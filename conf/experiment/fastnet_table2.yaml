# @package _global_
# Small FastNet under each loss, and each second loss.
defaults:
  - fastnet_paper

hydra:
  sweeper:
    params:
      schedule: l1,l1_mse,l1_ssim,mse,mse_l1,mse_ssim,mse_content
