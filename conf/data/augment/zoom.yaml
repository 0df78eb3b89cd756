# @package data
# Most of a scene, squeezed to the crop's size: what a model with a fixed working size sees.
augment:
  - _target_: albumentations.RandomResizedCrop
    size: ${data.crop}
    scale: [0.25, 1.0]
    ratio: [0.7, 1.7]
  - _target_: albumentations.HorizontalFlip
  - _target_: albumentations.RandomGamma
    gamma_limit: [85, 115]
