name: mse
stages:
  - {name: mse, losses: [{loss: mse}], patience: 10}
