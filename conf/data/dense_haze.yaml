defaults:
  - override augment: rotate

name: dense_haze
weights: {dense_haze: 1}
sides: [1200]
