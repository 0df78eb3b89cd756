"""The run folder's format. Training and evaluation write it; reports and loading read it.

config.yaml          every setting, resolved
summary.json         a ``Summary``
metrics.csv          a row for each validation: step, stage, seconds, speed, lr, train/*, val/*
scores.csv           a row for each test image: set, image, scene, width, height, then each metric
                     for the model (``psnr``) and for each baseline (``hazy/psnr``)
samples/SET/IMAGE/   JPEGs of test images: hazy, output, clear, error, transmission
images/SET/          every output at full size, if an evaluation was asked for them
inputs/SET/KIND/     and with them the hazy and clear images
source/              a copy of the files that define a user's own network, as a record
checkpoints/         what ``resume=`` needs
weights.safetensors  the tested weights
"""

import hashlib
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

import yaml
from filelock import FileLock, Timeout

from dehazelab.errors import UserError
from dehazelab.io.atomic import write_text
from dehazelab.io.formats import as_typed, to_json
from dehazelab.runs.documents import conform, read_json, read_yaml
from dehazelab.runs.migrations import upgrade_config

FORMAT_VERSION = 3
"""Version 2 has no ``label``, ``macs``, ``network_fingerprint`` or ``source``. Version 1 also has
no ``command``, and its scores.csv no ``scene``."""
_LONGEST_NAME = 160  # bytes
_NO_RUNS_INSIDE = re.compile(r"\.|wandb$|__MACOSX$")

Status = Literal["running", "finished", "failed", "interrupted"]
Scores = dict[str, float]
"""Metric name to value. NaN means undefined."""


@dataclass
class Summary:
    status: Status
    name: str
    model: str
    data: str
    """What the run trained on or, for an evaluation, what it was asked to score."""
    kind: Literal["train", "evaluate", "quoted"] = "train"
    """A quoted run holds figures from a paper: means in ``test``, and no images."""
    command: str | None = None
    """What was typed to start it, which for a job is the whole sweep."""
    label: str | None = None
    """What ``name=`` said, which labels its row. ``name`` also tells a sweep's jobs apart."""
    source: str | None = None
    """Where quoted figures come from."""
    seed: int | None = None
    parameters: int | None = None
    macs: int | None = None
    """Multiply–accumulates for one 256×256 image, as papers count them."""
    network_fingerprint: str | None = None
    """Of the layers and the code and, in an evaluation, of the weights or the result files."""
    trained_on: list[str] = field(default_factory=list)
    """The datasets that these weights have seen, those inherited through ``init=`` included."""
    stages: list[dict[str, Any]] = field(default_factory=list)
    """For each stage: name, first_step, last_step, best_step."""
    train_seconds: float | None = None
    val: Scores = field(default_factory=dict)
    """Validation figures of the saved weights."""
    test: dict[str, Scores] = field(default_factory=dict)
    """Mean scores by test set."""
    baselines: dict[str, dict[str, Scores]] = field(default_factory=dict)
    """Mean scores by baseline (``hazy``, ``constant``), then by test set."""
    test_sets: dict[str, dict[str, Any]] = field(default_factory=dict)
    """For each set: split, images, size, protocol, fingerprint (of the pixels that were scored),
    seen (how many of its images were trained on) and higher_is_better (by metric). Scores
    compare only where the fingerprint and the protocol are equal."""
    latency: dict[str, Any] = field(default_factory=dict)
    """ms (median for one frame), size, engine."""
    data_fingerprint: str | None = None
    hardware: dict[str, Any] = field(default_factory=dict)
    """cpu, threads, accelerator."""
    versions: dict[str, str] = field(default_factory=dict)
    commit: str | None = None
    wandb_id: str | None = None
    error: str | None = None
    format_version: int = FORMAT_VERSION


