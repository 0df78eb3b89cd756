"""One trial step on a copy of the network, so that a mistake is named before a run begins."""

import copy
import traceback
from collections.abc import Callable
from pathlib import Path

import torch

from dehazelab.datamodules.batches import Batch
from dehazelab.errors import UserError
from dehazelab.models.custom import CustomNetwork
from dehazelab.models.fingerprint import own_sources
from dehazelab.training.module import DehazeModule

_AWKWARD_SIZE = (67, 97)
"""Padded to any power of two up to 32, its sides are not both multiples of the next."""


def check_training(module: DehazeModule, batch: Batch) -> bool:
    """Refuse a network that cannot take any size or these batches, and a stage that is idle.

    Returns whether every stage's loss reaches every parameter, which DDP needs to know.
    """
    if isinstance(module.network, CustomNetwork):
        _check_sizes(copy.deepcopy(module.network).eval())
    for optimizer in module.stage_optimizers:
        optimizer.build(list(module.learning(None).values()), 1, 1, clipped=True)
    try:
        return _step(module, batch)
    except UserError:
        raise
    except Exception as error:  # a user's network can raise anything
        shape = "×".join(map(str, batch["hazy"].shape))
        raise UserError(
            f"A training step on {shape} images fails{_where(error, module)}: {_cause(error)}\n"
            "If the images are too few or too small for it, raise batch_size or data.crop."
        ) from error


def half_precision_failure(module: DehazeModule, batch: Batch, dtype: torch.dtype) -> str | None:
    """Why a step fails under autocast, if it does. FFTs are the usual reason."""
    with torch.autocast(batch["hazy"].device.type, dtype):
        error = _failure(lambda: _step(module, batch))
    return _cause(error) if error else None


def _step(module: DehazeModule, batch: Batch) -> bool:
    network = copy.deepcopy(module.network).to(batch["hazy"].device).train()
    prediction, parameters = network(batch["hazy"]), dict(network.named_parameters())
    reached = []
    for index, stage in enumerate(module.schedule.stages):
        loss = module.stage_loss(prediction, batch, index)["loss"]
        learning = [parameters[name] for name in module.learning(stage.parts)]
        gradients = (
            torch.autograd.grad(loss, learning, retain_graph=True, allow_unused=True)
            if loss.requires_grad and learning
            else ()
        )
        reached.append(sum(gradient is not None for gradient in gradients))
        if not reached[-1]:
            raise UserError(f"In stage '{stage.name}', no loss depends on the parts that learn.")
    return min(reached) == len(module.learning(None))


@torch.no_grad()
def _check_sizes(network: CustomNetwork) -> None:
    image, asked = torch.rand(1, 3, *_AWKWARD_SIZE), network.multiple
    if not (error := _failure(lambda: network(image))):
        return
    for network.multiple in (2, 4, 8, 16, 32, 64, 128, 256):
        if network.multiple > asked and not _failure(lambda: network(image)):
            raise UserError(
                f"The network fails on sizes that are not multiples of {network.multiple}, which "
                f"whole images have. Set model.pad_multiple={network.multiple}."
            ) from error
    if isinstance(error, UserError):
        raise error
    raise UserError(
        f"The network fails on an image of {_AWKWARD_SIZE}: {_cause(error)}\n"
        "If it needs sizes that are a multiple of something, set model.pad_multiple."
    ) from error


def _failure(trial: Callable[[], object]) -> Exception | None:
    try:
        trial()
    except Exception as error:  # a user's network can raise anything
        return error
    return None


def _cause(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error).strip().partition('\n')[0][:200]}"


def _where(error: Exception, module: DehazeModule) -> str:
    own = own_sources(module.network)
    frames = [
        f for f in traceback.extract_tb(error.__traceback__) if Path(f.filename).resolve() in own
    ]
    return f" at {Path(frames[-1].filename).name}:{frames[-1].lineno}" if frames else ""
