# @package _global_
# The three architectures under MSE. DualFastNet's other two rows are fastnet_table1_dual.
defaults:
  - fastnet_paper

hydra:
  sweeper:
    params:
      model: fastnet_small,fastnet_big,dualfastnet
      schedule: mse
