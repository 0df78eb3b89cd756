# @package _global_
# O-HAZE and I-HAZE, from a run on NYU: add init=RUN.
defaults:
  - fastnet_paper

init: ???
data:
  sides: [460, 600, 1200, 2400]
hydra:
  sweeper:
    params:
      data: ohaze,ihaze
      schedule: mse
