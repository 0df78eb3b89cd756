name: l1_mse
stages:
  - {name: l1, losses: [{loss: l1}], share: 2, patience: 5}
  - {name: mse, losses: [{loss: mse}], patience: 5}
