import contextlib
import gc
import importlib
import itertools
import os
import sys
from pathlib import Path

import pytest
import torch
from hypothesis import settings
from tiny_data import write_datasets

import dehazelab  # noqa: F401  (turns telemetry off before any test imports a library)
from dehazelab.runs.folder import Run

# TensorBoard's absl closes the stream that it was imported under when Hydra sets up logging.
with contextlib.redirect_stderr(sys.__stderr__):
    importlib.import_module("absl.logging")

settings.register_profile("quick", max_examples=20, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

# Test processes run side by side. Commands that they start inherit the same count, and so
# compute the same sums.
os.environ["OMP_NUM_THREADS"] = "1"
torch.set_num_threads(1)

REAL_DATA = os.environ.get("DEHAZELAB_DATA")


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test sees the user's cache, data root or W&B account."""
    home = tmp_path_factory.mktemp("home")
    os.environ.pop("DEHAZELAB_DATA", None)
    os.environ["DEHAZELAB_CACHE"] = str(home / "cache")
    os.environ["WANDB_MODE"] = "offline"
    for name in ("CONFIG", "CACHE", "DATA"):
        os.environ[f"WANDB_{name}_DIR"] = str(home / "wandb")


@pytest.fixture(scope="session", autouse=True)
def quick_collections():
    """A sweep collects garbage after each job, and need not look through every library."""
    gc.freeze()
    yield
    gc.unfreeze()


@pytest.fixture(autouse=True)
def own_modules(tmp_path_factory):
    """The next test's my_net.py is another file."""
    yield
    scratch = str(tmp_path_factory.getbasetemp())
    sys.path[:] = [folder for folder in sys.path if not str(folder).startswith(scratch)]
    for name in ("my_net", "my_loss"):
        sys.modules.pop(name, None)


@pytest.fixture(autouse=True)
def own_wandb_service():
    """A command that a test starts must not join the W&B service of an earlier test."""
    yield
    if "WANDB_SERVICE" in os.environ:
        sys.modules["wandb"].teardown()


@pytest.fixture(scope="session")
def real_data():
    """The root of the real datasets."""
    if not REAL_DATA:
        pytest.skip("DEHAZELAB_DATA is not set")
    return Path(REAL_DATA).absolute()


@pytest.fixture(scope="session")
def tiny_root(tmp_path_factory):
    """A small copy of every dataset, under a name that Hydra's grammar would refuse."""
    root = tmp_path_factory.mktemp("data") / "# données (2018)"
    write_datasets(root)
    return root


@pytest.fixture(scope="session")
def quick(tiny_root):
    """The arguments of a run that takes a moment. Later ones replace these."""

    def arguments(*overrides):
        defaults = [f"data.root={tiny_root}", "steps=4", "batch_size=2", "val_every=2"]
        defaults += ["data.crop=[32,32]", "data.val_images=2", "logger=none"]
        by_key = {x.partition("=")[0]: x for x in (*defaults, *map(str, overrides))}
        return list(by_key.values())

    return arguments


@pytest.fixture
def command(monkeypatch, tmp_path):
    """Runs ``python -m dehazelab.NAME`` in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        importlib.import_module(f"dehazelab.{name}").main()

    return run


@pytest.fixture
def train(command, quick, tmp_path):
    """Trains a quick run, and returns it."""
    numbers = itertools.count()

    def run(*overrides):
        folder = tmp_path / f"run{next(numbers)}"
        command("train", *quick(f"output_dir={folder}", *overrides))
        return Run(folder)

    return run


@pytest.fixture
def refusal(capsys):
    """Checks that a call ends the program as a user's mistake does, and returns the message."""

    def check(call, *arguments):
        with pytest.raises(SystemExit) as stop:
            call(*arguments)
        assert stop.value.code not in (0, None)
        message = capsys.readouterr().err.rpartition("Error: ")
        assert message[1] and len(message[2].splitlines()) <= 2
        return message[2]

    return check
