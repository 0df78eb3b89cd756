import itertools
import sys
from pathlib import Path

import pytest

from dehazelab.runs.folder import find_runs

THEIR_NET = """
import torch
from torch import nn


class Net(nn.Module):
    def __init__(self, width=4, blocks=1):
        super().__init__()
        self.down = nn.Conv2d(3, width, 3, stride=2, padding=1)
        self.body = nn.Sequential(*(nn.Conv2d(width, width, 1) for _ in range(blocks)))
        self.up = nn.ConvTranspose2d(width, 3, 2, stride=2)

    def forward(self, x):
        return x + self.up(torch.relu(self.body(self.down(x))))
"""


@pytest.fixture
def evaluate(command, tiny_root, tmp_path):
    """Evaluates into a new folder under ``scored``, and returns its runs."""
    numbers = itertools.count()

    def run(*arguments):
        folder = Path("scored", str(next(numbers)))
        command("evaluate", f"data.root={tiny_root}", f"output_dir={folder}", *arguments)
        return find_runs([tmp_path / folder])

    return run


@pytest.fixture
def their_net(tmp_path, monkeypatch):
    """The class in ``their_net.py`` in the working folder. It needs sides that are even."""
    (tmp_path / "their_net.py").write_text(THEIR_NET)
    monkeypatch.syspath_prepend(tmp_path)
    yield __import__("their_net").Net
    del sys.modules["their_net"]
