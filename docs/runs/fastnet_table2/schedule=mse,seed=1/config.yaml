steps: 600
batch_size: 4
seed: 1
val_every: 100
metrics:
- psnr
- ssim
name: schedule=mse,seed=1
output_dir: outputs/fastnet_table2/schedule=mse,seed=1
init: null
resume: null
optimizer:
  name: adam
  lr: 0.001
  betas:
  - 0.9
  - 0.999
  weight_decay: 0.0
  decay: cosine
  warmup: 0.03
  clip: null
  average: null
data:
  root: null
  path: null
  unpaired_path: null
  tests: []
  crop:
  - 128
  - 128
  sides:
  - 200
  - 300
  - 460
  degrade: []
  val_images: 5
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
    draws: 1
  augment:
  - _target_: albumentations.RandomCrop
    height: 128
    width: 128
  - _target_: albumentations.HorizontalFlip
  name: nyu
  weights:
    nyu: 1
schedule:
  name: mse
  stages:
  - name: mse
    losses:
    - loss: mse
    patience: 10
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
  group: fastnet_table2
  tags: []
  upload_own_images: false
