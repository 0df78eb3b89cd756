"""The LightningModule: any network, under any schedule."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

import torch
from pytorch_lightning import Callback, LightningModule
from pytorch_lightning.callbacks import StochasticWeightAveraging, WeightAveraging
from torch import Tensor, nn

from dehazelab.datamodules.batches import Batch
from dehazelab.errors import UserError, require
from dehazelab.evaluation.scoring import Scorer
from dehazelab.images.tensors import to_array
from dehazelab.inference.engines.eager import predict
from dehazelab.inference.pixels import from_float
from dehazelab.models.weights import Weights
from dehazelab.network import Network, Prediction
from dehazelab.training.callbacks.stages import MovingAverage, Progress, Stages
from dehazelab.training.config import resolve_arguments
from dehazelab.training.losses import StageLoss
from dehazelab.training.optimizer import Optimizer
from dehazelab.training.schedule import Schedule, Stage

type AnyBatch = Batch | Sequence[Tensor] | Tensor


class DehazeModule(LightningModule):
    """Trains, validates and tests a dehazing network under any Lightning ``Trainer``.

    The schedule's stages share the Trainer's optimiser steps. The module logs ``train/loss``,
    ``val/loss``, ``val/psnr``, ``val/ssim``, and for each test set ``test/SET/psnr`` and
    ``test/SET/ssim``. A batch is one of ``DehazeDataModule``'s, or a ``(hazy, clear)`` pair of
    N×3×H×W floats in [0, 1].

    Args:
        model: A model's name, such as ``"gainnet"``, or any ``nn.Module``.
        schedule: A schedule's name, such as ``"l1_mse"``, or a dict like its YAML file.
            By default, the model's own.
        optimizer: Keys of the ``optimizer`` section, such as ``{"lr": 1e-3}``.
        model_args: Keys of the ``model`` section, such as ``{"pretrained": False}`` or, for a
            module of your own, ``{"pad_multiple": 8}``.
        model_class: For ``load_from_checkpoint``: the class of your own network.
        val_every: Steps between validations, counted from each stage's start, beside those that
            the Trainer runs. ``"auto"`` is ten a stage. Each stage always ends with one.
        compile: Whether training steps run through ``torch.compile``.
    """

    def __init__(
        self,
        model: str | nn.Module | Mapping[str, Any] = "gainnet",
        schedule: str | Mapping[str, Any] | None = None,
        optimizer: Mapping[str, Any] | None = None,
        model_args: Mapping[str, Any] | None = None,
        model_class: Callable[..., nn.Module] | None = None,
        val_every: int | Literal["auto"] | None = None,
        compile: bool = False,
    ) -> None:
        super().__init__()
        network, settings = resolve_arguments(model, schedule, optimizer, model_args, model_class)
        self.save_hyperparameters(settings | {"val_every": val_every})
        self.network: Network = network.to(memory_format=torch.channels_last)
        self.model_name: str = settings["model"]["name"]
        self.schedule = Schedule.parse(settings["schedule"])
        self.stage_optimizer = self.stage_optimizers[0]
        for stage in self.schedule.stages:
            stage.check(network)
        self.val_every, self.compiles = val_every, compile
        self.progress = Progress(torch.initial_seed())
        self.trained_on: dict[str, list[str]] = {}
        """For each dataset that the weights have seen, the scenes that they saw."""
        self.scorer = Scorer(["psnr", "ssim"])
        # In plain containers, so that checkpoints and averages hold the network alone.
        self._frozen: list[nn.Parameter] = []
        self._paused: list[nn.Module] = []
        self._losses: list[StageLoss] = []
        self._compiled: list[Callable[[Tensor], Prediction]] = []

    def forward(self, hazy: Tensor) -> Tensor:
        """Dehaze N×3×H×W images in [0, 1], of any size, to the same shape and range."""
        return self.network(hazy).image.clamp(0, 1)

    def weights(self) -> Weights:
        arguments = {key: value for key, value in self.hparams["model"].items() if key != "name"}
        return Weights(self.network, self.model_name, arguments, self.trained_on)

    def save_weights(self, path: str | Path) -> None:
        """Write a ``.safetensors`` file for ``dehazelab.load``, ``evaluate`` and ``export``."""
        self.weights().save(Path(path))

    @property
    def lr(self) -> float:
        """The learning rate, under the name that Lightning's ``Tuner.lr_find`` sets."""
        return self.hparams["optimizer"]["lr"]

    @lr.setter
    def lr(self, lr: float) -> None:
        self.hparams["optimizer"]["lr"] = float(lr)

    @property
    def stage_optimizers(self) -> list[Optimizer]:
        shared = self.hparams["optimizer"]
        return [Optimizer.parse(shared | stage.optimizer) for stage in self.schedule.stages]

    @property
    def stage(self) -> Stage:
        return self.schedule.stages[self.progress.stage]

    def stage_loss(self, prediction: Prediction, batch: Batch, stage: int) -> dict[str, Tensor]:
        """Each of a stage's terms and their sum, in float32."""
        # Built on first use, so that opening a checkpoint imports no ``_target_`` that it names.
        self._losses = self._losses or [StageLoss(each.losses) for each in self.schedule.stages]
        device = prediction.image.device
        with torch.autocast(device.type, enabled=False):
            return self._losses[stage].to(device)(prediction, batch)

    def learning(self, parts: list[str] | None) -> dict[str, nn.Parameter]:
        """The parameters of these parts, or of all, but for those that the user froze."""
        prefixes = tuple(f"{part}." for part in parts) if parts else ""
        named = self.network.named_parameters()
        return {name: p for name, p in named if p.requires_grad and name.startswith(prefixes)}

    def freeze_all_but(self, parts: list[str] | None) -> None:
        """Undo the last call, then freeze what is outside of ``parts``, if there are any."""
        for parameter in self._frozen:
            parameter.requires_grad = True
        for layer in self._paused:
            layer.training = True
        kept = {x for part in parts or [""] for x in self.network.get_submodule(part).modules()}
        learning = set(self.learning(parts).values())
        self._frozen = [p for p in self.learning(None).values() if p not in learning]
        # Evaluation mode is what holds the batch-norm statistics of the frozen parts.
        self._paused = [x for x in self.network.modules() if x.training and x not in kept]
        for parameter in self._frozen:
            parameter.requires_grad = False
        for layer in self._paused:
            layer.training = False

    def configure_callbacks(self) -> list[Callback]:
        def lacks(*kinds: type[Callback]) -> bool:
            return not any(isinstance(each, kinds) for each in self.trainer.callbacks)  # type: ignore[attr-defined]

        averages = any(each.average for each in self.stage_optimizers) and lacks(
            WeightAveraging, StochasticWeightAveraging
        )
        return [*[MovingAverage()] * averages, *[Stages()] * lacks(Stages)]

    def setup(self, stage: str) -> None:
        if stage != "fit":
            return
        self.progress = Progress(self.progress.seed)
        # DDP keeps in step only the parameters that learn when it wraps the module.
        self.freeze_all_but(None)
        if not self.network.training:  # as loaded weights are
            self.train()
        self._compiled = [torch.compile(self.network)] if self.compiles else []
        for name, scenes in getattr(self.trainer.datamodule, "scenes", dict)().items():  # type: ignore[attr-defined]
            self.trained_on[name] = sorted({*self.trained_on.get(name, []), *scenes})

    def teardown(self, stage: str) -> None:
        self._compiled = []

    def configure_optimizers(self) -> Any:
        """Those of the current stage. ``Stages`` has Lightning ask again when the next begins."""
        self.progress.plan(self.schedule, self.trainer)
        self.stage_optimizer = self.stage_optimizers[self.progress.stage]
        parameters = list(self.learning(self.stage.parts).values())
        rates = self.stage_optimizer.build(
            parameters,
            self.progress.stage_length,
            self.stage.lr_factor,
            clipped=bool(self.trainer.gradient_clip_val or self.stage_optimizer.clip),
        )
        return [rates.optimizer], [{"scheduler": rates, "interval": "step"}]

    def configure_gradient_clipping(
        self, optimizer: Any, gradient_clip_val: Any = None, gradient_clip_algorithm: Any = None
    ) -> None:
        clip = self.stage_optimizer.clip if gradient_clip_val is None else gradient_clip_val
        self.clip_gradients(optimizer, clip, gradient_clip_algorithm)

    def training_step(self, batch: AnyBatch, batch_idx: int) -> dict[str, Tensor]:
        batch, network = _named(batch), self._compiled[0] if self._compiled else self.network
        values = self.stage_loss(network(batch["hazy"]), batch, self.progress.stage)
        self.log_dict({f"train/{name}": value for name, value in values.items()})
        return {name: x if name == "loss" else x.detach() for name, x in values.items()}

    def on_validation_epoch_start(self) -> None:
        # By now the averaged weights, if there are any, have been swapped in.
        if self.progress.validation_counts:
            weights = self.network.state_dict()
            self.progress.candidate = {name: x.to("cpu", copy=True) for name, x in weights.items()}
        self._validated: dict[str, set[str]] = defaultdict(set)

    def validation_step(self, batch: AnyBatch, batch_idx: int, dataloader_idx: int = 0) -> None:
        batch, name = _named(batch), _set_name(self.trainer.val_dataloaders, dataloader_idx)
        with torch.autocast(self.device.type, enabled=False):
            prediction = self.network(batch["hazy"])
        shared = {"loss": float(self.stage_loss(prediction, batch, self.progress.stage)["loss"])}
        if prediction.transmission is not None:
            # Near zero, the network has collapsed into a plain contrast stretch.
            spread = prediction.transmission.flatten(1).std(1, correction=0).mean()
            shared["transmission_spread"] = float(spread)
        for index, image in enumerate(prediction.image):
            figures = shared | self._score(to_array(image), batch, index)
            self._log_image(f"val/{name}", figures)
            for figure in figures:
                self._validated[figure].add(name)

    def on_validation_epoch_end(self) -> None:
        """Each figure is the mean of the validation sets' means."""
        if self.trainer.sanity_checking:
            return
        logged = self.trainer.callback_metrics
        for figure, sets in self._validated.items():
            mean = math.fsum(float(logged[f"val/{name}/{figure}"]) for name in sets) / len(sets)
            self.log(f"val/{figure}", mean, prog_bar=figure == "psnr", sync_dist=True)

    def test_step(self, batch: AnyBatch, batch_idx: int, dataloader_idx: int = 0) -> None:
        batch, name = _named(batch), _set_name(self.trainer.test_dataloaders, dataloader_idx)
        for index, hazy in enumerate(map(to_array, batch["hazy"])):
            with torch.autocast(self.device.type, enabled=False):
                output = from_float(predict(self.network, hazy, self.device)["image"], hazy.dtype)
            self._log_image(f"test/{name}", self._score(output, batch, index))

    def predict_step(self, batch: AnyBatch, batch_idx: int, dataloader_idx: int = 0) -> Tensor:
        with torch.autocast(self.device.type, enabled=False):
            return self(_named(batch)["hazy"])

    def _score(self, output: Any, batch: Batch, index: int) -> dict[str, float]:
        return self.scorer(
            output, to_array(batch["clear"][index]) if batch["paired"][index] else None
        )

    def _log_image(self, prefix: str, figures: dict[str, float]) -> None:
        named = {f"{prefix}/{figure}": value for figure, value in figures.items()}
        self.log_dict(named, batch_size=1, add_dataloader_idx=False, sync_dist=True)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint[Progress.KEY] = self.progress.state_dict() | {"trained_on": self.trained_on}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        require(Progress.KEY in checkpoint, "This checkpoint is not one of a DehazeModule.")
        state = dict(checkpoint[Progress.KEY])
        self.trained_on = state.pop("trained_on")
        self.progress = Progress.from_state_dict(state)


def _named(batch: AnyBatch) -> Batch:
    """A user's own loader may give hazy images, ``(hazy, clear)`` pairs or a dict of them."""
    if isinstance(batch, Tensor):
        batch = [batch]
    named = dict(
        batch if isinstance(batch, Mapping) else zip(("hazy", "clear"), batch, strict=False)
    )
    if "hazy" not in named:
        raise UserError(f"A batch needs the keys 'hazy' and 'clear', and this has {list(named)}.")
    hazy = named["hazy"]
    return {"clear": hazy, "paired": torch.full(hazy.shape[:1], "clear" in named)} | named


def _set_name(loaders: Any, index: int) -> str:
    return str(list(loaders)[index] if isinstance(loaders, Mapping) else index)