@dataclass(frozen=True)
class Run:
    folder: Path

    @property
    def config_file(self) -> Path:
        return self.folder / "config.yaml"

    @property
    def summary_file(self) -> Path:
        return self.folder / "summary.json"

    @property
    def curves_file(self) -> Path:
        return self.folder / "metrics.csv"

    @property
    def scores_file(self) -> Path:
        return self.folder / "scores.csv"

    @property
    def weights_file(self) -> Path:
        return self.folder / "weights.safetensors"

    @property
    def checkpoint_file(self) -> Path:
        return self.folder / "checkpoints" / "last.ckpt"

    @property
    def source_folder(self) -> Path:
        return self.folder / "source"

    @property
    def resume_command(self) -> str:
        return as_typed("train", [f"resume={self.folder}"])

    def sample_folder(self, test_set: str, image: str) -> Path:
        return self.folder / "samples" / folder_name(test_set) / folder_name(image)

    def full_size_file(self, test_set: str, image: str, kind: str = "output") -> Path:
        """Where ``save_images=true`` puts an image's ``output``, ``hazy`` or ``clear`` picture."""
        name = folder_name(test_set)
        folder = Path("images", name) if kind == "output" else Path("inputs", name, kind)
        return self.folder / folder / f"{image}.png"

    def read_config(self) -> dict[str, Any]:
        with self.reading(self.config_file):
            return upgrade_config(read_yaml(self.config_file))

    def write_config(self, config: Mapping[str, Any]) -> None:
        write_text(self.config_file, yaml.safe_dump(config, sort_keys=False, allow_unicode=True))

    def read_summary(self) -> Summary:
        """The summary. A run that says "running" with no process behind it was interrupted."""
        with self.reading(self.summary_file):
            fields = read_json(self.summary_file)
            if fields["format_version"] > FORMAT_VERSION:
                raise UserError(f"{self.folder} was written by a newer dehazelab. Upgrade to it.")
            summary = Summary(**fields)
            summary.format_version = FORMAT_VERSION
            # Hydra reads name=2018 as a number.
            summary.name = _as_text(summary.name)
            summary.label = _as_text(summary.label)
            groups = [summary.test, *summary.baselines.values()]
            for scores in (summary.val, *(scores for sets in groups for scores in sets.values())):
                scores.update({k: math.nan if v is None else float(v) for k, v in scores.items()})
            summary = conform(Summary, vars(summary))
        if summary.status == "running" and not self.is_held():
            summary.status = "interrupted"
        return summary

    def write_summary(self, summary: Summary) -> None:
        write_text(self.summary_file, to_json(asdict(summary)))

    @contextmanager
    def reading(self, file: Path) -> Iterator[None]:
        """Turn whatever is wrong with one of the run's files into an error that names it."""
        try:
            yield
        except UserError:
            raise
        except Exception as error:  # a file can hold anything, so any error can follow from it
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise UserError(f"{self.folder} has no readable {file.name} ({cause}).") from error

    @contextmanager
    def hold(self) -> Iterator[None]:
        """Be the one process that writes this run. The system lets go if the process dies."""
        self.folder.mkdir(parents=True, exist_ok=True)
        try:
            held = self._lock().acquire(timeout=1)
        except Timeout:
            raise UserError(f"{self.folder} is being written by another process.") from None
        with held:
            yield

    def _lock(self) -> FileLock:
        return FileLock(self.folder / ".lock")

    def is_held(self) -> bool:
        try:
            with self._lock().acquire(timeout=0):
                return False
        except OSError:  # held, or read-only, in which case the summary's word stands
            return True


def _as_text(name: Any) -> Any:
    return str(name) if isinstance(name, int | float) else name


def find_runs(folders: Iterable[Path]) -> list[Run]:
    """Every run at or below these folders, half-written and unreadable ones included."""
    waiting = list(folders)[::-1]
    for folder in waiting:
        if not folder.is_dir():
            raise UserError(f"{folder} is not a folder. Name a run, or a folder of runs.")
    runs, visited = [], set()
    while waiting:
        run = Run(waiting.pop())
        if (real := run.folder.resolve()) in visited:  # by a link, or because it was named twice
            continue
        visited.add(real)
        try:
            children = sorted(run.folder.iterdir(), reverse=True)
        except OSError:
            runs.append(run)  # reading it says why
            continue
        if run.summary_file in children or run.config_file in children:
            runs.append(run)
        else:
            waiting += [c for c in children if c.is_dir() and not _NO_RUNS_INSIDE.match(c.name)]
    return runs


def describe_test_set(facts: Mapping[str, Any]) -> str:
    """An entry of ``Summary.test_sets``, in words."""
    split, images, size = (facts.get(fact) for fact in ("split", "images", "size"))
    if images is None:
        return str(split)
    return f"{split}; {images} image{'' if images == 1 else 's'}, {size}"


def folder_name(text: str) -> str:
    """One path component that every system accepts, different for each text."""
    name = re.sub(r'^\.|[%/\\:*?"<>|\x00-\x1f]', lambda found: f"%{ord(found[0]):02X}", text)
    if len(encoded := os.fsencode(name)) <= _LONGEST_NAME:
        return name
    start = encoded[:_LONGEST_NAME].decode(errors="ignore")
    return f"{start}-{hashlib.sha256(encoded).hexdigest()[:8]}"
