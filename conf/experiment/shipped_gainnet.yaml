# @package _global_
# The weights that ship as "gainnet". Add data.path=FOLDER, the clear photographs.
defaults:
  - override /schedule: weather
  - override /model: gainnet
  - override /data: clear

steps: 6000
val_every: ${steps}  # each stage keeps its last weights: ten photographed pairs cannot rank them
schedule:
  stages:
    - name: steady
      share: 5000
      watch: psnr
      losses: ${schedule.losses}
      optimizer: {decay: none, warmup: 0}
    - name: cooldown
      share: 1000
      watch: psnr
      losses: ${schedule.losses}
      optimizer: {decay: linear}
optimizer:
  weight_decay: 0.1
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
