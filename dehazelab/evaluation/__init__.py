"""A dehazer or a folder of its results, and a test set, to scores under one protocol."""
