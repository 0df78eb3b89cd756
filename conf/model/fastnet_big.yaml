# @package _global_
defaults:
  - override /schedule: l1

model:
  name: fastnet_big
  pretrained: true

optimizer:
  lr: 1.5e-3
  clip: 0.5
  average: 0.99
data:
  crop: [160, 160]
