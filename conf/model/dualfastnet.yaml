# @package _global_
defaults:
  - override /schedule: stagewise

model:
  name: dualfastnet
  pretrained: true
