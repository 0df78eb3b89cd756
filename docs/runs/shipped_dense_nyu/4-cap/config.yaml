weights: cap
data:
  sets:
  - nyu
  root: null
  path: null
  haze:
    name: fastnet
    beta:
    - 1.4
    - 1.6
    airlight:
    - 0.5
    - 1.0
    draws: 4
metrics:
- psnr
- ssim
save_images: false
device: cpu
output_dir: outputs/shipped_dense_nyu
