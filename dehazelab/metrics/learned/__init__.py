"""Metrics that need a model file from their authors, and the features that they compute."""
