"""The ``data`` section of the config."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from dehazelab.datamodules.synthesis import Haze
from dehazelab.datamodules.weather import Weather
from dehazelab.datasets.catalog import DATASETS, SOURCES, Catalog
from dehazelab.errors import require
from dehazelab.io.config import as_list, refuse_unknown
from dehazelab.io.console import warn
from dehazelab.io.locations import absolute, data_root

_UNTESTED = {name for name, source in SOURCES.items() if not source.tested}


@dataclass
class Recipe:
    name: str
    weights: dict[str, float]
    """How often each dataset is drawn from, in any unit."""
    tests: list[str]
    """Test sets that are scored beside the test split of each dataset that is drawn from."""
    haze: Haze
    crop: list[int]
    """Height and width of a training sample."""
    sides: list[int]
    """A sample is cropped from its image at one of these short sides, or at a smaller own size."""
    augment: list[Any]
    degrade: list[Any]
    """Steps for the hazy image alone, such as noise."""
    weather: Weather
    rehaze: dict[str, float]
    """For each dataset, the share of draws whose clear image gets fresh ``weather``."""
    val_images: int
    """At most this many of each dataset's validation images, evenly spaced."""
    workers: int | None = None
    root: str | None = None
    path: str | None = None
    """Where the dataset ``folder`` or ``clear`` is."""
    unpaired_path: str | None = None
    folders: dict[str, str] = field(default_factory=dict)
    """More folders of the user's own, each a dataset under its name."""

    def __post_init__(self) -> None:
        require(
            min(self.weights.values(), default=-1) >= 0 and bool(self.datasets),
            "data.weights: give at least one dataset a weight above 0, and none a negative one.",
        )
        require(len(self.crop) == 2 and min(self.crop) > 0, "data.crop is [height,width].")
        require(min(self.sides, default=0) > 0, "data.sides lists sizes in pixels, as in [480].")
        self.sides = sorted(set(self.sides))
        require((self.workers or 0) >= 0, "data.workers must be 0 or more.")
        require(self.val_images > 0, "data.val_images must be 1 or more.")
        for key in ("weights", "rehaze"):
            refuse_unknown(vars(self)[key], [*DATASETS, *self.folders], f"data.{key}.")
        require(
            not {"folder", "clear"} <= set(self.datasets),
            "data.path is the folder of one dataset. Give the pairs as +data.folders.NAME=PATH.",
        )

    @property
    def datasets(self) -> list[str]:
        return [name for name, weight in self.weights.items() if weight > 0]

    @property
    def tested(self) -> list[str]:
        """The datasets that also have a validation and a test split."""
        return [name for name in self.datasets if name not in _UNTESTED]

    @property
    def root_folder(self) -> Path | None:
        return Path(self.root) if self.root else None

    @property
    def catalog(self) -> Catalog:
        return Catalog.from_config(vars(self))

    @property
    def test_names(self) -> list[str]:
        """The test sets. A named folder that nothing else asks for is one, so none is ignored."""
        asked = self.tested + self.tests
        used = {name.partition(":")[0].casefold() for name in asked}
        return asked + [name for name in self.folders if name.casefold() not in used]


def locate_data(section: dict[str, Any]) -> dict[str, Any]:
    """The section with all fixed that depends on the working folder and the environment."""
    root = data_root(section["root"] and str(section["root"]))
    data: dict[str, Any] = section | {"root": root and str(root)}
    data |= {key: data[key] and absolute(data[key]) for key in ("path", "unpaired_path")}
    require(isinstance(data["weights"], dict), "Give each dataset its weight: data.weights.nyu=1")
    if folders := Catalog.from_config(data).folders:
        data["folders"] = {name: absolute(path) for name, path in folders.items()}
    if folders and data["name"] == "folder":
        # data=folder trains on all of the user's folders but those that are named as test sets.
        tests = {name.partition(":")[0].casefold() for name in as_list(data["tests"])}
        weights = {name: 1 for name in folders if name.casefold() not in tests} | data["weights"]
        data["weights"] = weights if data["path"] else weights | {"folder": 0}
    drawn = {name for name, weight in data["weights"].items() if weight}
    if root is None and data["name"] == "mix" and drawn <= {"nyu", "ntire18"}:
        warn("There is no data root (DEHAZELAB_DATA), so this trains on the built-in sample.")
        data |= {"name": "sample", "weights": {"sample": 1}, "tests": []}
    return data
