# Keeps the best checkpoints in the run's checkpoints/model_checkpoint/.
model_checkpoint:
  _target_: pytorch_lightning.callbacks.ModelCheckpoint
  monitor: val/psnr
  mode: max
  save_top_k: 3
  filename: "{step}"
