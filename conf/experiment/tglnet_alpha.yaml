# @package _global_
# The paper's Figure 10: the guide's weight.
defaults:
  - tglnet_paper

hydra:
  sweeper:
    params:
      schedule.alpha: 0,0.1,0.2,0.3,0.4,0.5
