"""One W&B run for each run folder: online with credentials, otherwise offline."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import wandb
from PIL import Image, ImageOps
from pytorch_lightning.loggers import WandbLogger
from wandb.sdk.lib import wbauth

from dehazelab.errors import choose, require
from dehazelab.images import read_rgb
from dehazelab.io.console import err, warn
from dehazelab.runs.folder import Run, Summary
from dehazelab.training.checkpoint import Row

_CONNECT_SECONDS = 20
_PICTURES = ("hazy", "output", "clear", "transmission")
_PICTURE_SIZE = (480, 360)
_SCENES_SHOWN = 3


@dataclass
class Logging:
    """The ``logger`` section of the config."""

    mode: str | None
    project: str
    entity: str | None
    group: str | None
    tags: list[str]
    upload_own_images: bool

    def __post_init__(self) -> None:
        choose(
            dict.fromkeys(["online", "offline", "disabled"]), self.mode or "online", "logger.mode"
        )
        require(
            not set(self.project) & set("/\\#?%:"), "logger.project cannot hold / \\ # ? % or :."
        )


def choose_mode(asked: str | None) -> str:
    """What the config says, else W&B's own settings; but online only with credentials."""
    settings = wandb.setup().settings
    if (mode := asked or settings.mode) != "online":
        return mode
    # The public wandb.login would prompt or call the server, and rewrite the user's settings.
    found = wbauth.authenticate_session(
        host=settings.base_url, source="dehazelab", prompt=False, update_session=False
    )
    if asked and not found:
        warn("W&B logs offline, since there are no credentials. To add them: wandb login")
    return "online" if found else "offline"


class Tracker:
    def __init__(self, logger: WandbLogger, upload_own_images: bool) -> None:
        self.logger, self.upload_own_images = logger, upload_own_images
        logger.experiment.define_metric("*", step_metric="step")

    def log_round(self, row: Row) -> None:
        self.logger.log_metrics(row)

    def log_results(self, run: Run, summary: Summary, private: set[str]) -> None:
        """Scores, pictures and weights. ``private`` names the test sets that are the user's own."""
        experiment = self.logger.experiment
        for prefix, sets in {"test": summary.test, **summary.baselines}.items():
            for name, scores in sets.items():
                experiment.summary.update({f"{prefix}/{name}/{k}": v for k, v in scores.items()})
        experiment.summary.update({f"val/{name}": value for name, value in summary.val.items()})
        experiment.summary.update(
            {"parameters": summary.parameters, "latency_ms": summary.latency["ms"]}
        )
        pictures = [
            (file, f"{name} {scene.name}: {kind}")
            for name in summary.test
            if self.upload_own_images or name not in private
            for scene in sorted(run.sample_folder(name, "").iterdir())[:_SCENES_SHOWN]
            for kind in _PICTURES
            if (file := scene / f"{kind}.jpg").exists()
        ]
        if pictures:
            files, captions = zip(*pictures, strict=True)
            # W&B shows a list of pictures properly only if they have one size.
            images = [ImageOps.pad(Image.fromarray(read_rgb(f)), _PICTURE_SIZE) for f in files]
            self.logger.log_image("pictures", images, caption=list(captions))
        artifact = wandb.Artifact(f"weights-{summary.wandb_id}", "model")
        # An immutable file is uploaded from where it is, not from a copy in the user's home.
        artifact.add_file(str(run.weights_file.absolute()), policy="immutable")
        experiment.log_artifact(artifact)


@contextmanager
def track(
    options: Logging, config: dict[str, Any], summary: Summary, folder: Path
) -> Iterator[Tracker]:
    """Start or continue the run, and always finish it: an open one swallows a sweep's next job."""
    os.environ.setdefault("WANDB_SILENT", "true")

    def start(mode: Any) -> wandb.Run:
        return wandb.init(
            project=options.project,
            entity=options.entity,
            tags=options.tags,
            id=summary.wandb_id,
            name=summary.name,
            group=options.group,
            config=config,
            dir=folder.absolute(),
            mode=mode,
            resume="allow" if mode == "online" else None,
            settings=wandb.Settings(init_timeout=_CONNECT_SECONDS, console="off"),
        )

    try:
        experiment = start(choose_mode(options.mode))
    except wandb.Error as error:
        warn(f"W&B logs offline, since it could not start online: {error}")
        experiment = start("offline")
    if not (experiment.offline or experiment.disabled):
        err.print(f"W&B: {experiment.url}")
    exit_code = 1
    try:
        with warnings.catch_warnings(action="ignore"):
            logger = WandbLogger(experiment=experiment)
        yield Tracker(logger, options.upload_own_images)
        exit_code = 0
    finally:
        experiment.finish(exit_code)
