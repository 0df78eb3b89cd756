"""Pair images with their references by the scene in their names.

A name is read as a run of words and numbers, less the words that only say what the file is
("hazy", "GT", "dehazed"). An image belongs to the reference whose run it contains. Where two
references fit equally well the image stays unpaired.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path
from typing import TypeVar

K = TypeVar("K", bound=Hashable)
Words = tuple[str, ...]

HAZY_WORDS = frozenset({"hazy", "haze", "hazed", "foggy", "fog", "input", "inputs"})
CLEAR_WORDS = frozenset(
    {"gt", "gts", "groundtruth", "clear", "clean", "nohaze", "target", "targets"}
    | {"ref", "reference", "references", "label", "labels"}
)
_NO_HAZE = re.compile(r"(?<![a-z])((no|without)[\W_]*(haze|fog)|(haze|fog)[\W_]*free)(?![a-z])")
_ROLE_WORDS = HAZY_WORDS | CLEAR_WORDS | {"dehazed", "out", "output", "pred", "result"}
# I-HAZE and O-HAZE number their scenes alike, so these words are never mere decoration.
_PLACES = frozenset({"indoor", "outdoor"})


@dataclass(frozen=True)
class Pairing:
    pairs: list[tuple[Path, Path]]  # (image, reference); many images may share a reference
    unpaired_images: list[Path]
    unpaired_references: list[Path]


def pair(images: Sequence[Path], references: Sequence[Path]) -> Pairing:
    """Find each image's reference, in time linear in the number of files.

    Where both sides have the same subfolders, an image is looked up in its own subfolder only.
    """
    by_folder = group(zip(_subfolders(references), references, strict=True))
    scopes = group(
        (_deepest(folder, by_folder), image)
        for folder, image in zip(_subfolders(images), images, strict=True)
    )
    found: dict[Path, Path] = {}
    for scope, members in scopes.items():
        found |= _match(members, references if scope is None else by_folder[scope])
    used = set(found.values())
    return Pairing(
        pairs=[(image, found[image]) for image in images if image in found],
        unpaired_images=[image for image in images if image not in found],
        unpaired_references=[reference for reference in references if reference not in used],
    )


def words(name: str) -> Words:
    """Split a name into lower-case words and numbers: "IMG_007GT" is ("img", "7", "gt")."""
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFC", name)).casefold()
    name = re.sub(r"ground[\W_]+truth", "groundtruth", name)
    name = _NO_HAZE.sub("nohaze", name)
    found = re.findall(r"\d+\.\d+|\d+|[^\W\d_]+", name)
    return tuple(str(int(word)) if word.isdecimal() else word for word in found)


def group[K: Hashable](keyed: Iterable[tuple[K, Path]]) -> dict[K, list[Path]]:
    groups = defaultdict(list)
    for key, path in keyed:
        groups[key].append(path)
    return dict(groups)


def _scene(name: str) -> Words:
    return tuple(word for word in words(name) if word not in _ROLE_WORDS)


def _is_number(word: str) -> bool:
    return word[0].isdecimal()


def _shared_start(runs: Iterable[Words]) -> Words:
    columns = takewhile(lambda column: len(set(column)) == 1, zip(*runs, strict=False))
    return tuple(column[0] for column in columns)


def _subfolders(files: Sequence[Path]) -> list[Words]:
    """For each file, the words of its folders below the one that holds them all."""
    parents = [file.parent for file in files]
    parts = {parent: parent.absolute().parts for parent in set(parents)}
    shared = len(_shared_start(parts.values()))
    scenes = {parent: _scene(" ".join(names[shared:])) for parent, names in parts.items()}
    return [scenes[parent] for parent in parents]


def _deepest(folder: Words, folders: dict[Words, list[Path]]) -> Words | None:
    return next((folder[:n] for n in range(len(folder), -1, -1) if folder[:n] in folders), None)


def _match(images: Sequence[Path], references: Sequence[Path]) -> dict[Path, Path]:
    """Pair equal names first, then the rest by their words."""
    by_name = group((name, path) for path in references for name in (path.name, path.stem))
    found = {}
    for image in images:
        if len(same := by_name.get(image.name) or by_name.get(image.stem, [])) == 1:
            found[image] = same[0]
    if len(found) == len(images):
        return found

    scenes = {image: _scene(image.stem) for image in images}
    known = {reference: _scene(reference.stem) for reference in references}
    readings = [_match_words(reading, known) for reading in _readings(scenes, known)]
    return max(readings, key=lambda reading: len(set(reading.values()))) | found


def _readings(scenes: dict[Path, Words], known: dict[Path, Words]) -> list[dict[Path, Words]]:
    """The names as they are, and without a tool's prefix that holds a number, as "epoch10" does."""
    prefix = _shared_start(scenes.values())
    if (
        not any(map(_is_number, prefix))
        or _is_number(prefix[0])
        or any(prefix[0] in scene for scene in known.values())
    ):
        return [scenes]
    return [scenes, {image: scene[len(prefix) :] for image, scene in scenes.items()}]


def _match_words(scenes: dict[Path, Words], known: dict[Path, Words]) -> dict[Path, Path]:
    """Look names up whole, then without the words that each side repeats in its names."""
    whole = _finder(known, skip_words=True)
    fits = {image: whole(scene) for image, scene in scenes.items()}
    found = {image: matches[0] for image, matches in fits.items() if len(matches) == 1}

    theirs = _repeated(known, at_least=len(known))
    ours = _repeated(scenes, at_least=len(scenes) // 2 + 1)  # a stray file must not hide them
    bare = _finder({path: _less(scene, theirs) for path, scene in known.items()}, skip_words=False)
    taken = set(found.values())
    for image, scene in scenes.items():
        if fits[image] or len(matches := bare(_less(scene, ours))) != 1:
            continue
        (match,) = matches
        if match not in taken and len(_PLACES.intersection(scene + known[match])) < 2:
            found[image] = match
    return found


def _repeated(scenes: dict[Path, Words], at_least: int) -> set[str]:
    counts = Counter(word for scene in scenes.values() for word in set(scene))
    return {word for word, count in counts.items() if count >= at_least and not _is_number(word)}


def _less(scene: Words, decoration: set[str]) -> Words:
    return tuple(word for word in scene if word not in decoration) or scene


def _finder(known: dict[Path, Words], skip_words: bool) -> Callable[[Words], list[Path]]:
    """A look-up of the references whose words run, unbroken, through a name."""
    index = group((scene, path) for path, scene in known.items())
    # Beside "IMG_1", a reference called "IMG" is not the scene of "IMG_2".
    numbered = {scene[:n] for scene in index for n, word in enumerate(scene) if _is_number(word)}

    def find(scene: Words) -> list[Path]:
        # A number is never skipped: "7_2_0.9" is a variant of scene 7, and never scene 2.
        first_number = next((n for n, word in enumerate(scene) if _is_number(word)), len(scene))
        matches, covered = [] if scene else index.get((), [])[:2], 0
        for start in range(first_number + 1 if skip_words else 1):
            for end in range(len(scene), max(start, covered), -1):
                run = scene[start:end]
                if run in index and not (run in numbered and any(map(_is_number, scene[end:][:1]))):
                    matches += index[run][:2]
                    covered = end
                    break
        return matches

    return find
