name: charbonnier
stages:
  - {name: charbonnier, losses: [{loss: charbonnier}], watch: psnr}
