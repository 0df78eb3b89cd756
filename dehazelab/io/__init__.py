"""Plumbing: atomic writes, caches, JSON and CSV, typed configs and the console."""
