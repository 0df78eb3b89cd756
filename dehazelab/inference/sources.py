"""What a model's name may be: shipped weights, a prior, a run folder or a weights file."""

from pathlib import Path
from typing import TYPE_CHECKING

from dehazelab.errors import UserError
from dehazelab.priors import PRIORS, create_prior
from dehazelab.runs.folder import Run

if TYPE_CHECKING:
    from dehazelab.models.custom import ModelClass
    from dehazelab.models.weights import Weights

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
