steps: 900
batch_size: 8
seed: 0
val_every: 100
metrics:
- psnr
- ssim
name: data=ihaze
output_dir: outputs/gainnet_finetune/data=ihaze
init: outputs/gainnet_nyu
resume: null
optimizer:
  name: muon
  lr: 0.002
  betas:
  - 0.9
  - 0.98
  weight_decay: 0.2
  decay: cosine
  warmup: 0.03
  clip: 0.5
  average: 0.99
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
  degrade: []
  val_images: 10
  workers: null
  rehaze: {}
  weather:
    density:
    - 0.6
    - 5.0
    airlight:
    - 0.45
    - 1.0
    tint: 0.25
    uneven: 0.2
    clear_share: 0.2
    lift: 2.0
  haze:
    name: fastnet
    beta:
    - 1.4
    - 1.6
    airlight:
    - 0.5
    - 1.0
    draws: 4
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
    - 85
    - 115
  name: ihaze
  weights:
    ihaze: 1
schedule:
  name: l1_mse
  stages:
  - name: l1
    losses:
    - loss: l1
    share: 2
    patience: 5
  - name: mse
    losses:
    - loss: mse
    patience: 5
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
  group: gainnet_finetune
  tags: []
  upload_own_images: false
