name: foggy_cityscapes
weights: {foggy_cityscapes: 1}
sides: [512, 1024]
