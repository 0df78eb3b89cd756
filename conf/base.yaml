# A run keeps its own config and curves, so Hydra writes no folder or log for it.
defaults:
  - override hydra/job_logging: none

hydra:
  hydra_logging:
    root:
      level: WARNING  # below it, libraries report every request that they make
  help:
    app_name: dehazelab
  output_subdir: null
  run:
    dir: .
  sweep:
    dir: ${output_dir}
    subdir: .
