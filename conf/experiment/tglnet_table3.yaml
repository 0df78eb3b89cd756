# @package _global_
# PSNR and SSIM on NTIRE 2018, trained with and without its pairs.
defaults:
  - tglnet_paper

data:
  tests: [NTIRE18Val-10, NTIRE18Train-60, ntire18]
hydra:
  sweeper:
    params:
      model: tglnet,aodnet,dehazenet
      data.weights.ntire18: 4860,0
