"""The weights file: safetensors, with what is needed to rebuild the network in its metadata."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from dehazelab.errors import UserError
from dehazelab.models.registry import create_model, factories
from dehazelab.network import Network
from dehazelab.storage import atomic_path

FORMAT_VERSION = 1


@dataclass
class Weights:
    network: Network
    model: str
    arguments: dict[str, Any] = field(default_factory=dict)
    trained_on: dict[str, list[str]] = field(default_factory=dict)
    """For each dataset that the weights have seen, the scenes that they saw."""

    def save(self, path: Path) -> None:
        tensors = {k: v.cpu().contiguous() for k, v in self.network.state_dict().items()}
        metadata = {
            "format_version": str(FORMAT_VERSION),
            "model": self.model,
            "arguments": json.dumps(self.arguments),
            "trained_on": json.dumps(self.trained_on),
        }
        with atomic_path(path) as partial:
            partial.write_bytes(save(tensors, metadata))

    @classmethod
    def load(cls, path: Path) -> "Weights":
        """Rebuild the network, in evaluation mode. The file chooses only among installed models."""
        try:
            with safe_open(path, "pt") as file:
                metadata = file.metadata()
                tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
            if int(metadata["format_version"]) > FORMAT_VERSION:
                raise UserError(f"{path} was written by a newer dehazelab. Upgrade to it.")
            model, arguments = metadata["model"], json.loads(metadata["arguments"])
            trained_on = json.loads(metadata["trained_on"])
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise UserError(
                f"{path} is damaged, or is not a dehazelab weights file (.safetensors)."
            ) from error
        if model not in factories():
            raise UserError(f"{path} holds the model '{model}'. Install the package that adds it.")
        network = create_model(model, **arguments)
        try:
            network.load_state_dict(tensors)
        except RuntimeError as error:
            raise UserError(f"The tensors in {path} do not fit the model '{model}'.") from error
        return cls(network.eval(), model, arguments, trained_on)
