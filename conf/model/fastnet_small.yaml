# @package _global_
defaults:
  - override /schedule: mse

model:
  name: fastnet_small
  pretrained: true
