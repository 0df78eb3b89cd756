# @package _global_
# TGL-Net and TGL-ResFix. Time the two runs with: dehazelab benchmark RUN RUN
defaults:
  - tglnet_paper

hydra:
  sweeper:
    params:
      model.resample: true,false
