"""Timings of our paths beside the alternatives."""
