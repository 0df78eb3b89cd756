steps: 210
batch_size: 4
seed: 0
val_every: 35
metrics:
- psnr
- ssim
name: data=ihaze
output_dir: outputs/fastnet_ft/data=ihaze
init: outputs/fastnet_nyu
resume: null
optimizer:
  name: adam
  lr: 0.0007
  betas:
  - 0.9
  - 0.999
  weight_decay: 0.0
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
  - 224
  - 224
  sides:
  - 300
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
  - _target_: albumentations.RandomCrop
    height: 224
    width: 224
  - _target_: albumentations.HorizontalFlip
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
  name: fastnet_small
  pretrained: true
trainer:
  accelerator: auto
  devices: 1
  strategy: auto
  precision: auto
logger:
  mode: disabled
  project: dehazelab
  entity: null
  group: fastnet_ft
  tags: []
  upload_own_images: false
