"""What every kind of dataset provides, and the ways of splitting that they share."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from dehazelab.datasets.example import Example, Split
from dehazelab.datasets.layout import DataError

SPLITS = ("train", "val", "test")

_HELD_OUT = 0.1
_MOST_VALIDATION_FRAMES = 50


@dataclass(frozen=True)
class Contents:
    """What was found of a dataset. A split that cannot be had is the reason why not."""

    splits: dict[str, Split | DataError]
    unpaired: list[Path] = field(default_factory=list)
    halves: dict[str, Split | DataError] = field(default_factory=dict)
    """Parts of the test split that papers report apart. A copy need not have them."""

    def faults(self) -> list[DataError]:
        """Every unpaired file, then each distinct reason why a split cannot be had."""
        reasons = {str(why): why for why in self.splits.values() if isinstance(why, DataError)}
        return [*map(unpaired_error, self.unpaired), *reasons.values()]


def unpaired_error(file: Path) -> DataError:
    return DataError(f"{file} pairs with no file, or with several. Fix its pair, or remove it.")


@dataclass(frozen=True, kw_only=True)
class Source(ABC):
    """Where a dataset's files are, how they pair and how they split."""

    folder: str = ""  # what it is called under the data root
    pattern: str = ""  # the other names that its folder goes by
    urls: tuple[str, ...] = ()
    path_key: str = ""  # for a user's own images, the key under ``data`` that says where they are
    tested: bool = True  # whether training on it also validates and tests on it

    def locate(self, root: Path | None, path: Path | None) -> Path:
        if location := path if self.path_key else root:
            return location
        if self.path_key:
            raise DataError("The dataset needs a path.")
        raise DataError("The dataset needs a data root: set data.root or DEHAZELAB_DATA.")

    @abstractmethod
    def scan(self, location: Path) -> Contents:
        """List the files. Raises DataError if the dataset is not there."""


def hold_out_last(frames: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Cut a run off the end. Neighbouring frames show one room, so a random choice would leak."""
    count = min(max(int(len(frames) * _HELD_OUT), 1), _MOST_VALIDATION_FRAMES)
    return list(frames[:-count]), list(frames[-count:])


def split_by_scene(
    labelled: Sequence[tuple[str | None, Example]], where: Path
) -> dict[str, Split | DataError]:
    """Keep the splits that folders give, and draw the others from the remaining scenes.

    A scene's hash decides where it goes, so adding scenes to a large set moves no other.
    """
    given = {name: [e for split, e in labelled if split == name] for name in ("val", "test")}
    splits: dict[str, Split | DataError] = {
        name: Split(examples, f"its own {name} folder")
        for name, examples in given.items()
        if examples
    }
    wanted = [name for name in ("test", "val") if name not in splits]
    pool = [example for split, example in labelled if split not in given]
    lots = {example.origin: _lot(example.origin) for example in pool}
    scenes = sorted(lots, key=lots.__getitem__)
    if len(scenes) <= len(wanted):
        reason = DataError(
            f"{where} has {len(scenes)} scene(s) to train on, and splitting by scene needs "
            f"{len(wanted) + 1}. Add scenes, or sort them into train, val and test folders."
        )
        return dict.fromkeys(SPLITS, reason) | splits

    for band, name in enumerate(wanted):
        drawn = sum(int(lot / _HELD_OUT) == band for lot in lots.values())
        count = max(min(drawn, len(lots) // 5), 1)
        chosen, scenes = set(scenes[:count]), scenes[count:]
        examples = [example for example in pool if example.origin in chosen]
        splits[name] = Split(examples, f"{count} of {len(lots)} scenes, drawn by hash")
    rest = set(scenes)
    examples = [example for example in pool if example.origin in rest]
    return splits | {"train": Split(examples, f"{len(rest)} of {len(lots)} scenes")}


def _lot(origin: str) -> float:
    """A number in [0, 1) that is the same on every machine."""
    return int.from_bytes(hashlib.sha256(origin.encode()).digest()[:6]) / 2**48
