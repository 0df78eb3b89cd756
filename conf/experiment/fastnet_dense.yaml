# @package _global_
# The paper's NTIRE 2019 entry: DualFastNet from random weights, on rotated crops of Dense-Haze.
defaults:
  - fastnet_paper
  - override /model: dualfastnet
  - override /data: dense_haze

model:
  pretrained: false
data:
  sides: [1200]
