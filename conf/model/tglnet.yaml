# @package _global_
defaults:
  - override /schedule: double_error

model:
  name: tglnet
  activation: elu  # or relu
  resample: true  # false is the paper's TGL-ResFix

steps: 1200
batch_size: 16
optimizer:
  lr: 2.0e-3
  clip: 0.1
  average: 0.98
data:
  crop: [240, 320]
