# DualFastNet, on all four of its outputs at once.
name: mse_x4
guide: fdcp
stages:
  - name: mse_x4
    patience: 10
    losses:
      - {loss: mse, output: airlight}
      - {loss: mse, output: transmission}
      - {loss: mse, output: coarse}
      - {loss: mse}
