# @package _global_
# The weights that ship as "gainnet". Add init=RUN, a run of gainnet_weather, and its data.path.
defaults:
  - gainnet_weather

init: ???
seed: 1  # other samples than the first run's
steps: 2400
optimizer:
  lr: 2.0e-3
  decay: linear
  warmup: 0.03
schedule:
  shortfall: 2.2
  flatness: 9
data:
  weights: {clear: 76, ohaze: 12, ihaze: 12}
  weather:
    density: [0.5, 4.5]
    airlight: [0.25, 1.0]
    lift: 2.6
    # Where most small lights are night lamps, any small light darkens the whole picture.
    night_share: 0.04
    overlay_share: 0.45
