name: ntire18
weights: {ntire18: 1}
sides: [400, 600, 1200, 2400]  # multi-scale patches
