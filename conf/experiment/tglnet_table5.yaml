# @package _global_
# No-reference scores on natural haze. Add LIVE-500 to data.tests if you have it.
defaults:
  - tglnet_paper

metrics: [variance, average_gradient, fade]  # the paper's AG and IE are the first two
data:
  tests: [Internet-48]
hydra:
  sweeper:
    params:
      model: tglnet,aodnet,dehazenet
