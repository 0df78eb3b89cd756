# Optuna's search for the best validation PSNR.
defaults:
  - optuna

direction: maximize
n_trials: 20
n_jobs: 1
sampler:
  seed: 0  # the same trials again, so that a second launch skips the finished ones
params:
  optimizer.lr: tag(log, interval(1e-4, 1e-2))
