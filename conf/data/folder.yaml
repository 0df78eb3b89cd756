# Your own images, at data.path.
name: folder
weights: {folder: 1}
sides: [480, 960, 1920]
