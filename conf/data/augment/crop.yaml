# @package data
augment:
  - _target_: albumentations.RandomCrop
    height: ${data.crop[0]}
    width: ${data.crop[1]}
  - _target_: albumentations.HorizontalFlip
