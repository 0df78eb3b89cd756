"""Foggy Cityscapes: street scenes under synthetic fog, beside Cityscapes' own clear images."""

import re
from dataclasses import dataclass
from pathlib import Path

from dehazelab.datasets.example import Example, ImagePair
from dehazelab.datasets.layout import DataError, is_named, locate, not_found, split_of, subfolders
from dehazelab.datasets.source import Contents, Source, split_by_scene
from dehazelab.images import list_images

_FOGGY_NAME = re.compile(r"(?P<scene>.+)_foggy_beta_[\d.]+", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class FoggyCityscapes(Source):
    def scan(self, location: Path) -> Contents:
        named = locate(location, self.pattern)
        homes = [location, *named]
        # Each official archive may have been unpacked into a folder of its own.
        homes += [f for home in homes for f in subfolders(home) if is_named(f, "leftimg8bit.+")]
        foggy, clear = (
            next((f for home in homes for f in subfolders(home) if is_named(f, name)), None)
            for name in ("leftimg8bitfoggy", "leftimg8bit")
        )
        if not foggy:
            raise not_found("leftImg8bit_foggy folder", named, location / self.folder)
        if not clear:
            raise DataError(f"{foggy} needs Cityscapes' clear images beside it, in leftImg8bit.")

        # A clear image without fog is no fault: the fog comes in subsets.
        references = {file.stem.casefold(): file for file in list_images(clear, recursive=True)}
        labelled: list[tuple[str | None, Example]] = []
        unpaired = []
        for file in list_images(foggy, recursive=True):
            if not (name := _FOGGY_NAME.fullmatch(file.stem)):
                continue
            if reference := references.get(scene := name["scene"].casefold()):
                example = ImagePair(file.name, f"cityscapes/{scene}", (file, reference))
                labelled.append((split_of(file.parent, foggy), example))
            else:
                unpaired.append(file)
        return Contents(split_by_scene(labelled, foggy), unpaired)
