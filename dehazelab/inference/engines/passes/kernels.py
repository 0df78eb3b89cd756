"""How numba compiles the kernels, and where they are kept.

A kernel's inner loops run over whole rows of plain arrays, which is what the compiler vectorises.
It allocates nothing and checks no index: its caller gives it scratch space and checks the shapes.
"""

import pickle
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.serialize import dumps

from dehazelab.io.cache import entry_path, read_entry, write_entry

# Without numba's allocator, a cached kernel loads with none of the compiler's registries or SciPy.
_OPTIONS: dict[str, Any] = {"nogil": True, "fastmath": True, "error_model": "numpy", "_nrt": False}

helper: Any = numba.njit(**_OPTIONS)
"""Compiles a function that only kernels in the same file call."""


class _CheckedCache(NullCache):
    """numba's own cache would run damaged code, and fails where it has no folder to write to."""

    def __init__(self, function: Callable[..., None]) -> None:
        sources = (Path(file).read_bytes() for file in (function.__code__.co_filename, __file__))
        self._key = function.__name__, *sources, numba.__version__, np.__version__, sys.version

    def _entry(self, signature: Any, codegen: Any) -> Path:
        return entry_path("graphs", *self._key, signature, codegen.magic_tuple())

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        contents = read_entry(self._entry(sig, target_context.codegen()))
        return contents and CompileResult._rebuild(target_context, *pickle.loads(contents))

    def save_overload(self, sig: Any, cres: Any) -> None:
        write_entry(self._entry(sig, cres.codegen), dumps(cres._reduce()))


def kernel(function: Callable[..., None]) -> Callable[..., None]:
    """Compile a function on first use, once for all processes. It runs without the GIL."""
    compiled = helper(function)
    compiled._cache = _CheckedCache(function)
    return compiled


def as_rows(image: np.ndarray) -> np.ndarray:
    """H×W×C as H×(W·C), to be read."""
    return frozen(image.reshape(len(image), -1), image.dtype)


def frozen(array: np.ndarray, dtype: Any = np.float32) -> np.ndarray:
    """Read-only and writable arrays would each get a compilation of their own."""
    view = np.ascontiguousarray(array, dtype).view()
    view.flags.writeable = False
    return view


def bilinear_places(size: int, samples: int) -> np.ndarray:
    """Where bilinear resizing puts each of ``size`` pixels among so many samples."""
    return np.clip((np.arange(size) + 0.5) * samples / size - 0.5, 0, samples - 1)
