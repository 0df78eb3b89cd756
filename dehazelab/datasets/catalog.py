"""The datasets by name, the papers' test sets, and where a user keeps them."""

import re
import shlex
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from dehazelab.datasets.builtin import Sample
from dehazelab.datasets.cityscapes import FoggyCityscapes
from dehazelab.datasets.clear import ClearPhotos
from dehazelab.datasets.example import Example, Split
from dehazelab.datasets.folder import PairedFolder, Photographs
from dehazelab.datasets.layout import DataError
from dehazelab.datasets.ntire import Challenge
from dehazelab.datasets.nyu import FRAMES_FILE, NYU_FOLDERS, SPLITS_FILE, Nyu, PreparedNyu
from dehazelab.datasets.reside import Reside
from dehazelab.datasets.source import Contents, Source, unpaired_error
from dehazelab.errors import UserError, choose, require
from dehazelab.io.locations import data_root

_ETH = "https://data.vision.ee.ethz.ch/cvl"
_NYU = "http://horatio.cs.nyu.edu/mit/silberman"
_CHALLENGE_FOLDER = "(train|val|validation|test)(hazy|gt)"


def _scenes(first: int, last: int) -> range:
    return range(first, last + 1)


SOURCES: dict[str, Source] = {
    "nyu": Nyu(
        folder="NYU",
        pattern=NYU_FOLDERS,
        urls=(f"{_NYU}/indoor_seg_sup/{SPLITS_FILE}", f"{_NYU}/nyu_depth_v2/{FRAMES_FILE}"),
    ),
    "nyu_h5": PreparedNyu(folder="NYU-h5", pattern="nyu.*h5|dcpdn.*"),
    "ohaze": Challenge(
        name="ohaze",
        folder="O-HAZE",
        pattern=f"ohaz[ey](ntire(20)?18)?|outdoor{_CHALLENGE_FOLDER}",
        urls=(f"{_ETH}/ntire18/o-haze/O-HAZE.zip",),
        splits={"train": _scenes(1, 35), "val": _scenes(36, 40), "test": _scenes(41, 45)},
    ),
    "ihaze": Challenge(
        name="ihaze",
        folder="I-HAZE",
        pattern=f"ihaz[ey](ntire(20)?18)?|indoor{_CHALLENGE_FOLDER}",
        urls=(f"{_ETH}/ntire18/i-haze/I-HAZE.zip",),
        splits={"train": _scenes(1, 25), "val": _scenes(26, 30), "test": _scenes(31, 35)},
        val_may_be_absent=True,
    ),
    "dense_haze": Challenge(
        name="dense_haze",
        folder="Dense-Haze",
        pattern="densehaze(ntire(20)?19)?",
        urls=(f"{_ETH}/ntire19/dense-haze/files/Dense_Haze_NTIRE19.zip",),
        # The FastNet paper trains on two of the challenge's five validation scenes.
        splits={
            "train": _scenes(1, 47),
            "val": _scenes(48, 50),
            "test": _scenes(51, 55),
            "challenge_val": _scenes(46, 50),
        },
    ),
    "nh_haze": Challenge(
        name="nh_haze",
        folder="NH-HAZE",
        pattern="nhhaze(ntire(20)?20)?",
        urls=(f"{_ETH}/ntire20/nh-haze/files/NH-HAZE.zip",),
        splits={"train": _scenes(1, 45), "val": _scenes(46, 50), "test": _scenes(51, 55)},
    ),
    "reside": Reside(
        folder="RESIDE", pattern=r"reside.*|(its|ots|sots)(v\d|alpha|beta|indoor|outdoor)?"
    ),
    "haze4k": PairedFolder(folder="Haze4K", pattern="haze4k.*"),
    "foggy_cityscapes": FoggyCityscapes(folder="Foggy-Cityscapes", pattern="(foggy)?cityscapes.*"),
    "internet48": Photographs(folder="Internet-48", pattern="internet48", split="test", count=48),
    "live500": Photographs(folder="LIVE-500", pattern="live500|500foggy", split="test", count=500),
    "folder": PairedFolder(path_key="path"),
    "clear": ClearPhotos(path_key="path"),
    "unpaired": Photographs(split="train", path_key="unpaired_path", tested=False),
    "sample": Sample(),
}

# Every dataset's name, and the sources that it joins.
DATASETS = {name: (name,) for name in SOURCES} | {"ntire18": ("ihaze", "ohaze")}

PAPER_SETS = {
    "NTIRE18Train-60": ("ntire18", ("train",)),
    "NTIRE18Val-10": ("ntire18", ("val",)),
    "NTIRE18-20": ("ntire18", ("val", "test")),
    "NTIRE19-10": ("dense_haze", ("challenge_val", "test")),
    "SOTS-indoor": ("reside", ("indoor",)),
    "SOTS-outdoor": ("reside", ("outdoor",)),
    "Internet-48": ("internet48", ("test",)),
    "LIVE-500": ("live500", ("test",)),
}


@dataclass
class TestSet:
    __test__ = False  # tells pytest that it is no test

    name: str
    split: str  # in words, which images these are
    examples: list[Example]


