"""Trainable networks, one file a family, and the weights file."""

ENTRY_POINT_GROUP = "dehazelab.models"
