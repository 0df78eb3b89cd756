# TGL-Net's equation 5: α·L_T + (1 − α)·L_J. With alpha=0 it is L-Net.
name: double_error
alpha: 0.2
guide: fdcp  # or dcp, or cap
guide_shrink: 4  # the guide is computed on a copy this many times smaller
guide_white: true  # t for A = 1, which is the airlight that TGL-Net recovers with
stages:
  - name: double_error
    watch: psnr
    losses:
      - {loss: mse, output: transmission, target: guide, weight: "${schedule.alpha}"}
      - {loss: mse, weight: "${one_minus:${schedule.alpha}}"}
