"""Where a user's datasets and cache are."""

import os
from pathlib import Path

import platformdirs


def data_root(root: str | Path | None = None) -> Path | None:
    """The given root, else ``$DEHAZELAB_DATA``, else ``./data`` if it exists."""
    if chosen := root or os.environ.get("DEHAZELAB_DATA"):
        return Path(chosen).expanduser().absolute()
    local = Path("data").absolute()
    return local if local.is_dir() else None


def cache_folder(name: str = "") -> Path:
    """A folder in the user's cache, or under ``$DEHAZELAB_CACHE``.

    It may not exist, may be read-only, and may be deleted at any moment.
    """
    root = os.environ.get("DEHAZELAB_CACHE") or platformdirs.user_cache_dir("dehazelab")
    return Path(root).expanduser() / name
