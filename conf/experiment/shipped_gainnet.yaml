# @package _global_
# The weights that ship as "gainnet".
defaults:
  - override /model: gainnet
  - override /data: mix

steps: 5000
val_every: 1000
data:
  weights: {nyu: 26, ntire18: 0, ohaze: 17, ihaze: 10, reside: 47}
  rehaze: {nyu: 0.45, ohaze: 0.45, ihaze: 0.15, reside: 0.7}
  haze: {name: broad, beta: [0.5, 1.8], airlight: [0.5, 1.0]}
  val_images: 21
  tests: []
  degrade:
    - {_target_: albumentations.ImageCompression, quality_range: [70, 95], p: 0.25}
