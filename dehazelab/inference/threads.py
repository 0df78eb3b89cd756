"""How many threads dehazing uses, in every library, and what becomes of them in a fork."""

import os
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise

import cv2

from dehazelab.errors import require

_PIXELS_PER_THREAD = 100_000
"""Waking a thread costs as much as a smaller strip."""

_chosen: int | None = None
_is_forked = False


def chosen() -> int | None:
    """The number that was last given to ``use``."""
    return _chosen


def limit() -> int | None:
    """The user's limit, if there is one. In a process forked after dehazing began, it is 1."""
    if _is_forked:
        return 1
    # OpenMP takes a list, whose first number is for the outermost level.
    variable = os.environ.get("OMP_NUM_THREADS", "").partition(",")[0].strip()
    return _chosen or (int(variable) if variable.isdecimal() else 0) or None


def count() -> int:
    """The number that the user chose, else ``OMP_NUM_THREADS``, else that of the cores."""
    return limit() or cv2.getNumberOfCPUs()  # which also reads a container's quota


def use(threads: int | None = None) -> None:
    """Hold the whole process's libraries to ``threads``, or to the limit that already stands."""
    global _chosen
    require(
        threads is None or (isinstance(threads, int) and 0 < threads <= 1024),
        f"The number of threads is a whole number from 1 to 1024, not {threads!r}.",
    )
    _chosen = threads or _chosen
    _watch_forks()
    if most := limit():
        cv2.setNumThreads(most)
    # PyTorch reads OMP_NUM_THREADS by itself, and its user may have set another number since.
    if (_chosen or _is_forked) and "torch" in sys.modules:
        sys.modules["torch"].set_num_threads(count())


def fork_safe_lock() -> threading.Lock:
    """A lock for a module's lifetime. A fork waits for it, so no child inherits it held."""
    lock = threading.Lock()
    at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)
    return lock


def start_early(work: Callable[[], object]) -> None:
    """Begin what the first image will need, while the caller is still reading that image."""
    if count() > 1:
        threading.Thread(target=work, name="dehazelab-warm-up").start()


def run_in_strips(work: Callable[[int, int], None], rows: int, pixels: int) -> None:
    """Call ``work(first_row, last_row)`` on a strip for each thread, covering every row once."""
    strips = max(min(threads := count(), rows, pixels // _PIXELS_PER_THREAD), 1)
    own, *others = pairwise(rows * n // strips for n in range(strips + 1))
    pending = [_pool(threads).submit(work, *strip) for strip in others]
    work(*own)
    for future in pending:
        future.result()


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads - 1, "dehazelab")


def at_fork(**hooks: Callable[[], object]) -> None:
    if sys.platform != "win32":
        os.register_at_fork(**hooks)


at_fork(after_in_child=_pool.cache_clear)


@cache
def _watch_forks() -> None:
    """Threads do not survive a fork, and a library that waits for its own would wait for ever."""
    opencv_threads = []

    def before() -> None:
        opencv_threads.append(cv2.getNumThreads())
        cv2.setNumThreads(1)  # ends its workers, which the child could not do

    def after_in_child() -> None:
        global _is_forked
        _is_forked = True
        use()

    at_fork(
        before=before,
        after_in_parent=lambda: cv2.setNumThreads(opencv_threads.pop()),
        after_in_child=after_in_child,
    )
