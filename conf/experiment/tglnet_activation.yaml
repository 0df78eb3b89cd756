# @package _global_
# The paper's Figure 11: ELU against ReLU, from the same initial weights.
defaults:
  - tglnet_paper

hydra:
  sweeper:
    params:
      model.activation: elu,relu
