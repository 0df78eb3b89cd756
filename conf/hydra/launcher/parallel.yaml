# Jobs side by side on this machine. joblib shares the cores out among them.
defaults:
  - joblib

n_jobs: -1
