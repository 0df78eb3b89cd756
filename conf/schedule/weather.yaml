# For data=clear: L1, with terms against a colour cast, a timid picture and a grainy sky.
name: weather
losses:
  - {loss: l1}
  - {loss: chroma, weight: 2}
  # A photographed pair differs by noise and slight movement, which is no contrast to restore.
  - loss: {_target_: dehazelab.training.weather_losses.ContrastLoss, shortfall: 1.8}
    where: synthetic
  - loss: {_target_: dehazelab.training.weather_losses.FlatnessLoss}
    weight: 12
stages:
  - {name: weather, watch: psnr, losses: "${schedule.losses}"}
