# A run keeps its own config and curves, so Hydra writes no folder or log for it.
defaults:
  - override hydra/job_logging: none

hydra:
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: ${output_dir}
    subdir: .
