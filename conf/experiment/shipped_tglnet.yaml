# @package _global_
# The weights that ship as "tglnet": the default run.
defaults:
  - override /model: tglnet
  - override /data: mix
