defaults:
  - base
  - _self_
  - data/haze: fastnet

weights: null  # a run, a weights file, shipped weights or a prior; or a list of them
data:
  sets: null  # what data=NAME sets: datasets, DATASET:SPLIT or the papers' test sets
  root: null  # null is $DEHAZELAB_DATA, else ./data
  path: null  # of the dataset "folder"
metrics: [psnr, ssim]
save_images: false
device: cpu
output_dir: null  # null is a new folder under outputs/
