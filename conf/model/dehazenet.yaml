# @package _global_
defaults:
  - override /schedule: transmission

model:
  name: dehazenet
