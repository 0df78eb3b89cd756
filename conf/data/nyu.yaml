name: nyu
weights: {nyu: 1}
sides: [200, 300, 460]  # the small scales show a crop most of a room, and so its airlight
