"""A checkpoint from another code base, read without running anything in it."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from safetensors.torch import load_file
from torch import Tensor, nn

from dehazelab.errors import UserError, choose, require
from dehazelab.io.console import err
from dehazelab.models.torch_files import read_torch_file
from dehazelab.models.weights import load_tensors

type Tensors = dict[str, Tensor]

_PREFERRED = ("state_dict", "params", "model")
"""Where a file holds several copies of a network, the one that its own test script would load."""
_DEEPEST = 3
_PROFILER_BUFFERS = ("total_ops", "total_params")  # thop leaves these in a network that it counted


def load_state_dict(network: nn.Module, path: Path, key: str | None = None) -> None:
    """Fill the network from a ``torch.save`` or safetensors file, whatever wraps its tensors.

    Args:
        network: Every tensor of it must be in the file, and the other way round.
        path: The file. Its tensors may lie below keys such as ``state_dict`` or ``params``, and
            their names may have a prefix such as ``module.``.
        key: Which copy to take, where the file has several, such as ``params_ema``.
    """
    wanted = list(network.state_dict())
    stored = dict(_tensor_groups(_read(path)))
    require(bool(stored), f"{path} holds no tensors. Save the network's state_dict().")
    copies = {
        ".".join([*keys, prefix]).strip("."): tensors
        for keys, group in stored.items()
        for prefix, tensors in _copies(group, wanted)
    }
    if not copies:
        largest = max(stored.values(), key=len)
        lacked = next((x for x in wanted if not any(y.endswith(x) for y in largest)), None)
        raise UserError(
            f"{path} does not fit the network: it has {len(largest)} tensors such as "
            f"'{next(iter(largest))}', and the network has {len(wanted)}"
            + (f", among them '{lacked}'." if lacked else ".")
            + "\nCheck model.target, and give its arguments as +model.KEY=VALUE."
        )
    if key is None:
        key = min(copies, key=lambda name: (name.partition(".")[0] not in _PREFERRED, len(name)))
        if others := [name for name in copies if name != key]:
            err.print(f"Scoring '{key}' of {path}. weights_key= chooses {' or '.join(others)}.")
    load_tensors(network, choose(copies, key, "weights_key"), path)


def is_safetensors(head: bytes) -> bool:
    return head[8:9] == b"{"


def _read(path: Path) -> Any:
    try:
        with path.open("rb") as file:
            head = file.read(9)
        return load_file(path) if is_safetensors(head) else read_torch_file(path)
    except Exception as error:  # parsers fail on foreign bytes in more ways than they document
        raise UserError(
            f"{path} is damaged, or holds Python objects, which could run code if they were loaded."
            "\nWhere it was made, save the tensors alone: torch.save(network.state_dict(), FILE)"
        ) from error


def _tensor_groups(
    value: Any, keys: tuple[str, ...] = ()
) -> Iterator[tuple[tuple[str, ...], Tensors]]:
    """Each dictionary of named tensors, with the keys that lead to it."""
    if not isinstance(value, Mapping) or len(keys) > _DEEPEST:
        return
    named = {name: item for name, item in value.items() if isinstance(name, str)}
    if tensors := {
        name: item
        for name, item in named.items()
        if isinstance(item, Tensor) and not name.endswith(_PROFILER_BUFFERS)
    }:
        yield keys, tensors
    for name, item in named.items():
        yield from _tensor_groups(item, (*keys, name))


def _copies(tensors: Tensors, wanted: list[str]) -> Iterator[tuple[str, Tensors]]:
    """Each prefix under which all the wanted names stand, and everything under it."""
    # Files from before torch 0.4.1 lack these counters, and torch loads them all the same.
    wanted = [name for name in wanted if not name.endswith("num_batches_tracked")]
    for name in tensors if wanted else ():
        prefix = name.removesuffix(wanted[0])
        if prefix != name and all(prefix + each in tensors for each in wanted):
            below = (each for each in tensors if each.startswith(prefix))
            yield prefix, {each.removeprefix(prefix): tensors[each] for each in below}
