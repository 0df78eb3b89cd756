# DualFastNet a part at a time, then whole. For photographed haze, the guide gives t and A.
name: stagewise
guide: fdcp
stages:
  - name: airlight
    parts: [airlight]
    losses: [{loss: mse, output: airlight}]
    watch: loss
    patience: 5
  - name: transmission
    parts: [transmission]
    losses: [{loss: mse, output: transmission}]
    watch: loss
    patience: 5
  - name: refiner
    parts: [refiner]
    losses: [{loss: mse}]
    patience: 5
  - name: whole
    losses: [{loss: mse}]
    lr_factor: 0.2
    patience: 5
