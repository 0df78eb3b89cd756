csv:
  _target_: pytorch_lightning.loggers.CSVLogger
  save_dir: null  # null is the run's folder
  name: csv
