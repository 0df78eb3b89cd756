"""``dehazelab export``: an ONNX file, written only if it agrees with the torch module."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import torch

from dehazelab.errors import UserError, choose
from dehazelab.images import find_images, read_rgb
from dehazelab.images.folders import evenly_spaced
from dehazelab.images.tensors import to_batch
from dehazelab.inference.pipeline import require_finite
from dehazelab.inference.sources import load_weights
from dehazelab.io.atomic import atomic_path, refuse_overwrite
from dehazelab.io.console import out
from dehazelab.models.custom import ModelClass
from dehazelab.network import count_parameters

LEAST_AGREEMENT = {"fp32": 60.0, "fp16": 40.0, "int8": 25.0}
"""PSNR against the torch module, in dB, below which the export is taken for broken."""
_SIZES = ((97, 131), (256, 1001), (64, 64))
"""None of them is the size that was traced."""
_MOST_IMAGES, _LARGEST_SIDE = 32, 768
_TYPICAL_PSNR = 25.0


def _built_in_images() -> list[np.ndarray]:
    from skimage import data, transform

    hazy = 0.6 * data.coffee() / 255 + 0.35
    return [transform.resize(hazy, size).astype(np.float32) for size in _SIZES]


def _own_images(folder: Path) -> list[np.ndarray]:
    """The middles of evenly spaced images, at their own scale."""
    middles = []
    for file in evenly_spaced(find_images(folder), _MOST_IMAGES):
        rgb = read_rgb(file)
        top, left = (max(side - _LARGEST_SIDE, 0) // 2 for side in rgb.shape[:2])
        middles.append(rgb[top : top + _LARGEST_SIDE, left : left + _LARGEST_SIDE].copy())
    return middles


@contextmanager
def _explaining_failure(model: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a user's own network can fail to trace, or to run, in any way
        cause = str(error.__cause__ or error).strip().partition("\n")[0][:200]
        raise UserError(
            f"{model} does not export to ONNX with a free height and width: {cause}\n"
            "Rewrite that step without Python branches on sizes or values, in ONNX's operators."
        ) from error


def export(
    model: str,
    output: Path,
    precision: str,
    images: Path | None,
    overwrite: bool,
    model_class: ModelClass | None = None,
) -> None:
    least = choose(LEAST_AGREEMENT, precision, "precision")
    if output.suffix.lower() != ".onnx":
        raise UserError(f"The output must be an .onnx file, not {output}.")
    refuse_overwrite(output, overwrite)
    network = load_weights(model, model_class).network
    if not count_parameters(network):
        raise UserError(f"'{model}' is a prior, and only networks are exported.")
    if precision == "int8" and images is None:
        raise UserError("int8 is calibrated on your own hazy images. Add --images FOLDER.")
    batches = [
        to_batch(rgb).numpy() for rgb in (_own_images(images) if images else _built_in_images())
    ]
    from dehazelab.inference import onnx_graph  # an extra

    with torch.inference_mode():
        references = [network(torch.from_numpy(batch)).image.numpy() for batch in batches]
    require_finite(model, *references)
    checks = list(zip(batches, references, strict=True))
    with _explaining_failure(model):
        graph = onnx_graph.to_onnx(network)
    if precision == "fp16":
        graph = onnx_graph.to_fp16(graph)
    elif precision == "int8":
        # Half of the images calibrate, so that the check is on others.
        graph, checks = onnx_graph.to_int8(graph, batches[::2]), checks[1::2] or checks
    contents = graph.SerializeToString()
    with _explaining_failure(model):
        session = onnx_graph.open_session(contents)
        errors = [
            np.mean((session.run(None, {onnx_graph.INPUT: batch})[0] - expected.clip(0, 1)) ** 2)
            for batch, expected in checks
        ]
    error = max(float(np.mean(errors)), 1e-15)
    agreement = -10 * math.log10(error)
    if not agreement >= least:
        raise UserError(
            f"In {precision}, the graph agrees with the torch module to only {agreement:.1f} dB, "
            "so nothing was written."
        )
    with atomic_path(output) as partial:
        partial.write_bytes(contents)
    # An error that is independent of the model's own adds to it.
    loss = 10 * math.log10(1 + error * 10 ** (_TYPICAL_PSNR / 10))
    out.print(
        f"Wrote {output}. On {len(checks)} images it agrees with the torch module to "
        f"{agreement:.1f} dB, which would cost a {_TYPICAL_PSNR:.0f} dB result {loss:.3f} dB."
    )
