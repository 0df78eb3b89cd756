# @package _global_
# No-reference scores on NTIRE 2018 and 2019.
defaults:
  - tglnet_paper

metrics: [variance, average_gradient, fade]  # the paper's AG and IE are the first two
data:
  tests: [NTIRE18-20, NTIRE19-10]
hydra:
  sweeper:
    params:
      model: tglnet,aodnet,dehazenet
