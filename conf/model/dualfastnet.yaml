# @package _global_
defaults:
  - override /schedule: stagewise

model:
  name: dualfastnet
  pretrained: true

optimizer:
  lr: 1.5e-3
  clip: 0.5
  average: 0.99
data:
  crop: [160, 160]
