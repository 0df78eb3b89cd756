# @package _global_
defaults:
  - override /schedule: mse

model:
  name: aodnet

optimizer:
  clip: 0.1
