"""The LightningModule: any network, under one stage of any schedule."""

import copy
from collections import defaultdict
from typing import Any

import numpy as np
import torch
from pytorch_lightning import LightningModule
from torch import Tensor, nn

from dehazelab.datamodules.batches import Batch
from dehazelab.errors import UserError
from dehazelab.evaluation.scoring import Scorer
from dehazelab.images.tensors import to_array
from dehazelab.network import Network
from dehazelab.training.losses import StageLoss
from dehazelab.training.optimizer import Optimizer
from dehazelab.training.schedule import Stage


class StageTask(LightningModule):
    def __init__(self, network: Network, stage: Stage, optimizer: Optimizer, steps: int) -> None:
        super().__init__()
        self.network, self.stage, self.optimizer, self.steps = network, stage, optimizer, steps
        self.loss = StageLoss(stage.losses)
        self.average: Network | None = None
        self.scorer = Scorer(["psnr", "ssim"])
        self.validated: dict[int, list[dict[str, float]]] = defaultdict(list)
        """The figures of each image in the latest validation, by validation set."""

    @property
    def learning(self) -> list[nn.Module]:
        parts = self.stage.parts
        return [self.network.get_submodule(part) for part in parts] if parts else [self.network]

    @property
    def evaluated(self) -> Network:
        """The network that is validated, and whose weights are kept."""
        return self.network if self.average is None else self.average

    def check(self, batch: Batch) -> None:
        """Refuse a stage that does not fit the network."""
        stage, network = self.stage, self.network
        for kind, asked, offered in (
            ("output", [term.output for term in stage.losses], network.outputs),
            ("part", stage.parts or [], network.parts),
        ):
            if missing := [name for name in asked if name not in offered]:
                raise UserError(
                    f"Stage '{stage.name}' needs the {kind} '{missing[0]}', and this model has "
                    f"{', '.join(offered) or 'none'}. Choose another schedule."
                )
        self._freeze()
        if not self.loss(network.eval()(batch["hazy"]), batch)["loss"].requires_grad:
            raise UserError(f"In stage '{stage.name}', no loss depends on the parts that learn.")

    def _freeze(self) -> None:
        # Evaluation mode is what holds the batch-norm statistics of the frozen parts.
        self.network.eval().requires_grad_(False)
        for part in self.learning:
            part.train().requires_grad_(True)

    def setup(self, stage: str) -> None:
        if self.optimizer.average:
            self.average = copy.deepcopy(self.network).eval().requires_grad_(False)
        self._freeze()

    def configure_optimizers(self) -> Any:
        parameters = [p for p in self.network.parameters() if p.requires_grad]
        self.rates = self.optimizer.build(parameters, self.steps)
        return [self.rates.optimizer], [{"scheduler": self.rates, "interval": "step"}]

    def training_step(self, batch: Batch, index: int) -> dict[str, Tensor]:
        prediction = self.network(batch["hazy"])
        with torch.autocast(self.device.type, enabled=False):
            values = self.loss(prediction, batch)
        return {name: x if name == "loss" else x.detach() for name, x in values.items()}

    def configure_gradient_clipping(self, optimizer: Any, *_: Any, **__: Any) -> None:
        self.clip_gradients(optimizer, self.optimizer.clip)

    def optimizer_step(self, *args: Any, **kwargs: Any) -> None:
        super().optimizer_step(*args, **kwargs)
        if self.average is None or not self.optimizer.average:
            return
        # Without this warm-up, a short run's average would stay near the initial weights.
        step = self.rates.last_epoch
        decay = min(self.optimizer.average, step / (step + 10))
        current = self.network.state_dict()
        for name, average in self.average.state_dict().items():
            if average.is_floating_point():
                average.lerp_(current[name], 1 - decay)

    def on_validation_start(self) -> None:
        self.validated.clear()

    def validation_step(self, batch: Batch, index: int, dataloader_idx: int = 0) -> None:
        with torch.autocast(self.device.type, enabled=False):
            prediction = self.evaluated(batch["hazy"])
            figures = {"loss": float(self.loss(prediction, batch)["loss"])}
        reference: np.ndarray | None = to_array(batch["clear"][0]) if batch["paired"] else None
        figures |= self.scorer(to_array(prediction.image[0]), reference)
        if prediction.transmission is not None:
            # Near zero, the network has collapsed into a plain contrast stretch.
            figures["transmission_spread"] = float(prediction.transmission.std(correction=0))
        self.validated[dataloader_idx].append(figures)
