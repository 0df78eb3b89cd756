weights: fdcp
data:
  sets:
  - NTIRE18Val-10
  - NTIRE18Train-60
  - NTIRE18-20
  - NTIRE19-10
  - Internet-48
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
- variance
- average_gradient
- fade
save_images: false
device: cpu
output_dir: outputs/priors
