# A Slurm job for each run. After a time-out, launch the sweep again into the same output_dir.
defaults:
  - submitit_slurm

timeout_min: 1440
gpus_per_node: 1
cpus_per_task: 8
mem_gb: 32
