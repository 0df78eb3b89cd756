# @package _global_
defaults:
  - override /schedule: mse

model:
  name: fastnet_big
  pretrained: true

batch_size: 4
data:
  crop: [192, 192]
