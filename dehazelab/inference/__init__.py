"""Running a model on users' images and videos. Nothing here imports Lightning, Hydra or W&B."""
