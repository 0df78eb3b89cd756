"""Lightning's Trainer, from the config's ``trainer`` and ``callbacks`` sections."""

import inspect
import logging
import os
import warnings
from pathlib import Path
from typing import Any

import torch
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import ModelCheckpoint
from pytorch_lightning.callbacks import ProgressBar as AnyProgressBar
from pytorch_lightning.plugins.environments import LightningEnvironment

from dehazelab.errors import UserError, choose, require
from dehazelab.io.config import build, refuse_unknown
from dehazelab.io.console import err
from dehazelab.runs.folder import Run
from dehazelab.training.callbacks.checkpoint import LastCheckpoint, RunCheckpointIO
from dehazelab.training.callbacks.history import History, ProgressBar

DDP_WITH_UNUSED = "ddp_find_unused_parameters_true"
_PRECISIONS = ("auto", "32", "32-true", "bf16-mixed", "16-mixed")
_INSTEAD = {
    **dict.fromkeys(["max_steps", "max_epochs", "min_epochs"], "steps"),
    "check_val_every_n_epoch": "val_every",
    "default_root_dir": "output_dir",
    **{group: group for group in ("logger", "callbacks")},
}
"""Trainer arguments that have a key of their own."""
_VALIDATION_FIGURES = ("val/psnr", "val/ssim", "val/loss", "val/transmission_spread")
_FIXED = ("plugins", "enable_checkpointing", "barebones", "use_distributed_sampler")


def quiet_lightning() -> None:
    """Drop its adverts, and its advice on choices that are deliberate here."""
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    advice = "does not have many workers|LeafSpec|logging interval|`srun` command|is not empty"
    warnings.filterwarnings("ignore", f".*({advice}|available but not used)")


def fastest_precision(accelerator: str) -> str:
    """bfloat16 where the hardware computes in it. Elsewhere it is emulated, and slower."""
    if accelerator != "cpu" and torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        cpu = torch.cpu.get_capabilities()
        native = any(cpu.get(feature) for feature in ("avx512_bf16", "amx_bf16"))
    return "bf16-mixed" if native else "32-true"


def is_parallel(settings: dict[str, Any]) -> bool:
    devices = settings["devices"]
    if devices in ("auto", -1):
        devices = 1 if settings["accelerator"] == "cpu" else max(torch.cuda.device_count(), 1)
    several = len(devices) > 1 if isinstance(devices, list) else devices != 1
    return several or settings.get("num_nodes", 1) > 1


def starts_own_processes(settings: dict[str, Any]) -> bool:
    """Whether Lightning starts DDP's other processes, where neither torchrun nor srun has."""
    by_launcher = "TORCHELASTIC_RUN_ID" in os.environ or os.environ.get("SLURM_NTASKS", "1") != "1"
    return is_parallel(settings) and not by_launcher


def create_trainer(config: dict[str, Any], run: Run | None, **overrides: Any) -> Trainer:
    """The Trainer of a run. Without a ``run``, it writes nothing."""
    settings = dict(config["trainer"]) | overrides
    for key in _INSTEAD.keys() & config["trainer"].keys():
        raise UserError(f"trainer.{key} cannot be set. Use {_INSTEAD[key]}= instead.")
    refuse_unknown(settings, inspect.signature(Trainer).parameters.keys() - _FIXED, "trainer.")
    require(settings.get("limit_val_batches") != 0, "A run needs validation to choose its weights.")
    is_count = isinstance(settings.get("val_check_interval", 1), int)
    require(is_count, "trainer.val_check_interval is a number of batches here. Or use val_every=.")
    choose(dict.fromkeys(_PRECISIONS), str(settings["precision"]), "trainer.precision")
    choose(
        dict.fromkeys(["auto", "ddp", DDP_WITH_UNUSED]), settings["strategy"], "trainer.strategy"
    )
    if settings["precision"] == "auto":
        settings["precision"] = fastest_precision(settings["accelerator"])
    if settings["strategy"] == "auto" and is_parallel(settings):
        settings["strategy"] = "ddp"
    callbacks = [History(run.curves_file if run else None), *_callbacks(config["callbacks"], run)]
    has_bar = any(isinstance(callback, AnyProgressBar) for callback in callbacks)
    if settings.setdefault("enable_progress_bar", err.is_terminal or has_bar) and not has_bar:
        callbacks.append(ProgressBar())
    defaults: dict[str, Any] = {
        "logger": False,
        "num_sanity_val_steps": 0,
        "log_every_n_steps": 10,
        "enable_model_summary": False,
        "enable_autolog_hparams": False,
        # The module sets the validations, and stock callbacks act on each of them.
        "check_val_every_n_epoch": None,
        "val_check_interval": 10**9,
    }
    try:
        return Trainer(
            **defaults | {key: _built(key, value) for key, value in settings.items()},
            max_steps=config["steps"],
            callbacks=callbacks,
            enable_checkpointing=run is not None,
            # Under Slurm, Lightning resumes from any hpc_ckpt file that it finds here.
            default_root_dir=run.folder if run else os.devnull,
            plugins=[
                RunCheckpointIO(config),
                *[LightningEnvironment()] * starts_own_processes(settings),
            ],
        )
    except Exception as error:  # Lightning reports bad settings under several types
        raise UserError(f"trainer: {error}") from None


def _built(key: str, value: Any) -> Any:
    return (
        build(value, f"trainer.{key}") if isinstance(value, dict) and "_target_" in value else value
    )


def _callbacks(section: dict[str, Any], run: Run | None) -> list[Callback]:
    callbacks: list[Callback] = []
    for name, settings in section.items():
        key = f"callbacks.{name}"
        if settings is None:
            continue
        require(isinstance(settings, dict) and "_target_" in settings, f"{key} needs a _target_.")
        callback = build(settings, key)
        require(isinstance(callback, Callback), f"{key} is not a Lightning Callback.")
        if (watched := getattr(callback, "monitor", None)) and watched.startswith("val"):
            figure = f"{watched.partition('/')[0]}/{watched.rpartition('/')[2]}"
            choose(dict.fromkeys(_VALIDATION_FIGURES), figure, f"{key}.monitor")
        if isinstance(callback, ModelCheckpoint):
            if run is None:
                continue
            callback.dirpath = callback.dirpath or Path(run.checkpoint_file.parent, name).absolute()
        callbacks.append(callback)
    return [*callbacks, LastCheckpoint(run.checkpoint_file)] if run else callbacks
