name: fastnet
beta: [1.4, 1.6]
airlight: [0.5, 1.0]
draws: 4
