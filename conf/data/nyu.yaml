name: nyu
weights: {nyu: 1}
