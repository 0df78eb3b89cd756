"""Datasets: where their files are, how they pair and split, and how they become batches."""
