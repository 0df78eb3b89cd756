name: tglnet
beta: [0.5, 1.5]
airlight: [0.7, 1.0]
draws: 1
