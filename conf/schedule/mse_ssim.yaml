name: mse_ssim
stages:
  - {name: mse, losses: [{loss: mse}], share: 2, patience: 5}
  - {name: ssim, losses: [{loss: ssim}], patience: 5}
