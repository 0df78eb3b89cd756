"""Score image files, whichever tool made them."""

import re
import sys
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path

from dehazelab.datasets.example import ImagePair
from dehazelab.datasets.pairing import CLEAR_WORDS, HAZY_WORDS, Pairing, pair, words
from dehazelab.errors import UserError
from dehazelab.evaluation.scoring import (
    PROTOCOL,
    WITH_REFERENCE,
    WITHOUT_REFERENCE,
    Scorer,
    format_score,
    mean_scores,
)
from dehazelab.images import find_images, read_rgb
from dehazelab.io import console
from dehazelab.io.formats import to_json

_WORKERS = 2  # one decodes while the other scores, and each holds one pair in memory
_SOTS_INDOOR = re.compile(r"(?<!\d)14[0-4]\d(?!\d)")
"""The numbers of the references that may have a white border which their hazy images lost."""

Job = tuple[Path, Path | None]  # an image and its reference
Result = tuple[str, dict[str, float]]  # the image's size and its scores


def score_folder(
    images: Path, reference: Path | None, metrics: list[str] | None, as_json: bool
) -> int:
    """Print the scores of a file or a folder's images. Returns how many files were left out."""
    jobs, problems = _plan(images, reference)
    scorer = _scorer(metrics, reference)
    for problem in problems:
        console.warn(problem)

    rows: dict[str, dict[str, float]] = {}
    sizes: Counter[str] = Counter()
    for image, result in console.progress(_run(scorer, jobs), "Scoring", len(jobs)):
        try:
            size, rows[_name(image, images)] = result.result()
            sizes[size] += 1
        except (UserError, OSError) as error:
            problems.append(str(error))
            console.warn(problems[-1])

    mean = mean_scores(rows.values())
    if as_json:
        record = {"protocol": PROTOCOL, "sizes": sizes, "problems": problems}
        sys.stdout.write(to_json({"images": rows, "mean": mean} | record))
    elif rows:
        _print_table(rows, mean, len(problems))
    if problems:
        console.warn(f"The mean is partial: {len(rows)} scored, {len(problems)} left out.")
    return len(problems)


def _scorer(names: list[str] | None, reference: Path | None) -> Scorer:
    if reference:
        return Scorer(names or WITH_REFERENCE)
    scorer = Scorer(names or WITHOUT_REFERENCE)
    if needy := [name for name, metric in scorer.metrics.items() if metric.needs_reference]:
        raise UserError(f"Pass the clear images with --reference to score {', '.join(needy)}.")
    return scorer


def _plan(images: Path, reference: Path | None) -> tuple[list[Job], list[str]]:
    """What can be scored, and a sentence for each file that cannot."""
    if reference is None:
        return [(image, None) for image in find_images(images)], []
    if images.is_file() and reference.is_file():
        return [(images, reference)], []
    pairing = _pair(images, reference)
    problems = [f"{image} matches no one reference." for image in pairing.unpaired_images]
    if images.is_dir():
        problems += [f"The reference {path} has no image." for path in pairing.unpaired_references]
    return list(pairing.pairs), problems


def _pair(images: Path, reference: Path) -> Pairing:
    """Where one folder holds the other, or both are one, no file serves as its own reference."""
    files, references = find_images(images), _without_hazy(find_images(reference), reference)
    if images.resolve().parent.is_relative_to(reference.resolve()):
        references = _without(references, files)
    elif reference.resolve().is_relative_to(images.resolve()):
        files = _without(files, references)
    if reference.is_dir() and any(file.samefile(files[0]) for file in references):
        console.warn(f"No names in {images} tell results from references, so each is its own.")
    return pair(files, references)


def _without(files: list[Path], others: list[Path]) -> list[Path]:
    unwanted = {path.resolve() for path in others}
    return [path for path in files if path.resolve() not in unwanted] or files


def _without_hazy(files: list[Path], folder: Path) -> list[Path]:
    """Drop the hazy inputs that a dataset keeps beside its references: outputs bear their names."""
    hazy: list[Path] = []
    rest: list[Path] = []
    any_marked_clear = False
    for path in files:
        name = words(_name(path, folder))
        clear = not CLEAR_WORDS.isdisjoint(name)
        any_marked_clear |= clear
        (rest if clear or HAZY_WORDS.isdisjoint(name) else hazy).append(path)
    # A lone "foggy_street.png" is a scene's name; beside "street.png" it is that scene's input.
    return rest if any_marked_clear else rest + pair(hazy, rest).unpaired_images


def _name(file: Path, given: Path) -> str:
    return file.name if file == given else file.relative_to(given).as_posix()


def _run(scorer: Scorer, jobs: Iterable[Job]) -> Iterator[tuple[Path, Future[Result]]]:
    """Results in order, with only a few jobs queued, so that an interrupt ends the run at once."""
    with ThreadPoolExecutor(_WORKERS) as pool:
        queued: deque[tuple[Path, Future[Result]]] = deque()
        for image, reference in jobs:
            queued.append((image, pool.submit(_score, scorer, image, reference)))
            if len(queued) > _WORKERS:
                yield queued.popleft()
        yield from queued


def _score(scorer: Scorer, file: Path, reference_file: Path | None) -> Result:
    if reference_file:
        bordered = bool(_SOTS_INDOOR.search(reference_file.stem))
        frames = ImagePair(file.stem, "", (file, reference_file), bordered=bordered).read()
        image, reference = frames.hazy, frames.clear
        assert image is not None
    else:
        image, reference = read_rgb(file), None
    return "{1}x{0}".format(*image.shape), scorer(image, reference)


def _print_table(
    rows: Mapping[str, Mapping[str, float]], mean: Mapping[str, float], left_out: int
) -> None:
    label = f"mean of {len(rows)}" + (f" ({left_out} left out)" if left_out else "")
    lines = (
        [name, *map(format_score, row.values())] for name, row in [*rows.items(), (label, mean)]
    )
    console.print_table(["image", *mean], lines)
    console.out.print(f"Protocol {PROTOCOL}")
