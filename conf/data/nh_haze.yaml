name: nh_haze
weights: {nh_haze: 1}
sides: [600, 1200]
