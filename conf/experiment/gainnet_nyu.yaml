# @package _global_
# GainNet on NYU with the FastNet paper's haze. Runs on the photographed sets start from it.
defaults:
  - override /schedule: psnr
  - override /model: gainnet
  - override /data: nyu

steps: 11000
val_every: 1000
data:
  val_images: 25
