# @package _global_
# Your own nn.Module. Add its constructor's arguments with a plus: +model.width=32
defaults:
  - override /schedule: l1

model:
  name: custom
  target: null  # its class, such as my_net.MyNet for my_net.py in the working folder
  pad_multiple: 1  # images are padded until their sides are multiples of this
  input_range: [0, 1]  # black and white as it takes them, such as [-1, 1]
  output_range: null  # as it returns them; null is input_range
  output_key: null  # the index or key of the result, if it returns several of full size
