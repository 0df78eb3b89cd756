"""``dehazelab export``: an ONNX file, written only if it agrees with the torch module."""

import math
from pathlib import Path

import numpy as np
import torch

from dehazelab.errors import UserError, choose
from dehazelab.images import find_images, read_rgb
from dehazelab.images.folders import evenly_spaced
from dehazelab.images.tensors import to_batch
from dehazelab.inference.engines.eager import ImageOnly
from dehazelab.inference.sources import load_weights
from dehazelab.io.atomic import atomic_path, refuse_overwrite
from dehazelab.io.console import out
from dehazelab.network import count_parameters

LEAST_AGREEMENT = {"fp32": 60.0, "fp16": 40.0, "int8": 25.0}
"""PSNR against the torch module, in dB, below which the export is taken for broken."""
_SIZES = ((97, 131), (256, 1001), (9, 14))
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


def export(model: str, output: Path, precision: str, images: Path | None, overwrite: bool) -> None:
    least = choose(LEAST_AGREEMENT, precision, "precision")
    if output.suffix.lower() != ".onnx":
        raise UserError(f"The output must be an .onnx file, not {output}.")
    refuse_overwrite(output, overwrite)
    network = load_weights(model).network
    if not count_parameters(network):
        raise UserError(f"'{model}' is a prior, and only networks are exported.")
    if precision == "int8" and images is None:
        raise UserError("int8 is calibrated on your own hazy images. Add --images FOLDER.")
    batches = [
        to_batch(rgb).numpy() for rgb in (_own_images(images) if images else _built_in_images())
    ]
    from dehazelab.inference import onnx_graph  # an extra

    graph = onnx_graph.to_onnx(network)
    if precision == "fp16":
        graph = onnx_graph.to_fp16(graph)
    elif precision == "int8":
        # Half of the images calibrate, so that the check is on others.
        graph, batches = onnx_graph.to_int8(graph, batches[::2]), batches[1::2] or batches
    contents = graph.SerializeToString()
    session, errors = onnx_graph.open_session(contents), []
    for batch in batches:
        with torch.inference_mode():
            expected = ImageOnly(network)(torch.from_numpy(batch)).numpy()
        errors.append(np.mean((session.run(None, {onnx_graph.INPUT: batch})[0] - expected) ** 2))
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
        f"Wrote {output}. On {len(batches)} images it agrees with the torch module to "
        f"{agreement:.1f} dB, which would cost a {_TYPICAL_PSNR:.0f} dB result {loss:.3f} dB."
    )
