"""Running a model on users' images and videos. Nothing here imports Lightning, Hydra or W&B."""

DEFAULT_MODEL = "gainnet"
ENGINES = ("openvino", "torch")
