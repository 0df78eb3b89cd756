tensorboard:
  _target_: pytorch_lightning.loggers.TensorBoardLogger
  save_dir: null  # null is the run's folder
  name: tensorboard
  version: ""  # a resumed run continues the same curves
  default_hp_metric: false
