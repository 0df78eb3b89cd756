defaults:
  - base
  - _self_
  - data/haze: fastnet
  - data/augment: crop
  - data: mix
  - schedule: mse
  - model: tglnet
  - trainer: default
  - callbacks: none
  - logger: wandb
  - experiment: null

steps: 2000  # of the whole run; its stages share them
batch_size: 8  # over all devices together
seed: 0
val_every: null  # steps; null is ten times a stage, and at least every 1,000 steps
metrics: [psnr, ssim]  # for the test sets
save_images: false  # whether to keep every test result at full size
compile: false  # whether training steps run through torch.compile

name: null  # labels the run's row in tables
output_dir: null  # null is a new folder under outputs/
init: null  # a run, a weights file or shipped weights to fine-tune
resume: null  # a run to continue

optimizer:
  name: adam  # or adamw, or muon; or any class, with +optimizer._target_=
  lr: 1.0e-3
  betas: [0.9, 0.999]
  weight_decay: 0.0
  decay: cosine  # or linear, or none; fitted to each stage
  warmup: 0.03  # the share of each stage
  clip: null  # the largest gradient norm
  average: null  # the decay of a moving average of the weights, such as 0.999

data:
  root: null  # null is $DEHAZELAB_DATA, else ./data
  path: null  # of the dataset "folder" or "clear"
  folders: {}  # more datasets of your own: +data.folders.NAME=PATH
  unpaired_path: null  # of the dataset "unpaired"
  tests: []  # scored beside each dataset's own test split
  crop: [128, 128]
  sides: [460]
  degrade: []
  val_images: 10
  workers: null  # null is half the threads, at most 8
  rehaze: {}
  weather:
    density: [0.6, 5.0]
    airlight: [0.45, 1.0]
    tint: 0.25
    uneven: 0.2
    clear_share: 0.2
    lift: 2.0
