"""From the arguments that a user typed to overrides that Hydra reads as they were meant.

Its grammar refuses ``#``, ``~``, brackets and accents in a path, and reads ``2018`` as a number.
"""

import os
import re
import secrets
import zlib
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from hydra.core.override_parser.types import Quote, QuotedString
from hydra.core.utils import setup_globals
from omegaconf import OmegaConf

from dehazelab.runs.folder import Run

_TEXT_KEY = re.compile(
    r"resume|init|weights|results|source|name|data\.(root|path|unpaired_path|folders\.[\w-]+)"
)
_OUTPUT_KEYS = ("output_dir", "hydra.run.dir", "hydra.sweep.dir")


def key_of(override: str) -> str:
    return override.partition("=")[0].lstrip("+~")


def _quoted(text: str) -> str:
    return QuotedString(text.replace("${", r"\${"), Quote.single).with_quotes()


def _exists(text: str) -> bool:
    # Unlike Path's methods, these accept a name that is too long to be a file's.
    return os.path.exists(os.path.expanduser(text))  # noqa: PTH110, PTH111


def _items(text: str) -> Iterator[str]:
    """Split at commas, but not within a path that exists, such as that of a sweep's job."""
    pieces = [piece.strip() for piece in re.sub(r"^\[(.*)\]$", r"\1", text).split(",")]
    while pieces:
        joined = [",".join(pieces[: n + 1]).strip("'\"") for n in range(len(pieces))]
        last = max((n for n, x in enumerate(joined) if _exists(x)), default=0)
        yield joined[last]
        pieces = pieces[last + 1 :]


def _quote_path(argument: str, sweep: bool, lists: tuple[str, ...]) -> str:
    key, _, value = argument.partition("=")
    if key == "data.tests" and value[:1].isalnum():
        return f"{key}=[{value}]"
    is_path = _TEXT_KEY.fullmatch(key_of(key)) or (key in lists and "{" not in value)
    if not is_path or value in ("", "null") or value.startswith(("'", '"', "${")):
        return argument
    if not sweep and key not in lists:
        return f"{key}={_quoted(value)}"
    joined = ",".join(map(_quoted, _items(value)))
    return f"{key}=[{joined}]" if key in lists else f"{key}={joined}"


def _new_folder(typed: list[str]) -> Path:
    """A Slurm job that is requeued must find the folder that this command had before."""
    if job := os.environ.get("SLURM_JOB_ID"):
        folder = Path("outputs", f"slurm-{job}_{zlib.crc32(repr(typed).encode()):08x}")
        if "SLURM_RESTART_COUNT" in os.environ or not Run(folder).scores_file.exists():
            return folder
    return Path("outputs", f"{datetime.now():%Y-%m-%d_%H-%M-%S}_{secrets.token_hex(2)}")


def _output_folder(typed: list[str]) -> Path:
    text = next((x.partition("=")[2].strip("'\"") for x in typed if key_of(x) in _OUTPUT_KEYS), "")
    if text in ("", "null"):
        return _new_folder(typed)
    setup_globals()  # for ${now:...}
    return Path(OmegaConf.create({"output_dir": text}).output_dir).expanduser()


def prepare(typed: list[str], lists: tuple[str, ...] = ()) -> tuple[list[str], Path]:
    """Hydra's arguments, and the output folder. The keys in ``lists`` take several names.

    The folder is fixed here, so that a sweep's jobs and DDP's processes all agree on it.
    """
    folder, sweep = _output_folder(typed), bool({"-m", "--multirun"} & set(typed))
    arguments = [_quote_path(x, sweep, lists) for x in typed if key_of(x) not in _OUTPUT_KEYS]
    return [f"output_dir={_quoted(str(folder))}", *arguments], folder
