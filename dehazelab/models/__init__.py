"""Trainable networks, one file a family, and the weights file."""
