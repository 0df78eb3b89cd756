"""Dehazing files, folders, pipes and streams: what ``dehazelab dehaze`` does."""
