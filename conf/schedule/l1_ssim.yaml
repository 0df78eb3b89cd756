name: l1_ssim
stages:
  - {name: l1, losses: [{loss: l1}], share: 2, patience: 5}
  - {name: ssim, losses: [{loss: ssim}], patience: 5}
