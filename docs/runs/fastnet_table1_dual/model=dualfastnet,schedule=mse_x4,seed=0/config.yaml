steps: 600
batch_size: 4
seed: 0
val_every: 100
metrics:
- psnr
- ssim
name: model=dualfastnet,schedule=mse_x4,seed=0
output_dir: outputs/fastnet_table1_dual/model=dualfastnet,schedule=mse_x4,seed=0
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
  name: mse_x4
  guide: fdcp
  stages:
  - name: mse_x4
    patience: 10
    losses:
    - loss: mse
      output: airlight
    - loss: mse
      output: transmission
    - loss: mse
      output: coarse
    - loss: mse
model:
  name: dualfastnet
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
  group: fastnet_table1_dual
  tags: []
  upload_own_images: false
