"""The config's ``logger`` section: W&B's keys, and any Lightning logger by ``_target_``."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from PIL import Image, ImageOps
from pytorch_lightning.loggers import Logger, WandbLogger
from requests.utils import get_netrc_auth

from dehazelab.datasets.catalog import path_key
from dehazelab.errors import choose, require
from dehazelab.images import read_rgb
from dehazelab.io.config import build, parse
from dehazelab.io.console import err, warn
from dehazelab.runs.folder import Run, Summary

_CONNECT_SECONDS, _FINISH_SECONDS = 20, 120
_PICTURES = ("hazy", "output", "clear", "transmission")
_PICTURE_SIZE = (480, 360)
_SCENES_SHOWN = 3
_WITHOUT_MACHINE: dict[str, Any] = {
    "host": "",
    "disable_git": True,
    "disable_code": True,
    "x_disable_meta": True,
    "x_disable_stats": True,
    "x_save_requirements": False,
}
"""Without each of these settings, W&B sends the host's name, paths or the installed packages."""


@dataclass
class Logging:
    """See conf/logger/wandb.yaml."""

    mode: str | None = "disabled"
    project: str = "dehazelab"
    entity: str | None = None
    group: str | None = None
    tags: list[str] = field(default_factory=list)
    upload_own_images: bool = False
    upload_machine_details: bool = False
    others: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        modes = dict.fromkeys(["online", "offline", "disabled"])
        choose(modes, self.mode or "online", "logger.mode")
        require(not set(self.project) & set("/\\#?%:"), "logger.project cannot hold /\\#?% or :.")

    @classmethod
    def parse(cls, section: dict[str, Any]) -> Logging:
        others = {k: v for k, v in section.items() if isinstance(v, dict) and "_target_" in v}
        own = {key: value for key, value in section.items() if key not in others}
        return parse(cls, own | {"others": others}, "logger")


def choose_mode(asked: str | None) -> str:
    """What the config says, else W&B's own settings; but online only with credentials."""
    import wandb

    settings = wandb.setup().settings
    if (mode := asked or settings.mode) != "online":
        return mode
    # wandb.login would tell too, but it rewrites the user's settings.
    found = settings.api_key or settings.identity_token_file or get_netrc_auth(settings.base_url)
    if asked and not found:
        warn("W&B logs offline, since there are no credentials. To add them: wandb login")
    return "online" if found else "offline"


def without_home(value: Any) -> Any:
    """The value with ``~`` for the home folder, whose path holds the user's name."""
    if isinstance(value, dict):
        return {key: without_home(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(without_home, value))
    home = Path.home()
    return value.replace(str(home), "~") if isinstance(value, str) and home.name else value


@contextmanager
def open_loggers(
    config: dict[str, Any], summary: Summary, sweep: Path | None
) -> Iterator[list[Logger]]:
    """The run's loggers. A sweep's jobs keep their W&B files together, in its folder."""
    options, folder = Logging.parse(config["logger"]), Path(config["output_dir"])
    loggers = []
    for name, settings in options.others.items():
        located = (
            settings | {"save_dir": str(folder)}
            if settings.get("save_dir", "") is None
            else settings
        )
        loggers.append(build(located, f"logger.{name}"))
        loggers[-1].log_hyperparams(without_home(config))
    if options.mode == "disabled":
        yield loggers
        return
    options.group = options.group or (sweep.resolve().name if sweep else None)
    experiment, exit_code = _start_wandb(options, config, summary, sweep or folder), 1
    try:
        yield [WandbLogger(experiment=experiment), *loggers]
        exit_code = 0
    finally:
        _finish_wandb(experiment, exit_code)


def _finish_wandb(experiment: Any, exit_code: int) -> None:
    """Always finish a run: an open one would swallow a sweep's next job."""
    import wandb

    try:
        experiment.finish(exit_code)
    except Exception as error:  # a scheduler's signal also ends W&B's own process
        warn(f"W&B could not finish its run: {error}")
        with suppress(Exception):
            wandb.teardown()


def _start_wandb(options: Logging, config: dict[str, Any], summary: Summary, folder: Path) -> Any:
    os.environ.setdefault("WANDB_SILENT", "true")
    import wandb

    def start(mode: Any) -> wandb.Run:
        return wandb.init(
            project=options.project,
            entity=options.entity,
            tags=options.tags,
            id=summary.wandb_id,
            name=without_home(summary.name),
            group=options.group,
            config=without_home(config),
            dir=folder.absolute(),
            mode=mode,
            resume="allow" if mode == "online" else None,
            settings=wandb.Settings(
                init_timeout=_CONNECT_SECONDS,
                finish_timeout=_FINISH_SECONDS,
                console="off",
                **({} if options.upload_machine_details else _WITHOUT_MACHINE),
            ),
        )

    try:
        experiment = start(choose_mode(options.mode))
    except wandb.Error as error:
        warn(f"W&B logs offline, since it could not start online: {error}")
        experiment = start("offline")
    if not (experiment.offline or experiment.disabled):
        err.print(f"W&B: {experiment.url}")
    experiment.define_metric("*", step_metric="trainer/global_step")
    return experiment


def log_results(loggers: list[Logger], config: dict[str, Any], run: Run, summary: Summary) -> None:
    """The test scores and, for W&B, the baselines, some pictures and the weights."""
    scores = {
        f"{prefix}/{name}/{metric}": value
        for prefix, sets in {"test": summary.test, **summary.baselines}.items()
        for name, figures in sets.items()
        for metric, value in figures.items()
    }
    for logger in loggers:
        if not isinstance(logger, WandbLogger):
            logger.log_metrics(scores, summary.stages[-1]["last_step"] - 1)
            logger.finalize("success")
            continue
        best = {f"val/{name}": value for name, value in summary.val.items()}
        cost = {"parameters": summary.parameters, "latency_ms": summary.latency["ms"]}
        logger.experiment.summary.update(scores | best | cost)
        _log_pictures(logger, run, summary, Logging.parse(config["logger"]).upload_own_images)
        _log_weights(logger, run, summary)


def _log_pictures(logger: WandbLogger, run: Run, summary: Summary, own_too: bool) -> None:
    pictures = {
        f"{name} {scene.name}: {kind}": file
        for name in summary.test
        if own_too or not path_key(name)
        for scene in sorted(run.sample_folder(name, "").iterdir())[:_SCENES_SHOWN]
        for kind in _PICTURES
        for file in scene.glob(f"{kind}.*")
    }
    # W&B shows a list of pictures properly only if they have one size.
    images = [ImageOps.pad(Image.fromarray(read_rgb(f)), _PICTURE_SIZE) for f in pictures.values()]
    if images:
        logger.log_image("pictures", images, caption=list(pictures))


def _log_weights(logger: WandbLogger, run: Run, summary: Summary) -> None:
    import wandb

    artifact = wandb.Artifact(f"weights-{summary.wandb_id}", "model")
    # An immutable file is uploaded from where it is, not from a copy in the user's home.
    artifact.add_file(str(run.weights_file.absolute()), policy="immutable")
    logger.experiment.log_artifact(artifact)
