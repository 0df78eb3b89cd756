# Ends the whole run. A stage's own patience is in its schedule.
early_stopping:
  _target_: pytorch_lightning.callbacks.EarlyStopping
  monitor: val/psnr
  mode: max
  patience: 3
