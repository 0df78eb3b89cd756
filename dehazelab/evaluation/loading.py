"""What ``weights=`` may name, to a ``Method``. A file's contents tell its kind, not its suffix."""

from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

import torch
from safetensors import SafetensorError, safe_open

from dehazelab.errors import UserError, require
from dehazelab.evaluation.methods import Method, NetworkMethod
from dehazelab.evaluation.rivals.state_dict import is_safetensors, load_state_dict
from dehazelab.images import list_images
from dehazelab.inference.sources import SHIPPED, load_weights
from dehazelab.models.custom import CUSTOM, CustomNetwork
from dehazelab.models.registry import create_model
from dehazelab.models.weights import Weights
from dehazelab.priors import PRIORS
from dehazelab.runs.folder import Run

type Kind = Literal["ours", "state dict", "onnx"]


def load_methods(
    names: list[str], model: dict[str, Any], weights_key: str | None, device: torch.device
) -> list[Method]:
    """Load each of ``names``.

    Args:
        names: Runs, weights files, shipped weights, priors, ONNX files and state dicts.
        model: The config's section: a ``name`` or a ``target``, and arguments.
        weights_key: Which of the networks in a state dict's file to take.
        device: Where PyTorch runs.
    """
    arguments = {key: value for key, value in model.items() if value is not None}
    architecture, kinds = arguments.pop("name", CUSTOM), [_kind(name) for name in names]
    require(weights_key is None or "state dict" in kinds, "weights_key is for a state dict's file.")
    methods: list[Method] = []
    unused = arguments if set(kinds) <= {"ours"} else {}
    for name, kind in zip(names, kinds, strict=True):
        path = Path(name).expanduser()
        if kind == "onnx":
            from dehazelab.evaluation.rivals.onnx_file import OnnxMethod  # it needs an extra

            methods.append(OnnxMethod(path, {k: v for k, v in arguments.items() if k != "target"}))
        elif kind == "state dict":
            weights = _from_state_dict(path, architecture, arguments, weights_key)
            label = str(arguments.get("target", path.stem)).rpartition(".")[2]
            methods.append(NetworkMethod(weights, device, label))
        else:
            weights = _ours(name, arguments.get("target"))
            stored = weights.arguments | ({"target": None} if weights.model == CUSTOM else {})
            unused = {
                key: value
                for key, value in unused.items()
                if key not in stored or (key != "target" and stored[key] != value)
            }
            methods.append(NetworkMethod(weights, device, _label_of_run(name)))
    for key, value in unused.items():
        raise UserError(
            f"model.{key}={value} would have no effect: what you score was not stored with it. "
            "The model's keys describe a state dict or an ONNX file."
        )
    return methods


def _kind(name: str) -> Kind:
    path = Path(name).expanduser()
    if name in SHIPPED or name in PRIORS or not path.is_file():
        return "ours"
    with path.open("rb") as file:
        head = file.read(9)
    if is_safetensors(head):
        with suppress(SafetensorError), safe_open(path, "pt") as file:
            return "ours" if "format_version" in (file.metadata() or {}) else "state dict"
    elif head.startswith((b"PK", b"\x80")):  # a zip file, or the bare pickle of torch before 1.6
        return "state dict"
    elif head.startswith(b"\x08") or path.suffix.lower() == ".onnx":
        return "onnx"
    return "ours"


def _ours(name: str, target: str | None) -> Weights:
    run = Run(Path(name).expanduser())
    if _is_folder(name) and not (run.summary_file.exists() or run.weights_file.exists()):
        require(not list_images(run.folder), f"{name} holds images. Score them with results={name}")
    return load_weights(name, target)


def _is_folder(name: str) -> bool:
    return name not in SHIPPED and name not in PRIORS and Path(name).expanduser().is_dir()


def _label_of_run(name: str) -> str | None:
    run = Run(Path(name).expanduser())
    return run.read_summary().label if _is_folder(name) and run.summary_file.exists() else None


def _from_state_dict(path: Path, model: str, arguments: dict[str, Any], key: str | None) -> Weights:
    require(
        model != CUSTOM or "target" in arguments,
        f"{path} holds tensors, but not the network that they belong to.\n"
        "Name its class and any arguments: model.target=their_file.TheirNet +model.width=32",
    )
    network = create_model(model, **arguments)
    load_state_dict(network.module if isinstance(network, CustomNetwork) else network, path, key)
    return Weights(network, model, arguments)
