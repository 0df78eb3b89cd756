name: mse_l1
stages:
  - {name: mse, losses: [{loss: mse}], share: 2, patience: 5}
  - {name: l1, losses: [{loss: l1}], patience: 5}
