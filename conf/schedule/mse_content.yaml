name: mse_content
stages:
  - {name: mse, losses: [{loss: mse}], share: 2, patience: 5}
  - {name: content, losses: [{loss: content}], patience: 5}
