"""A folder of another tool's results, under the names that its script gave them."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import cv2
import numpy as np

from dehazelab.datamodules.cases import Case, cases
from dehazelab.datamodules.synthesis import Haze
from dehazelab.datasets.catalog import TestSet
from dehazelab.datasets.pairing import group, pair, words
from dehazelab.errors import UserError, require
from dehazelab.evaluation.methods import Method, Output
from dehazelab.images import find_images, read_rgb
from dehazelab.io.console import err

# What scripts call the files that they save beside a result. "Clear" and "clean" are not here,
# since some give those names to the result itself.
_COMPANION_WORDS = frozenset(
    {"gt", "groundtruth", "target", "label", "ref", "reference"}
    | {"hazy", "haze", "foggy", "input", "inputs", "lq", "real"}
    | {"trans", "transmission", "depth"}
)


class ResultFiles(Method):
    """Finds the result for every test image, at any depth in ``folder``. Other files are ignored.

    Raises:
        UserError: If a test image has none. A mean over the rest would not be the set's score.
    """

    model = "results"

    def __init__(self, folder: Path, test_sets: Sequence[TestSet], haze: Haze) -> None:
        self.folder, self.label = folder, folder.resolve().name
        files = find_images(folder)
        scenes = {test_set.name: _scenes(test_set, haze) for test_set in test_sets}
        self.candidates = {s.name: self._find(files, s, list(scenes[s.name])) for s in test_sets}
        self._refuse_shared(scenes)

    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for found in self.candidates.values():
            for file in (file for files in found.values() for file in files):
                with file.open("rb") as stream:
                    digest.update(hashlib.file_digest(stream, "sha256").digest())
        return digest.hexdigest()[:16]

    def dehaze(self, test_set: str, case: Case) -> Output:
        found = self.candidates[test_set]
        images = {file: read_rgb(file) for file in found[case.name]}
        if len(images) > 1:
            own = {file: x for file, x in images.items() if not _is_copy(x, case)}
            require(
                len(own) == 1,
                f"Several files fit {case.name}: {_some([self._below(x) for x in own or images])}."
                "\nGive results= a folder that holds one result for each image.",
            )
            images = own
        ((file, image),) = images.items()
        require(
            image.shape == case.hazy.shape,
            f"{file} is {image.shape[1]}×{image.shape[0]}, but the test image is "
            f"{case.hazy.shape[1]}×{case.hazy.shape[0]}. Scores at other sizes do not compare.\n"
            "Run the method on these test images, without cropping or resizing its output.",
        )
        if case.name == next(iter(found)):
            err.print(f"{test_set}: the result for {case.name} is {file}, and so on.")
        return Output(image)

    def _below(self, file: Path) -> str:
        return file.relative_to(self.folder).as_posix() if file != self.folder else file.name

    def _find(
        self, files: list[Path], test_set: TestSet, names: list[str]
    ) -> dict[str, list[Path]]:
        files = self._in_own_folder(files, test_set.name) or files
        usual, *others = _namings(test_set, names)
        found = _fitting(files, usual)
        for stems in others:
            if len(found) < len(names):
                taken = {file for fitting in found.values() for file in fitting}
                free = [file for file in files if file not in taken]
                found = _fitting(free, stems, same_numbers=True) | found
        if missing := [Path(usual[name]).name for name in names if name not in found]:
            advice = f"Name each result after its hazy image, as in {missing[0]}.png"
            if test_set.examples[0].synthetic:
                advice += ". The haze is made here: save_images=true writes it to a run's inputs/"
            raise UserError(
                f"{self.folder} has no result for {len(missing)} of the {len(names)} images of "
                f"{test_set.name}: {_some(missing)}. It holds "
                f"{_some([self._below(file) for file in files])}.\n{advice}."
            )
        return {name: self._without_companions(found[name], usual[name]) for name in names}

    def _in_own_folder(self, files: list[Path], test_set: str) -> list[Path]:
        """Sets number their images alike, so a subfolder with the set's name decides."""
        name = _letters(test_set.partition(":")[0])
        return [f for f in files if name in map(_letters, self._below(f).split("/")[:-1])]

    def _without_companions(self, files: list[Path], stem: str) -> list[Path]:
        own = Counter(words(stem))
        added = {file: Counter(words(self._below(file))) - own for file in files}
        return [file for file in files if _COMPANION_WORDS.isdisjoint(added[file])] or files

    def _refuse_shared(self, scenes: Mapping[str, Mapping[str, str]]) -> None:
        owners: dict[Path, tuple[str, str]] = {}
        for test_set, found in self.candidates.items():
            for name, file in ((key, x) for key, files in found.items() for x in files):
                other, scene = owners.setdefault(file, (test_set, scenes[test_set][name]))
                require(
                    scene == scenes[test_set][name],
                    f"{file} fits an image of both {other} and {test_set}.\n"
                    "Put each set's results in a subfolder of its name, or score one set.",
                )


def _scenes(test_set: TestSet, haze: Haze) -> dict[str, str]:
    """The scene of each image, by name. A synthetic image is named only as it is made."""
    if any(example.synthetic for example in test_set.examples):
        return {case.name: case.origin for case in cases(test_set, haze)}
    return {example.name: example.origin for example in test_set.examples}


def _fitting(
    files: list[Path], stems: Mapping[str, str], same_numbers: bool = False
) -> dict[str, list[Path]]:
    """For each image's name, the files that are named after its stem."""
    names = {Path(f"{stem}.png"): name for name, stem in stems.items()}
    if not (files and names):
        return {}
    first = pair(files, list(names))
    # Pairing prefers "41_outdoor_hazy" to "41_dehazed", but the former may be a copy of the input.
    rest = pair(first.unpaired_images, list(names)).pairs if first.unpaired_images else []
    return group(
        (names[stem], file)
        for file, stem in first.pairs + rest
        if not same_numbers or _numbers(file.stem) <= _numbers(stem.stem)
    )


def _namings(test_set: TestSet, names: list[str]) -> list[dict[str, str]]:
    """The stem that a script may give each image, the most usual way first.

    That is the hazy file's. A script may also have been run on what ``save_images`` wrote, cut
    ``0001_0.8_0.2`` at its first dot, or used the clear file's name. These count only where they
    tell the images apart, and a file with any further number shows another haze of that scene.
    """
    own = {name: name for name in names}
    real = [example for example in test_set.examples if not example.synthetic]
    hazy = {e.name: Path(e.name).with_name(e.files[0].stem).as_posix() for e in real}
    cut = {name: stem.partition(".")[0] for name, stem in hazy.items()}
    clear = {example.name: example.files[-1].stem for example in real}
    return [own | _distinct(hazy), own, _distinct(cut), _distinct(clear)]


def _distinct(stems: dict[str, str]) -> dict[str, str]:
    uses = Counter(stems.values())
    return {name: stem for name, stem in stems.items() if uses[stem] == 1}


def _is_copy(image: np.ndarray, case: Case) -> bool:
    """Whether it is the input or the reference, give or take a script's rounding."""
    return any(
        known is not None and known.shape == image.shape and cv2.absdiff(known, image).max() <= 1
        for known in (case.hazy, case.clear)
    )


def _numbers(name: str) -> set[str]:
    return {word for word in words(name) if word[0].isdecimal()}


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if names[3:] else "")
