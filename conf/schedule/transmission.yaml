# DehazeNet's: the true transmission or, for photographed haze, the guide's.
name: transmission
guide: fdcp
stages:
  - name: transmission
    watch: loss
    losses: [{loss: mse, output: transmission}]
