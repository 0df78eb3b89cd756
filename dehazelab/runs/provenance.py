"""What a result was measured with."""

import json
import platform
import shutil
import subprocess
from importlib import metadata
from pathlib import Path
from typing import Any

import torch

import dehazelab

_LIBRARIES = ("torch", "pytorch-lightning", "torchmetrics", "kornia", "albumentations", "numpy")


def versions() -> dict[str, str]:
    own = {"dehazelab": dehazelab.__version__, "python": platform.python_version()}
    return own | {name: metadata.version(name) for name in _LIBRARIES}


def commit() -> str | None:
    """That of dehazelab's checkout, or the one that pip installed from a git address."""
    checkout = Path(dehazelab.__file__).parents[1]
    if (checkout / ".git").exists() and shutil.which("git"):
        command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
        described = subprocess.run(command, cwd=checkout, capture_output=True, text=True)
        return described.stdout.strip() or None
    origin = metadata.distribution("dehazelab").read_text("direct_url.json") or "{}"
    return json.loads(origin).get("vcs_info", {}).get("commit_id")


def hardware(device: torch.device) -> dict[str, Any]:
    return {
        "cpu": torch.cpu.get_capabilities().get("cpu_name", platform.machine()),
        "threads": torch.get_num_threads(),
        "accelerator": torch.cuda.get_device_name(device) if device.type == "cuda" else None,
    }
