# A Slurm job for each run. One that is pre-empted or out of time saves, and is requeued.
defaults:
  - submitit_slurm

timeout_min: 1440
max_num_timeout: 10
gpus_per_node: 1
cpus_per_task: 8
mem_gb: 32
