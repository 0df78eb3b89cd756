"""Settings of the process itself that matter on a CPU."""

import atexit
import ctypes
import gc
import os
import platform
import sys

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3
_KEPT_BYTES = 1 << 30


def reuse_freed_memory() -> None:
    """glibc maps every large tensor afresh, and the page faults cost a tenth of a CPU step."""
    if platform.libc_ver()[0] == "glibc":
        for option in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, _KEPT_BYTES)


def let_idle_threads_sleep() -> None:
    """OpenMP's idle threads spin, and starve the data workers. Call this before importing torch."""
    os.environ.setdefault("GOMP_SPINCOUNT", "3000")


def collect_garbage_rarely() -> None:
    """Collecting during the imports and at exit would be a quarter of a short command's time."""
    gc.set_threshold(200_000)
    atexit.register(_skip_last_collection)


def _skip_last_collection() -> None:
    # Torch's extensions report as leaks whatever that collection does not free.
    if "torch" not in sys.modules:
        gc.freeze()
