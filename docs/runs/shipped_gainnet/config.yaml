steps: 10000
batch_size: 8
seed: 0
val_every: 1000
metrics:
- psnr
- ssim
name: null
output_dir: outputs/shipped_gainnet
init: null
resume: null
optimizer:
  name: muon
  lr: 0.003
  betas:
  - 0.9
  - 0.98
  weight_decay: 0.2
  decay: cosine
  warmup: 0.03
  clip: 0.5
  average: 0.995
data:
  root: null
  path: null
  unpaired_path: null
  tests: []
  crop:
  - 256
  - 256
  sides:
  - 460
  - 600
  degrade:
  - _target_: albumentations.ImageCompression
    quality_range:
    - 70
    - 95
    p: 0.25
  val_images: 21
  workers: null
  rehaze:
    nyu: 0.25
    ohaze: 0.4
    ihaze: 0.2
    reside: 0.5
  weather:
    density:
    - 0.6
    - 5.0
    airlight:
    - 0.45
    - 1.0
    tint: 0.32
    uneven: 0.2
    clear_share: 0.25
    lift: 2.2
  haze:
    name: broad
    beta:
    - 0.7
    - 1.9
    airlight:
    - 0.5
    - 1.0
    draws: 1
  augment:
  - _target_: albumentations.RandomResizedCrop
    size:
    - 256
    - 256
    scale:
    - 0.25
    - 1.0
    ratio:
    - 0.7
    - 1.7
  - _target_: albumentations.HorizontalFlip
  - _target_: albumentations.RandomGamma
    gamma_limit:
    - 78
    - 112
  - _target_: albumentations.MultiplicativeNoise
    multiplier:
    - 0.92
    - 1.08
    per_channel: true
  name: mix
  weights:
    nyu: 27
    ntire18: 0
    nyu_h5: 0
    ohaze: 16
    ihaze: 7
    dense_haze: 0
    nh_haze: 0
    reside: 50
    folder: 0
    unpaired: 0
schedule:
  name: l1_chroma
  stages:
  - name: l1_chroma
    losses:
    - loss: l1
    - loss: chroma
      weight: 2
    watch: psnr
model:
  name: gainnet
  side: 256
  widths:
  - 16
  - 32
  - 48
  - 64
  - 96
  detail: true
trainer:
  accelerator: auto
  devices: 1
  strategy: auto
  precision: auto
logger:
  mode: disabled
  project: dehazelab
  entity: null
  group: null
  tags: []
  upload_own_images: false
