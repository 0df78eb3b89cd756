name: reside
weights: {reside: 1}
