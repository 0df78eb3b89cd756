"""The run folder: its format, its lifecycle, its identity and its provenance."""
