"""Read the layout of a dataset's folders: which files are hazy, which clear, and in what split."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from dehazelab.datasets.pairing import CLEAR_WORDS, HAZY_WORDS, group, pair, words
from dehazelab.errors import UserError
from dehazelab.images import list_images

_SPLIT_WORDS = {
    **dict.fromkeys(("train", "training"), "train"),
    **dict.fromkeys(("val", "valid", "validation"), "val"),
    **dict.fromkeys(("test", "testing", "sots"), "test"),
}


class DataError(UserError):
    """Files that are missing or out of place. The catalog adds how to get them."""


class AbsentData(DataError):
    """Nothing of a dataset is there."""


@dataclass(frozen=True)
class Entry:
    """An image, its counterpart if it has one, and the split that its folders name."""

    image: Path
    reference: Path | None
    split: str | None


@dataclass
class Listing:
    entries: list[Entry] = field(default_factory=list)
    unpaired: list[Path] = field(default_factory=list)


def subfolders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_dir() and path.name[0] != ".")


def is_named(folder: Path, pattern: str) -> bool:
    """Match a folder's name whatever its letter case, spaces and punctuation."""
    return re.fullmatch(pattern, re.sub(r"[\W_]", "", folder.name.casefold())) is not None


def locate(root: Path, pattern: str) -> list[Path]:
    """The root's folders of that name, or else the root if it is such a folder or is inside one."""
    children = subfolders(root)
    children += [
        folder
        for child in children
        if is_named(child, "ntire(20)?(18|19|20)?")
        for folder in subfolders(child)
    ]
    if found := [child for child in children if is_named(child, pattern)]:
        return found
    return [root] if is_named(root, pattern) or is_named(root.parent, pattern) else []


def list_pairs(folders: Sequence[Path], top: Path) -> Listing:
    """Pair the images under ``folders``. Only the names of folders below ``top`` have meaning."""
    files = [file for folder in folders for file in list_images(folder, recursive=True)]
    hazy, clear = _by_folder(files, top) or _by_name(files)
    if not clear:
        _refuse_twin_folders(files, top)
        return Listing([Entry(file, None, split_of(file.parent, top)) for file in hazy])
    return pair_within_splits(hazy, clear, top)


def _refuse_twin_folders(files: list[Path], top: Path) -> None:
    """Of two folders side by side with the same file names, one may well hold clear images."""
    by_folder = group((file.parent, file) for file in files)
    folders = {folder: {file.stem.casefold() for file in by_folder[folder]} for folder in by_folder}
    for siblings in group(((f.parent, split_of(f, top)), f) for f in folders).values():
        named = [folder for folder in siblings if role(words(folder.name))]
        # Three or more folders that no name marks are sequences, such as a camera's days.
        for hazy in named or (siblings[:1] if len(siblings) == 2 else []):
            for other in (folder for folder in siblings if folder not in (hazy, *named)):
                if 2 * len(folders[other] & folders[hazy]) > len(folders[other]):
                    raise DataError(
                        f"{other} has the same file names as {hazy.name}. If one holds the clear "
                        "images, rename it to 'clear'; if not, move one away."
                    )


def pair_within_splits(images: list[Path], references: list[Path], top: Path) -> Listing:
    """Splits often number their files alike, so each is paired on its own."""
    ours, theirs = (
        group((split_of(file.parent, top), file) for file in side) for side in (images, references)
    )
    listing = Listing()
    for split in ours | theirs:
        pairing = pair(ours.get(split, []), theirs.get(split, []))
        listing.entries += [Entry(image, reference, split) for image, reference in pairing.pairs]
        listing.unpaired += pairing.unpaired_images + pairing.unpaired_references
    return listing


@cache
def split_of(folder: Path, top: Path) -> str | None:
    """The split named by the innermost folder that names one."""
    for name in reversed(folder.relative_to(top).parts):
        if len(named := {_SPLIT_WORDS[word] for word in words(name) if word in _SPLIT_WORDS}) == 1:
            return named.pop()
    return None


def role(names: Sequence[str]) -> str | None:
    """Whether these words say "hazy" or "clear". They say nothing if they say both."""
    if tuple(names) == words("leftImg8bit"):  # Cityscapes' clear images
        return "clear"
    hazy, clear = not HAZY_WORDS.isdisjoint(names), not CLEAR_WORDS.isdisjoint(names)
    return None if hazy == clear else "hazy" if hazy else "clear"


def _by_folder(files: list[Path], top: Path) -> tuple[list[Path], list[Path]] | None:
    """Hazy and clear files, if some folder is named for clear ones."""
    named = {parent: _named_folder(parent, top) for parent in {file.parent for file in files}}
    roles = {parent: role(words(folder.name)) for parent, folder in named.items() if folder}
    clear = [parent for parent in roles if roles[parent] == "clear"]
    if not clear:
        return None
    # "O-HAZE" holds the clear folder too, so its name does not make a stray picture hazy.
    wrappers = {folder for parent in clear for folder in parent.parents}
    roles = {p: kind for p, kind in roles.items() if kind == "clear" or named[p] not in wrappers}
    return _divide(group((roles.get(file.parent), file) for file in files))


def _named_folder(folder: Path, top: Path) -> Path | None:
    below_top = [folder, *folder.parents][: len(folder.relative_to(top).parts)]
    return next((path for path in below_top if role(words(path.name))), None)


def _by_name(files: list[Path]) -> tuple[list[Path], list[Path]]:
    """Hazy and clear files that share a folder, by the last or first word of their names."""
    names = {file: words(file.stem) for file in files}
    roles = group((role(name[-1:]) or role(name[:1]), file) for file, name in names.items())
    hazy, clear = _divide(roles)
    # Among photographs with no ground truth, "clear_lake.jpg" is one more photograph.
    return (hazy, clear) if clear and pair(hazy, clear).pairs else (files, [])


def _divide(roles: dict[str | None, list[Path]]) -> tuple[list[Path], list[Path]]:
    """Files with no role are strays if others are called hazy, and the hazy ones if none is."""
    return roles.get("hazy") or roles.get(None, []), roles.get("clear", [])


def not_found(what: str, folders: Sequence[Path], expected: Path) -> DataError:
    """The error for a dataset whose folders are useless, or that has none."""
    if folders:
        return DataError(f"Found no {what} in {folders[0]}.")
    return AbsentData(f"{expected} is missing.")


def unique_names(files: Sequence[Path]) -> list[str]:
    """File names, with their folders where that is needed to tell them apart."""
    if len({file.name for file in files}) == len(files):
        return [file.name for file in files]
    shared = os.path.commonpath(files)
    return [file.relative_to(shared).as_posix() for file in files]
