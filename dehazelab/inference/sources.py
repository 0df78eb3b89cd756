"""What a model's name may be: shipped weights, a prior, a run folder or a weights file."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING

import xxhash

from dehazelab.errors import UserError, require
from dehazelab.priors import PRIORS, create_prior

if TYPE_CHECKING:
    from dehazelab.models.custom import ModelClass
    from dehazelab.models.weights import Weights
    from dehazelab.network import Network

SHIPPED = {file.stem: file for file in Path(__file__).parents[1].glob("shipped/*.safetensors")}


def weights_file(name: str | Path) -> Path:
    if isinstance(name, str) and name in SHIPPED:
        return SHIPPED[name]
    path = Path(name).expanduser()
    if path.is_file():
        return path
    if not path.is_dir():
        raise UserError(
            f"No model '{name}'. Give a run folder, a weights file or one of: "
            f"{', '.join([*sorted(SHIPPED), *PRIORS])}."
        )
    from dehazelab.runs.folder import Run  # slow to import, and most models are not runs

    run = Run(path)
    if run.weights_file.is_file():
        return run.weights_file
    if run.checkpoint_file.exists():
        raise UserError(f"{path} is unfinished. Run: {run.resume_command}")
    raise UserError(f"{path} has no {run.weights_file.name}. Name the folder of one trained run.")


def load_weights(name: str | Path, model_class: ModelClass | None = None) -> Weights:
    from dehazelab.models.weights import Weights  # imports torch, which a warm start never does

    if isinstance(name, str) and name in PRIORS:
        return Weights(create_prior(name), name)
    return Weights.load(weights_file(name), model_class)


def digest(file: Path) -> str:
    with file.open("rb") as contents:
        return hashlib.file_digest(contents, xxhash.xxh3_128).hexdigest()


class ModelSource:
    """A model as the user named it, from which its torch network can be built when one is needed.

    Args:
        model: Shipped weights, a prior, a run folder or a weights file.
        model_class: The class of a user's own network, or its dotted path.
    """

    def __init__(self, model: str | Path, model_class: ModelClass | None = None) -> None:
        self.name, self.model_class = str(model), model_class
        is_prior = isinstance(model, str) and model in PRIORS
        self.file = None if is_prior else weights_file(model).absolute()
        self.digest = digest(self.file) if self.file else ""

    def network(self) -> Network:
        """A new copy, in evaluation mode on the CPU."""
        require(
            not self.file or (self.file.is_file() and digest(self.file) == self.digest),
            f"{self.file} has changed since it was loaded. Load it again.",
        )
        return load_weights(self.file or self.name, self.model_class).network.eval()
