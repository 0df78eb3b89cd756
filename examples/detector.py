"""Does dehazing help a detector? Counts what DETR finds on clear, hazed and dehazed streets.

    pip install transformers timm
    python examples/detector.py FOLDER_OF_CLEAR_STREET_PHOTOGRAPHS

What it finds on a clear photograph stands for the truth, so no labels are needed.
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

import dehazelab
from dehazelab.haze import add_haze, transmission_through
from dehazelab.images import find_images, read_rgb
from dehazelab.images.folders import evenly_spaced
from dehazelab.images.tensors import to_array, to_batch
from dehazelab.io.console import exit_on_user_error, print_table, progress

DETECTOR, LEAST_SCORE, LEAST_OVERLAP = "facebook/detr-resnet-50", 0.7, 0.5
FOGS = {"light": 1.0, "dense": 2.0, "very dense": 3.0}
"""The optical depth at the horizon."""


class Detection(NamedTuple):
    label: int
    box: np.ndarray
    """Left, top, right and bottom."""


def load_detector() -> Callable[[np.ndarray], list[Detection]]:
    from transformers import AutoImageProcessor, AutoModelForObjectDetection, logging

    logging.set_verbosity_error()  # it lists the batch counters that inference does not use
    size = {"shortest_edge": 480, "longest_edge": 800}
    processor = AutoImageProcessor.from_pretrained(DETECTOR, size=size)
    model = AutoModelForObjectDetection.from_pretrained(DETECTOR).eval()

    @torch.inference_mode()
    def detect(rgb: np.ndarray) -> list[Detection]:
        outputs = model(**processor(rgb, return_tensors="pt"))
        (found,) = processor.post_process_object_detection(outputs, LEAST_SCORE, [rgb.shape[:2]])
        return list(map(Detection, found["labels"].tolist(), found["boxes"].numpy(), strict=True))

    return detect


def fog(rgb: np.ndarray, optical_depth: float) -> np.ndarray:
    """Fog over a flat road whose horizon is halfway up, as a camera with a little noise sees it."""
    below_horizon = torch.linspace(-1, 1, len(rgb)).clamp(min=0)[:, None]
    transmission = transmission_through(1 / (1 + 3 * below_horizon), optical_depth)
    hazy = add_haze(to_batch(rgb)[0], transmission, torch.tensor(0.8))
    return to_array(hazy + torch.randn_like(hazy) / 255)


def overlap(first: np.ndarray, second: np.ndarray) -> float:
    """Intersection over union."""
    sides = np.minimum(first[2:], second[2:]) - np.maximum(first[:2], second[:2])
    both = sides.clip(0).prod()
    return both / (sum((box[2:] - box[:2]).prod() for box in (first, second)) - both)


def count_matches(found: list[Detection], truth: list[Detection]) -> int:
    """How many of ``truth`` are found, each by a detection of its own."""
    unused = list(found)
    for label, box in truth:
        scores = [overlap(box, each.box) * (each.label == label) for each in unused]
        if max(scores, default=0) >= LEAST_OVERLAP:
            del unused[int(np.argmax(scores))]
    return len(found) - len(unused)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("photos", type=Path, help="A folder of clear street photographs.")
    parser.add_argument("--count", type=int, default=12, help="How many of them to use.")
    parser.add_argument("--models", nargs="+", default=["gainnet", "dcp"])
    arguments = parser.parse_args()
    files = evenly_spaced(find_images(arguments.photos), arguments.count)
    dehazers = {name: dehazelab.load(name) for name in arguments.models}
    detect = load_detector()
    torch.manual_seed(0)

    totals: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for file in progress(files, "Detecting"):
        truth = detect(clear := read_rgb(file))
        results = {("none", "none"): truth}
        for density, optical_depth in FOGS.items():
            results[density, "none"] = detect(hazy := fog(clear, optical_depth))
            results |= {(density, name): detect(each(hazy)) for name, each in dehazers.items()}
        for key, found in results.items():
            matches = count_matches(found, truth)
            totals[key].update(matches=matches, others=len(found) - matches)
    rows = ([*key, str(total["matches"]), str(total["others"])] for key, total in totals.items())
    header = ["fog", "dehazing", "found as on the clear photograph", "other detections"]
    print_table(header, rows, f"{DETECTOR} on {len(files)} photographs")


if __name__ == "__main__":
    with exit_on_user_error():
        main()
