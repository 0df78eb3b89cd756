# @package _global_
# What the guide does to contrast.
defaults:
  - tglnet_paper

metrics: [variance, average_gradient, fade]  # the paper's AG and IE are the first two
data:
  tests: [NTIRE18-20, Internet-48, NTIRE19-10]
hydra:
  sweeper:
    params:
      schedule.alpha: 0.2,0
