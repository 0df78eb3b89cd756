"""Files that other projects wrote with ``torch.save``, read without importing what they name."""

import pickle
import warnings
from collections import OrderedDict
from pathlib import Path
from typing import Any, BinaryIO

import torch
from torch import Tensor

_MAGIC_NUMBER = 0x1950A86A20F9469CFC6C


class _Unread:
    """Stands in for what scripts save beside the weights: their arguments and their best PSNR."""

    def __init__(self, *_: object) -> None: ...

    def __setstate__(self, _: object) -> None: ...


_UNREAD = (
    "argparse.Namespace",
    "pathlib.PosixPath",
    "pathlib.WindowsPath",
    "numpy.dtype",
    "numpy.ndarray",
    "numpy.core.multiarray.scalar",
    "numpy.core.multiarray._reconstruct",
    "numpy._core.multiarray.scalar",
    "numpy._core.multiarray._reconstruct",
)


def read_torch_file(path: Path) -> Any:
    """The file's tensors, on the CPU, in its plain containers. Any other object is an error."""
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        is_zip = file.read(2) == b"PK"
        file.seek(0)
        if not is_zip:
            return _read_old_format(file, path.stat().st_size)
        with torch.serialization.safe_globals([(_Unread, name) for name in _UNREAD]):
            return torch.load(file, map_location="cpu", weights_only=True)


def _read_old_format(file: BinaryIO, size: int) -> Any:
    """The format before PyTorch 1.6, which many published weights have.

    ``torch.load`` reads it only by trusting the file. It is five pickles, and then the elements of
    each storage after their number.
    """
    storages: dict[str, Tensor] = {}

    def load() -> Any:
        return _DataUnpickler(file, storages, size).load()

    if load() != _MAGIC_NUMBER:
        raise ValueError("not a file of torch.save's")
    _version, _system, contents, keys = (load() for _ in range(4))
    if sorted(keys) != sorted(storages):
        raise ValueError("a storage is missing")
    for storage in map(storages.__getitem__, keys):
        count, stored = int.from_bytes(file.read(8), "little"), file.read(storage.nbytes)
        if count != len(storage) or len(stored) != storage.nbytes:
            raise ValueError("a storage is cut short")
        storage.view(torch.uint8).numpy().data[:] = stored
    return contents


def _tensor(storage: Tensor, offset: int, size: Any, stride: Any, *_: object) -> Tensor:
    return torch.as_strided(storage, size, stride, offset)  # which checks the bounds


_GLOBALS: dict[str, Any] = dict.fromkeys((*_UNREAD, "_codecs.encode"), _Unread) | {
    "collections.OrderedDict": OrderedDict,
    "torch._utils._rebuild_tensor": _tensor,
    "torch._utils._rebuild_tensor_v2": _tensor,
    "torch._utils._rebuild_parameter": lambda tensor, *_: tensor,
    "torch.FloatStorage": torch.float32,
    "torch.DoubleStorage": torch.float64,
    "torch.HalfStorage": torch.float16,
    "torch.LongStorage": torch.int64,
    "torch.IntStorage": torch.int32,
    "torch.ByteStorage": torch.uint8,
    "torch.BoolStorage": torch.bool,
}


class _DataUnpickler(pickle.Unpickler):
    """Knows only ``_GLOBALS``, and allocates no more storage than the file has bytes."""

    def __init__(self, file: BinaryIO, storages: dict[str, Tensor], spare: int) -> None:
        super().__init__(file, encoding="latin1")  # for the strings of Python 2
        self.storages, self.spare = storages, spare

    def find_class(self, module: str, name: str) -> Any:
        if f"{module}.{name}" not in _GLOBALS:
            raise pickle.UnpicklingError(f"{module}.{name} is not plain data")
        return _GLOBALS[f"{module}.{name}"]

    def persistent_load(self, identity: Any) -> Tensor:
        _, dtype, key, _device, count, view = identity
        if key not in self.storages:
            self.spare -= count * dtype.itemsize
            if self.spare < 0:
                raise ValueError("a storage is cut short")
            self.storages[key] = torch.zeros(count, dtype=dtype)
        if view is not None:
            raise ValueError("a view of a storage")
        return self.storages[key]
