"""Runs a compiled kernel over strips of rows, a strip for each core.

numba's own thread pool is not safe to enter from several threads on every platform; this one is.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any

import numba

THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
_PIXELS_PER_THREAD = 100_000
"""Waking a thread costs as much as a smaller strip."""


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(THREADS, "dehazelab")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)  # threads do not survive a fork


def run_in_strips(kernel: Callable[..., None], rows: int, pixels: int, *arguments: Any) -> None:
    """Call ``kernel(first_row, last_row, *arguments)`` so that every row is done once."""
    count = max(min(THREADS, pixels // _PIXELS_PER_THREAD), 1)
    own, *others = pairwise(rows * n // count for n in range(count + 1))
    pending = [_pool().submit(kernel, *strip, *arguments) for strip in others]
    kernel(*own, *arguments)
    for future in pending:
        future.result()
