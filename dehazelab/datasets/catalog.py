"""The datasets by name, and the papers' test sets."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from dehazelab.datasets.builtin import Sample
from dehazelab.datasets.example import Example, Split
from dehazelab.datasets.folder import OwnFolder, Photographs
from dehazelab.datasets.layout import DataError
from dehazelab.datasets.ntire import Challenge
from dehazelab.datasets.nyu import FRAMES_FILE, SPLITS_FILE, Nyu, PreparedNyu
from dehazelab.datasets.reside import Reside
from dehazelab.datasets.source import Contents, Source, unpaired_error
from dehazelab.errors import UserError, choose

_ETH = "https://data.vision.ee.ethz.ch/cvl"
_NYU = "http://horatio.cs.nyu.edu/mit/silberman"
_CHALLENGE_FOLDER = "(train|val|validation|test)(hazy|gt)"


def _scenes(first: int, last: int) -> range:
    return range(first, last + 1)


SOURCES: dict[str, Source] = {
    "nyu": Nyu(
        folder="NYU",
        urls=(f"{_NYU}/indoor_seg_sup/{SPLITS_FILE}", f"{_NYU}/nyu_depth_v2/{FRAMES_FILE}"),
    ),
    "nyu_h5": PreparedNyu(folder="NYU-h5"),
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
    "reside": Reside(folder="RESIDE"),
    "internet48": Photographs(folder="Internet-48", pattern="internet48", split="test", count=48),
    "live500": Photographs(folder="LIVE-500", pattern="live500|500foggy", split="test", count=500),
    "folder": OwnFolder(path_key="path"),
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
    "Internet-48": ("internet48", ("test",)),
    "LIVE-500": ("live500", ("test",)),
}


@dataclass
class TestSet:
    __test__ = False  # tells pytest that it is no test

    name: str
    split: str  # in words, which images these are
    examples: list[Example]


def examples(
    dataset: str, split: str, root: Path | None, path: Path | None = None
) -> list[Example]:
    """List a split of a dataset under ``root``, or of the user's own images at ``path``."""
    return _select(dataset, (split,), root, path).examples


def test_set(name: str, root: Path | None, path: Path | None = None) -> TestSet:
    """Look up a dataset's test split, ``dataset:split``, or a set that a paper names."""
    papers = {paper.lower(): paper for paper in PAPER_SETS}
    if name.lower() in papers:
        name = papers[name.lower()]
        dataset, splits = PAPER_SETS[name]
    else:
        name = name.lower()
        dataset, _, split = name.partition(":")
        choose({**DATASETS, **PAPER_SETS}, dataset, "test set")
        splits = (split or "test",)
    chosen = _select(dataset, splits, root, path)
    return TestSet(name, chosen.description, chosen.examples)


def path_key(test_set: str) -> str:
    """The key under ``data`` that holds its path, if it is of a user's own images."""
    source = SOURCES.get(test_set.lower().partition(":")[0])
    return source.path_key if source else ""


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


def _select(dataset: str, splits: tuple[str, ...], root: Path | None, path: Path | None) -> Split:
    chosen = []
    for name in choose(DATASETS, dataset, "dataset"):
        try:
            contents = scan(name, root, path)
            if contents.unpaired:
                raise unpaired_error(contents.unpaired[0])
            for split in splits:
                found = choose(contents.splits, split, f"{name} split")
                if isinstance(found, DataError):
                    raise found
                chosen.append(found)
        except DataError as error:
            raise UserError(f"{error}\n{remedy(name, root)}") from error
    description = f"{' + '.join(splits)}: {', '.join(part.description for part in chosen)}"
    return Split([example for part in chosen for example in part.examples], description)
