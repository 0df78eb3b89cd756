# @package data
# Crops in all four orientations, as the FastNet paper uses for Dense-Haze.
augment:
  - _target_: albumentations.RandomCrop  # a square first: turning the whole image is slow
    height: ${data.crop[1]}
    width: ${data.crop[1]}
    pad_if_needed: true
    border_mode: 4  # mirror
  - _target_: albumentations.RandomRotate90
  - _target_: albumentations.RandomCrop
    height: ${data.crop[0]}
    width: ${data.crop[1]}
    pad_if_needed: true
    border_mode: 4
  - _target_: albumentations.HorizontalFlip
