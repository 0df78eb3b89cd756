import os
from pathlib import Path

import pytest
from hypothesis import settings

import dehazelab  # noqa: F401  (turns telemetry off before any test imports a library)

settings.register_profile("quick", max_examples=20, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

REAL_DATA = os.environ.pop("DEHAZELAB_DATA", None)


@pytest.fixture(scope="session", autouse=True)
def isolated(tmp_path_factory):
    """No test sees the user's cache, data root or W&B account."""
    home = tmp_path_factory.mktemp("home")
    os.environ["DEHAZELAB_CACHE"] = str(home / "cache")
    os.environ["WANDB_MODE"] = "offline"
    for name in ("CONFIG", "CACHE", "DATA"):
        os.environ[f"WANDB_{name}_DIR"] = str(home / "wandb")


@pytest.fixture(scope="session")
def real_data():
    """The root of the real datasets."""
    if not REAL_DATA:
        pytest.skip("DEHAZELAB_DATA is not set")
    return Path(REAL_DATA).absolute()
