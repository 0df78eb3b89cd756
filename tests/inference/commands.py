"""Running ``dehazelab dehaze`` in this process, and the system's tools that check its results."""

import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from inference.fakes import darkener
from skimage import data

from dehazelab.inference.files.batch import dehaze_paths
from dehazelab.inference.files.options import Options

HAZY = (data.coffee()[::4, ::4] * 0.5 + 90).astype(np.uint8)
"""100×150, with no sample near black or white."""


def run(*inputs, output, dehazer=None, **options):
    """The number of failures."""
    load = darkener if dehazer is None else lambda: dehazer
    return dehaze_paths(load, [*map(str, inputs)], str(output), Options(**options))


def dehazed(source, name=None, **options):
    target = Path(source).with_name(name or f"out{Path(source).suffix}")
    assert run(source, output=target, overwrite=True, **options) == 0
    return target


def darkened(rgb):
    """What ``darkener`` makes of RGB samples, in floats."""
    return rgb - rgb.min(2, keepdims=True) / 2


def tool(command, *arguments):
    """A tool's output. ``command`` is split at spaces. The test is skipped without the tool."""
    words = command.split()
    if not shutil.which(words[0]):
        pytest.skip(f"{words[0]} is not installed")
    done = subprocess.run([*words, *map(str, arguments)], capture_output=True, check=False)
    assert done.returncode == 0, done.stderr.decode()
    return done.stdout


def exiftool(path):
    """Every tag, as GROUP:NAME."""
    return json.loads(tool("exiftool -j -G1 -n -a --System:all", path))[0]
