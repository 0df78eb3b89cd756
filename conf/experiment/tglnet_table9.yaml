# @package _global_
# With and without the guide (alpha 0 is L-Net), and with and without photographed pairs.
defaults:
  - tglnet_paper

hydra:
  sweeper:
    params:
      schedule.alpha: 0.2,0
      data.weights.ntire18: 4860,0
