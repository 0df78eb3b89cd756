# For data=clear: L1, with terms against a colour cast, a timid picture and a grainy sky.
name: weather
shortfall: 1.8  # how much more missing contrast costs than excess
flatness: 12  # the weight of grain and blotches in flat areas
stages:
  - name: weather
    watch: psnr
    losses:
      - {loss: l1}
      - {loss: chroma, weight: 2}
      # A photographed pair differs by noise and slight movement, which is no contrast to restore.
      - loss:
          _target_: dehazelab.training.weather_losses.ContrastLoss
          shortfall: ${schedule.shortfall}
        where: synthetic
      - loss: {_target_: dehazelab.training.weather_losses.FlatnessLoss}
        weight: ${schedule.flatness}
