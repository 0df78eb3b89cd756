# @package _global_
defaults:
  - override /schedule: mse

model:
  name: fastnet_small
  pretrained: true

batch_size: 4
data:
  crop: [192, 192]
