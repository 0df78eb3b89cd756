# @package _global_
# GainNet on Dense-Haze, from a run of gainnet_nyu: add init=RUN. Longer runs learn its 47 scenes by heart.
defaults:
  - override /schedule: psnr
  - override /model: gainnet
  - override /data: dense_haze

init: ???
steps: 900
val_every: 300
optimizer:
  average: 0.99
data:
  sides: [600]
  augment:
    - _target_: albumentations.RandomResizedCrop
      size: ${data.crop}
      scale: [0.08, 1.0]
      ratio: [0.7, 1.7]
    - _target_: albumentations.HorizontalFlip
