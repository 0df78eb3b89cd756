# @package _global_
defaults:
  - override /schedule: l1
  - override /data/augment: zoom

model:
  name: gainnet
  side: 256
  widths: [16, 32, 48, 64, 96]
  detail: true  # false is 0.1.0's network, with one gain for broad shapes and detail

optimizer:
  name: muon
  lr: 3.0e-3
  betas: [0.9, 0.98]
  weight_decay: 0.2
  clip: 0.5
  average: 0.995
data:
  crop: ['${model.side}', '${model.side}']
  sides: [460]
