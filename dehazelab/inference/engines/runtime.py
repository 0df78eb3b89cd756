"""OpenVINO's runtime, set up to start quickly, obey a thread limit and survive a fork."""

import ctypes
import sys
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

from dehazelab.inference import threads

_CONVERTER = "openvino.tools.ovc"


def _import_without_converter() -> ModuleType:
    """``import openvino`` spends most of its time on the converter, and goes on if that is absent.

    ``openvino.convert_model`` is then imported when it is first asked for.
    """
    if "openvino" in sys.modules:
        return sys.modules["openvino"]
    sys.modules[_CONVERTER] = None  # type: ignore[assignment]
    try:
        package = import_module("openvino")
    finally:
        del sys.modules[_CONVERTER]

    def missing(name: str) -> Any:
        if name not in ("convert_model", "tools"):
            raise AttributeError(f"module 'openvino' has no attribute {name!r}")
        converter = import_module(_CONVERTER)
        return converter.convert_model if name == "convert_model" else package.tools

    package.__getattr__ = missing  # type: ignore[method-assign]
    return package


if TYPE_CHECKING:
    import openvino as ov
else:
    ov = _import_without_converter()


@cache
def core() -> ov.Core:
    made = ov.Core()
    # Destroying it joins its threads, which a forked child does not have, so there it is leaked.
    threads.at_fork(after_in_child=lambda: ctypes.pythonapi.Py_IncRef(ctypes.py_object(made)))
    return made


def compile_graph(model: ov.Model, half: bool) -> ov.InferRequest:
    """Compile for the CPU; with ``half``, in 16-bit floats if the CPU is faster in them."""
    # Pinned, the engine's threads would fight the passes and the codecs for their cores.
    options: dict[str, Any] = {"PERFORMANCE_HINT": "LATENCY", "ENABLE_CPU_PINNING": False}
    if not half:
        options["INFERENCE_PRECISION_HINT"] = "f32"
    if threads.count() == 1:
        options["NUM_STREAMS"] = "0"  # all on the caller's thread, as a forked child needs
    elif most := threads.limit():
        options["INFERENCE_NUM_THREADS"] = most
    return core().compile_model(model, "CPU", options).create_infer_request()