@dataclass(frozen=True)
class Catalog:
    """The published datasets under a root, and a user's own folders.

    Args:
        root: The folder that holds the published datasets.
        path: Where the dataset ``folder`` or ``clear`` is.
        unpaired_path: Where the dataset ``unpaired`` is.
        folders: More folders like ``folder``, each a dataset under the name that it has here.
    """

    root: Path | None = None
    path: Path | None = None
    unpaired_path: Path | None = None
    folders: Mapping[str, Path] = field(default_factory=dict)

    def __post_init__(self) -> None:
        taken = {_plain(name) for name in (*DATASETS, *PAPER_SETS)}
        for name in self.folders:
            require(
                bool(re.fullmatch(r"\w[\w-]*", name)) and _plain(name) not in taken,
                f"data.folders.{name}: choose a name of letters, digits, _ and - that no other "
                "dataset has.",
            )
            taken.add(_plain(name))

    @classmethod
    def from_config(cls, data: Mapping[str, Any]) -> Self:
        """Read a config's ``data`` section, in which each of the four keys is optional."""
        folders = data.get("folders") or {}
        require(
            isinstance(folders, Mapping)
            and all(path and not isinstance(path, Mapping | list) for path in folders.values()),
            "Give each folder a name and a path: +data.folders.NAME=PATH",
        )
        root, path, unpaired = (
            Path(str(data[key])) if data.get(key) else None
            for key in ("root", "path", "unpaired_path")
        )
        named = {str(name): Path(str(folder)) for name, folder in folders.items()}
        return cls(data_root(root), path, unpaired, named)

    def examples(self, dataset: str, split: str) -> list[Example]:
        """List one split of a dataset."""
        return self._select(dataset, (split,)).examples

    def test_set(self, name: str) -> TestSet:
        """Look up a dataset's test split, ``dataset:split``, or a set that a paper names."""
        asked, _, split = name.partition(":")
        known = [*DATASETS, *PAPER_SETS, *self.folders]
        dataset = {_plain(each): each for each in known}.get(_plain(asked), asked)
        choose(dict.fromkeys(known), dataset, "test set")
        name = f"{dataset}:{split.lower()}" if split else dataset
        dataset, splits = PAPER_SETS.get(name, (dataset, (split.lower() or "test",)))
        chosen = self._select(dataset, splits)
        return TestSet(name, chosen.description, chosen.examples)

    def test_sets(self, names: Iterable[str], trained: Collection[str] = ()) -> list[TestSet]:
        """The sets to score, each once.

        A user's own folder is scored whole, unless it is among the ``trained`` datasets or a
        split of it is named. RESIDE is scored as the two halves of SOTS, if it has both.
        """
        whole = {_plain(name) for name in ("folder", "clear", *self.folders) if name not in trained}
        found: list[TestSet] = []
        for name in map(str, names):
            chosen = self.test_set(f"{name}:all" if _plain(name) in whole else name)
            if chosen.name in ("reside", "reside:test"):
                halves = scan("reside", self.root, None).halves.values()
                if all(isinstance(half, Split) for half in halves):
                    found += map(self.test_set, ("SOTS-indoor", "SOTS-outdoor"))
                    continue
            found.append(chosen)
        return list({each.name: each for each in found}.values())

    def _select(self, dataset: str, splits: tuple[str, ...]) -> Split:
        chosen = []
        for name in choose(DATASETS | dict.fromkeys(self.folders, ("folder",)), dataset, "dataset"):
            path = self.folders.get(dataset) or vars(self).get(SOURCES[name].path_key)
            try:
                contents = scan(name, self.root, path)
                if contents.unpaired:
                    raise unpaired_error(contents.unpaired[0])
                for split in splits:
                    found = choose(contents.splits | contents.halves, split, f"{dataset} split")
                    if isinstance(found, DataError):
                        raise found
                    chosen.append(found)
            except DataError as error:
                named = dataset in self.folders
                advice = f"Check data.folders.{dataset}." if named else remedy(name, self.root)
                raise UserError(f"{error}\n{advice}") from error
        description = f"{' + '.join(splits)}: {', '.join(part.description for part in chosen)}"
        return Split([example for part in chosen for example in part.examples], description)


def examples(
    dataset: str, split: str, root: Path | None, path: Path | None = None
) -> list[Example]:
    """List a split of a dataset under ``root``, or of the user's own images at ``path``."""
    return Catalog(root, path, path).examples(dataset, split)


def test_set(name: str, root: Path | None, path: Path | None = None) -> TestSet:
    """Look up a test set under ``root``, or of the user's own images at ``path``."""
    return Catalog(root, path, path).test_set(name)


def path_key(test_set: str) -> str:
    """The key under ``data`` that holds its path, if it is of a user's own images; else nothing.

    Every name that is not a published set's is a user's own, so that none is taken for public.
    """
    keys = {_plain(name): "" for name in (*DATASETS, *PAPER_SETS)}
    keys |= {_plain(name): source.path_key for name, source in SOURCES.items()}
    return keys.get(_plain(test_set.partition(":")[0]), "folders")


def _plain(name: str) -> str:
    return name.casefold().replace("-", "_")


def scan(name: str, root: Path | None, path: Path | None) -> Contents:
    """All that one source holds, unpaired files and incomplete splits included."""
    source = SOURCES[name]
    location = source.locate(root, path).expanduser().resolve()
    if not location.is_dir():
        raise DataError(f"There is no folder {location}.")
    return source.scan(location)


def remedy(name: str, root: Path | None) -> str:
    """How to get a dataset that is missing or incomplete."""
    source = SOURCES[name]
    if source.urls:
        option = f" --root {shlex.quote(str(root))}" if root else ""
        return f"To fetch it, run: dehazelab data download {name}{option}"
    if source.folder:
        return f"It has no download address: unpack your copy as {source.folder} in the data root."
    whole = f" {name}:all scores them all, with no split." if source.tested else ""
    return f"Give a folder of images with data.{source.path_key}.{whole}"
