"""Lightning's Trainer, from the config's ``trainer`` section."""

import logging
import warnings
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer

from dehazelab.errors import UserError, choose
from dehazelab.training.checkpoint import AtomicCheckpointIO

logging.getLogger("pytorch_lightning").setLevel(logging.WARNING)
logging.getLogger("lightning_fabric").setLevel(logging.WARNING)
# Lightning's advice on choices that are deliberate here.
warnings.filterwarnings("ignore", ".*(does not have many workers|in eval mode at the start)")
warnings.filterwarnings("ignore", ".*LeafSpec")

_PRECISIONS = ("auto", "32", "32-true", "bf16-mixed", "16-mixed")
_INSTEAD = {
    **dict.fromkeys(["max_steps", "max_epochs", "max_time", "limit_train_batches"], "steps"),
    **dict.fromkeys(["val_check_interval", "check_val_every_n_epoch"], "val_every"),
    "limit_val_batches": "data.val_images",
    "fast_dev_run": "steps",
    "accumulate_grad_batches": "batch_size",
    "gradient_clip_val": "optimizer.clip",
}
"""Trainer arguments whose job the stages do, and the settings that take their place."""


def fastest_precision(accelerator: str) -> str:
    """bfloat16 where the hardware computes in it. Elsewhere it is emulated, and slower."""
    if accelerator != "cpu" and torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        cpu = torch.cpu.get_capabilities()
        native = any(cpu.get(feature) for feature in ("avx512_bf16", "amx_bf16"))
    return "bf16-mixed" if native else "32-true"


def create_trainer(settings: dict[str, Any], callbacks: list[Callback]) -> Trainer:
    if taken := [key for key in _INSTEAD if key in settings]:
        raise UserError(f"trainer.{taken[0]} cannot be set. Use {_INSTEAD[taken[0]]}= instead.")
    choose(dict.fromkeys(_PRECISIONS), str(settings["precision"]), "trainer.precision")
    choose(dict.fromkeys(["auto", "ddp"]), settings["strategy"], "trainer.strategy")
    settings = dict(settings)
    if settings["precision"] == "auto":
        settings["precision"] = fastest_precision(settings["accelerator"])
    if is_parallel(settings):
        # A stage's loss need not reach every part that learns.
        settings["strategy"] = "ddp_find_unused_parameters_true"
    try:
        return Trainer(
            **settings,
            callbacks=callbacks,
            plugins=[AtomicCheckpointIO()],
            max_epochs=-1,
            reload_dataloaders_every_n_epochs=1,
            num_sanity_val_steps=0,
            use_distributed_sampler=False,
            logger=False,
            enable_checkpointing=False,
            enable_model_summary=False,
            enable_progress_bar=False,
        )
    except Exception as error:  # Lightning reports bad settings under several types
        raise UserError(f"trainer: {error}") from None


def is_parallel(settings: dict[str, Any]) -> bool:
    devices = settings["devices"]
    if devices in ("auto", -1):
        devices = 1 if settings["accelerator"] == "cpu" else max(torch.cuda.device_count(), 1)
    several = len(devices) > 1 if isinstance(devices, list) else devices != 1
    return several or settings.get("num_nodes", 1) > 1
