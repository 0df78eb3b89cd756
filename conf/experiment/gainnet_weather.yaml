# @package _global_
# What shipped_gainnet starts from. Add data.path=FOLDER, the clear photographs.
defaults:
  - override /schedule: weather
  - override /model: gainnet
  - override /data: clear

steps: 5100
val_every: ${steps}  # the last weights are kept: ten photographed pairs cannot rank checkpoints
optimizer:
  weight_decay: 0.1
  decay: none
  warmup: 0
data:
  weights: {clear: 83, ohaze: 8, ihaze: 9}
  sides: [600]
  val_images: 40
  augment:
    - _target_: albumentations.RandomResizedCrop
      size: ${data.crop}
      scale: [0.35, 1.0]
      ratio: [0.65, 1.7]
    - _target_: albumentations.HorizontalFlip
    - {_target_: albumentations.RandomGamma, gamma_limit: [80, 115]}
    # Without another white balance, a blue cast would mean a fog machine.
    - {_target_: albumentations.MultiplicativeNoise, multiplier: [0.93, 1.07], per_channel: true}
