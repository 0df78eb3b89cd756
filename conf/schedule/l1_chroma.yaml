name: l1_chroma
stages:
  - {name: l1_chroma, losses: [{loss: l1}, {loss: chroma, weight: 2}], watch: psnr}
