weights: dcp
data:
  sets:
  - ohaze
  - ihaze
  - reside
  - nyu
  root: null
  path: null
  haze:
    name: tglnet
    beta:
    - 0.5
    - 1.5
    airlight:
    - 0.7
    - 1.0
    draws: 1
metrics:
- psnr
- ssim
save_images: false
device: cpu
output_dir: outputs/shipped
