name: haze4k
weights: {haze4k: 1}
