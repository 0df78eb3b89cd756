# Built in: a check that everything runs, not a benchmark.
name: sample
weights: {sample: 1}
