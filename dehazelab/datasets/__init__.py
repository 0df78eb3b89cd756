"""Where each dataset's files are, and how they pair and split. Nothing here imports Lightning."""
