steps: 9
batch_size: 2
seed: 0
val_every: 2
metrics:
- psnr
- ssim
name: null
output_dir: finished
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
  warmup: 0.03
  clip: 0.1
  average: 0.98
data:
  root: null
  path: null
  unpaired_path: null
  tests: []
  crop:
  - 32
  - 32
  sides:
  - 460
  degrade: []
  val_images: 1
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
    height: 32
    width: 32
  - _target_: albumentations.HorizontalFlip
  name: sample
  weights:
    sample: 1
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
  name: tglnet
  activation: elu
  resample: true
trainer:
  accelerator: auto
  devices: 1
  strategy: auto
  precision: 32-true
logger:
  mode: disabled
  project: dehazelab
  entity: null
  group: null
  tags: []
  upload_own_images: false
