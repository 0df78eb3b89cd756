# @package _global_
# TGL-Net-Mix at the paper's settings: 12 passes over 20,848 whole frames. The tables build on it.
defaults:
  - override /data: mix

steps: 15636
batch_size: 16
optimizer: {name: adam, lr: 1.0e-3, decay: none, warmup: 0.0, clip: null, average: null}
data:
  crop: [460, 620]  # NYU's frames without their white border
  sides: [460, 920, 1840]
  tests: [NTIRE18Val-10, ntire18]  # also for the runs that train without NTIRE
