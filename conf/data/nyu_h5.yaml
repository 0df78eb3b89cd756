# Zhang and Patel's prepared set, which the FastNet paper used.
name: nyu_h5
weights: {nyu_h5: 1}
sides: [512]
