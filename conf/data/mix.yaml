# Any datasets in any proportion. These are the TGL-Net paper's.
defaults:
  - override haze: tglnet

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
sides: [300, 460, 600]
tests: [NTIRE18Val-10]
