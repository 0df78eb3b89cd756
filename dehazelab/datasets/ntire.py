"""The NTIRE challenges' photographed pairs, which are split by the number in each name."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from dehazelab.datasets.example import Example, ImagePair, Split
from dehazelab.datasets.layout import DataError, is_named, list_pairs, locate, not_found, subfolders
from dehazelab.datasets.source import Contents, Source

_ANY_CHALLENGE = "(o|i|dense|nh)haz[ey].*"


@dataclass(frozen=True, kw_only=True)
class Challenge(Source):
    name: str
    splits: dict[str, range]
    val_may_be_absent: bool = False

    def scan(self, location: Path) -> Contents:
        named = locate(location, self.pattern)
        folders = named or _unnamed(location)
        listing = list_pairs(folders, top=location)
        pairs: dict[int, Example] = {}
        for entry in listing.entries:
            if not entry.reference or not (digits := re.search(r"\d+", entry.image.stem)):
                continue
            if (number := int(digits[0])) in pairs:
                raise DataError(
                    f"{pairs[number].files[0]} and {entry.image} are both scene {number} of "
                    f"{self.folder}. Keep one."
                )
            name, origin = f"{self.name}_{number:02}", f"{self.name}/{number:02}"
            pairs[number] = ImagePair(name, origin, (entry.image, entry.reference))
        if not pairs:
            raise not_found("hazy and clear pairs", folders, location / self.folder)

        # A folder that its name does not identify is this set only if it has this set's scenes.
        last = max(scenes[-1] for scenes in self.splits.values())
        if not named and max(pairs) != last:
            raise not_found("hazy and clear pairs", [], location / self.folder)

        splits, notes = dict(self.splits), {}
        train, val = splits["train"], splits["val"]
        if self.val_may_be_absent and pairs.keys().isdisjoint(val):
            splits |= {"train": train[: -len(val)], "val": train[-len(val) :]}
            notes = {
                "train": f" ({_span(splits['val'])} validate in place of the absent {_span(val)})",
                "val": f" (in place of the absent {_span(val)})",
            }

        def select(name: str) -> Split | DataError:
            if absent := [number for number in splits[name] if number not in pairs]:
                return DataError(f"{folders[0]} lacks scene(s) {_numbers(absent)}.")
            description = f"{self.folder} {_span(splits[name])}{notes.get(name, '')}"
            return Split([pairs[number] for number in splits[name]], description)

        return Contents({name: select(name) for name in splits}, listing.unpaired)


def _unnamed(location: Path) -> list[Path]:
    """The location, if it is one dataset's own folder and no name says that it is another's."""
    if is_named(location, _ANY_CHALLENGE):
        return []
    holds_pairs = any(is_named(child, "gt|clear(images)?") for child in subfolders(location))
    return [location] if holds_pairs or any(location.glob("[0-9]*_[Gg][Tt].*")) else []


def _span(numbers: range) -> str:
    return f"{numbers[0]}–{numbers[-1]}"


def _numbers(numbers: Sequence[int]) -> str:
    return ", ".join(map(str, numbers[:8])) + (", …" if numbers[8:] else "")
