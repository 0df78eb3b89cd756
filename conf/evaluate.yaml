defaults:
  - base
  - _self_
  - data/haze: fastnet

# What to score. Each of the first two may be a list.
weights: null  # a run, a weights file, shipped weights, a prior, an ONNX file or a state dict
results: null  # a folder of another tool's results
quoted: {}  # a paper's figures: +quoted.psnr=25.36, and maybe parameters and macs
source: null  # where quoted figures stand
name: null  # labels the row

model:  # the network of a state dict. +model.KEY=VALUE adds an argument
  name: null  # what model=NAME sets, for one of dehazelab's architectures
  target: null  # a class, such as my_net.MyNet; also needed for a run of your own network
  pad_multiple: null  # this and the next three also apply to an ONNX file
  input_range: null  # null is [0, 1]
  output_range: null  # null is the input's
  output_key: null
weights_key: null  # which network to take from a file that holds several, such as params_ema

data:
  sets: null  # what data=NAME sets: datasets, DATASET:SPLIT or the papers' test sets
  root: null  # null is $DEHAZELAB_DATA, else ./data
  path: null  # of the dataset "folder"
  folders: {}  # more folders of your own: +data.folders.NAME=PATH
metrics: [psnr, ssim]  # names, and torchmetrics classes as {_target_: CLASS, ARGUMENT: VALUE}
save_images: false  # keep the outputs and inputs at full size, which `dehazelab figure` then uses
device: cpu
output_dir: null  # null is a new folder under outputs/
