"""From datasets to batches: the cache, haze synthesis, transforms and ``DehazeDataModule``."""
