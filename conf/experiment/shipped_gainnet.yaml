# @package _global_
# The weights that ship as "gainnet".
defaults:
  - override /model: gainnet
  - override /data: mix

steps: 12000
data:
  weights: {nyu: 22, ntire18: 0, ohaze: 17, ihaze: 13, reside: 48}
  rehaze: {nyu: 0.3, ohaze: 0.3, ihaze: 0.12, reside: 0.75}
  haze: {name: broad, beta: [0.5, 1.8], airlight: [0.5, 1.0]}
  val_images: 16
  tests: []
