"""Prediction from LIBSVM's text files, for a regressor with a Gaussian kernel."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np

from dehazelab.metrics.learned.model_files import reading


@dataclass(frozen=True)
class Regressor:
    low: np.ndarray
    high: np.ndarray
    weights: np.ndarray
    vectors: np.ndarray
    gamma: float
    rho: float

    @classmethod
    def read(cls, model: Path, ranges: Path, features: int) -> Self:
        """From the files that ``svm-train`` and ``svm-scale -s`` write."""
        with reading(ranges):
            low, high = np.loadtxt(ranges, skiprows=2).reshape(features, 3).T[1:]
        with reading(model):
            head, body = model.read_text(encoding="ascii").split("\nSV\n")
            header = dict(line.split(maxsplit=1) for line in head.splitlines())
            lines = [line.split() for line in body.strip().splitlines()]
            if header["kernel_type"] != "rbf" or len(lines) != int(header["total_sv"]):
                raise ValueError("another kernel, or a file cut short")
            vectors = np.zeros((len(lines), features))
            for vector, (_, *entries) in zip(vectors, lines, strict=True):
                for index, value in (entry.split(":") for entry in entries):
                    vector[int(index) - 1] = float(value)
            weights = np.array([float(line[0]) for line in lines])
            return cls(low, high, weights, vectors, float(header["gamma"]), float(header["rho"]))

    def __call__(self, features: np.ndarray) -> float:
        scaled = 2 * (features - self.low) / (self.high - self.low) - 1
        distances = np.square(self.vectors - scaled).sum(axis=1)
        return self.weights @ np.exp(-self.gamma * distances) - self.rho
