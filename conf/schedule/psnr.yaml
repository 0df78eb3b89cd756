name: psnr
stages:
  - {name: psnr, losses: [{loss: psnr}], watch: psnr}
