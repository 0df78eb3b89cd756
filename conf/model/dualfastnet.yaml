# @package _global_
defaults:
  - override /schedule: stagewise

model:
  name: dualfastnet
  pretrained: true

batch_size: 4
data:
  crop: [192, 192]
