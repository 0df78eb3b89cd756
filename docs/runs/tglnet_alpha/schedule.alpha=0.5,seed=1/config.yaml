steps: 600
batch_size: 8
seed: 1
val_every: 150
metrics:
- psnr
- ssim
name: schedule.alpha=0.5,seed=1
output_dir: outputs/tglnet_alpha/schedule.alpha=0.5,seed=1
init: null
resume: null
optimizer:
  name: adam
  lr: 0.002
  betas:
  - 0.9
  - 0.999
  weight_decay: 0.0
  decay: cosine
  warmup: 0.0
  clip: 0.1
  average: null
data:
  root: null
  path: null
  unpaired_path: null
  tests:
  - NTIRE18Val-10
  - ntire18
  crop:
  - 240
  - 320
  sides:
  - 300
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
    name: tglnet
    beta:
    - 0.5
    - 1.5
    airlight:
    - 0.7
    - 1.0
    draws: 1
  augment:
  - _target_: albumentations.RandomCrop
    height: 240
    width: 320
  - _target_: albumentations.HorizontalFlip
  name: mix
  weights:
    nyu: 15988
    ntire18: 4860
    nyu_h5: 0
    ohaze: 0
    ihaze: 0
    dense_haze: 0
    nh_haze: 0
    reside: 0
    folder: 0
    unpaired: 0
schedule:
  name: double_error
  alpha: 0.5
  guide: fdcp
  guide_shrink: 4
  guide_white: true
  stages:
  - name: double_error
    watch: psnr
    losses:
    - loss: mse
      output: transmission
      target: guide
      weight: 0.5
    - loss: mse
      weight: 0.5
model:
  name: tglnet
  activation: elu
  resample: true
trainer:
  accelerator: auto
  devices: 1
  strategy: auto
  precision: auto
logger:
  mode: disabled
  project: dehazelab
  entity: null
  group: tglnet_alpha
  tags: []
  upload_own_images: false
