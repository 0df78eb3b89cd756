# As AECR-Net trains.
name: l1_contrastive
stages:
  - {name: l1_contrastive, losses: [{loss: l1}, {loss: contrastive, weight: 0.1}], watch: psnr}
