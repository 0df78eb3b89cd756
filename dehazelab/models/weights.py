"""The weights file: safetensors, with what is needed to rebuild the network in its metadata."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from threading import get_ident
from typing import Any, Self

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn.modules.module import register_module_parameter_registration_hook

from dehazelab.errors import ClassNotNamed, UserError, require
from dehazelab.io.atomic import atomic_path
from dehazelab.io.console import warn
from dehazelab.models.custom import CUSTOM, ModelClass, dotted_path
from dehazelab.models.fingerprint import code_digests
from dehazelab.models.registry import create_model, factories, factory_of
from dehazelab.network import Network

FORMAT_VERSION = 1


@dataclass
class Weights:
    """A network, with the name and the arguments that ``create_model`` builds it from."""

    network: Network
    model: str
    arguments: dict[str, Any] = field(default_factory=dict)
    trained_on: dict[str, list[str]] = field(default_factory=dict)
    """For each dataset that the weights have seen, the scenes that they saw."""

    def save(self, path: Path) -> None:
        # Copies, since safetensors refuses tied weights.
        tensors = {
            name: tensor.to("cpu", copy=True).contiguous()
            for name, tensor in self.network.state_dict().items()
        }
        metadata = {
            "format_version": str(FORMAT_VERSION),
            "model": self.model,
            "arguments": json.dumps(self.arguments),
            "trained_on": json.dumps(self.trained_on),
        }
        if code := code_digests(self.network):
            metadata["code"] = json.dumps(code)
        if factory_of(self.network) is None and (sample := _sample_output(self.network)):
            # Its constructor's arguments are unknown, so loading checks what it has rebuilt.
            metadata["sample_output"] = json.dumps(sample)
        with atomic_path(path) as partial:
            partial.write_bytes(save(tensors, metadata))

    @classmethod
    def load(cls, path: Path, model_class: ModelClass | None = None) -> Self:
        """Rebuild the network, in evaluation mode.

        The file chooses only among registered models. A user's own class must be given again.
        """
        try:
            with safe_open(path, "pt") as file:
                metadata = file.metadata()
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            if int(metadata["format_version"]) > FORMAT_VERSION:
                raise UserError(f"{path} was written by a newer dehazelab. Upgrade to it.")
            model, arguments = metadata["model"], dict(json.loads(metadata["arguments"]))
            trained_on = json.loads(metadata["trained_on"])
            code = dict(json.loads(metadata.get("code", "{}")))
            sample = list(map(float, json.loads(metadata.get("sample_output", "[]"))))
        except (SafetensorError, KeyError, TypeError, ValueError, RecursionError) as error:
            raise UserError(
                f"{path} is damaged, or is not a dehazelab weights file (.safetensors)."
            ) from error
        trusted = trusted_arguments(path, model, arguments, model_class)
        try:
            # On the meta device nothing is allocated, however large a network the file asks for.
            if model != CUSTOM:
                with torch.device("meta"), _at_most(tensors):
                    create_model(model, **trusted)
            with _at_most(tensors):
                network = create_model(model, **trusted)
        except UserError as error:
            raise UserError(f"The arguments in {path} do not fit its tensors. {error}") from error
        load_tensors(network, tensors, path)
        if sample and any(
            abs(a - b) > 0.01 for a, b in zip(sample, _sample_output(network), strict=False)
        ):
            raise UserError(
                f"The network in {path} was built with other arguments, and gave other results.\n"
                "Give model_class a function that builds it as it was, such as lambda: MyNet(32)."
            )
        for name, digest in code_digests(network).items() if code else ():
            if code.get(name, digest) != digest:
                warn(f"{name} has changed since {path} was trained. A run keeps a copy in source/.")
        return cls(network.eval(), model, arguments, trained_on)


@torch.no_grad()
def _sample_output(network: Network) -> list[float]:
    """Some values of the output for a fixed image, or none if they vary from call to call."""
    was_training, device = network.training, next(network.parameters(), torch.zeros(())).device
    image = torch.linspace(0, 300, 3 * 64 * 64, device=device).cos().view(1, 3, 64, 64) / 4 + 0.6
    first, second = (network.eval()(image).image.flatten()[::499] for _ in range(2))
    network.train(was_training)
    return first.tolist() if torch.allclose(first, second, atol=1e-4) else []


def trusted_arguments(
    path: object, model: str, arguments: dict[str, Any], model_class: ModelClass | None
) -> dict[str, Any]:
    """The arguments that a file stores, with a ``target`` that the user named or registered."""
    if model != CUSTOM:
        known = model in factories()
        require(known, f"{path} holds the model '{model}'. Install the package that adds it.")
        return arguments
    target = str(arguments.get("target"))
    registered = {dotted_path(f): f for f in factories().values() if hasattr(f, "__qualname__")}
    if not (model_class := model_class or registered.get(target)):
        raise ClassNotNamed(path, target)
    return arguments | {"target": model_class}


def load_tensors(network: nn.Module, tensors: Mapping[str, Tensor], path: Path) -> None:
    """Fill the network from the file at ``path``, whose tensors must fit it and be finite."""
    masks = {name for name, buffer in network.named_buffers() if buffer.isinf().any()}
    for name, tensor in tensors.items():
        finite = bool((~tensor.isnan() if name in masks else tensor.isfinite()).all())
        require(finite, f"The tensor '{name}' in {path} is not finite: it holds NaN or infinity.")
    try:
        network.load_state_dict(tensors)
    except RuntimeError as error:
        detail = str(error).splitlines()[-1].strip()[:200]
        raise UserError(f"The tensors in {path} do not fit the network. {detail}") from error


@contextmanager
def _at_most(tensors: Mapping[str, Tensor]) -> Iterator[None]:
    """Stop a constructor as soon as it has made far more parameters than a file holds.

    The margin is for networks that build layers and then replace them.
    """
    spare, thread = 4 * sum(tensor.numel() for tensor in tensors.values()) + 50_000_000, get_ident()

    def count(_: nn.Module, __: str, parameter: nn.Parameter) -> None:
        nonlocal spare
        if get_ident() == thread and not nn.parameter.is_lazy(parameter):
            spare -= parameter.numel() + 5_000  # a layer costs memory, however small it is
            if spare < 0:
                raise UserError("They ask for a far larger network.")

    with register_module_parameter_registration_hook(count):
        yield
