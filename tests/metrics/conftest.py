import numpy as np
import pytest
from skimage import data

from dehazelab.metrics import pixels


@pytest.fixture(scope="session")
def photo():
    return np.ascontiguousarray(data.astronaut()[:230:2, 100:330:3])  # 115×77


@pytest.fixture
def thin_strips(monkeypatch):
    """Put many seams between strips into a small image."""
    monkeypatch.setattr(pixels, "STRIP_PIXELS", 200)
