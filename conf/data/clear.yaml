# Your clear photographs, at data.path, under synthetic weather.
name: clear
weights: {clear: 1}
weather:
  density: [0.4, 4.5]
  airlight: [0.35, 1.0]
  tint: 0.24
  uneven: 0.25
  clear_share: 0.1
  lift: 2.4
  night_share: 0.08
  overlay_share: 0.18
  noise: 3.5
