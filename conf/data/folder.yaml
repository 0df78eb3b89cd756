# Your own images: at data.path, or in several folders as +data.folders.NAME=PATH.
name: folder
weights: {folder: 1}
sides: [480, 960, 1920]
