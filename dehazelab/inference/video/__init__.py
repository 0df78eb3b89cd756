"""Reading, dehazing and writing video."""
