# @package _global_
defaults:
  - override /schedule: mse

model:
  name: fastnet_big
  pretrained: true
