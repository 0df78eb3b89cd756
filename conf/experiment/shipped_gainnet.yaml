# @package _global_
# The weights that ship as "gainnet".
defaults:
  - override /schedule: l1_chroma
  - override /model: gainnet
  - override /data: mix

steps: 10000
val_every: 1000
data:
  weights: {nyu: 27, ntire18: 0, ohaze: 16, ihaze: 7, reside: 50}
  rehaze: {nyu: 0.25, ohaze: 0.4, ihaze: 0.2, reside: 0.5}
  haze: {name: broad, beta: [0.7, 1.9], airlight: [0.5, 1.0]}
  weather: {tint: 0.32, lift: 2.2, clear_share: 0.25}
  sides: [460, 600]
  val_images: 21
  tests: []
  augment:
    - _target_: albumentations.RandomResizedCrop
      size: ${data.crop}
      scale: [0.25, 1.0]
      ratio: [0.7, 1.7]
    - _target_: albumentations.HorizontalFlip
    - {_target_: albumentations.RandomGamma, gamma_limit: [78, 112]}
    # Without another white balance, a blue cast would mean a fog machine.
    - {_target_: albumentations.MultiplicativeNoise, multiplier: [0.92, 1.08], per_channel: true}
  degrade:
    - {_target_: albumentations.ImageCompression, quality_range: [70, 95], p: 0.25}
