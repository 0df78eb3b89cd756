"""What a dehazing run adds to Lightning's loop."""
