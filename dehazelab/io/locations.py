"""Where a user's datasets, code and cache are."""

import os
import sys
from pathlib import Path

import platformdirs


def absolute(path: object) -> str:
    """A path as a config stores it. Hydra reads a folder named 2018 as a number."""
    return str(Path(str(path)).expanduser().absolute())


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


def search_working_folder() -> None:
    """Let imports find a user's files. A console script, unlike ``python -m``, does not."""
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
