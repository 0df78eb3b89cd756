# @package _global_
defaults:
  - override /schedule: l1

model:
  name: gunet_t

optimizer:
  name: adamw
  weight_decay: 0.01
