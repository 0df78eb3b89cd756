import math

import numpy as np
import pytest
from scipy.io import savemat
from scipy.stats import gennorm
from skimage import data

from dehazelab.images import read_rgb
from dehazelab.io.formats import read_csv
from dehazelab.metrics import NIQE
from dehazelab.metrics.learned.niqe import _fit, features


@pytest.fixture
def niqe(tmp_path):
    """With a model fitted to one photograph, in the authors' format."""
    patches = features(data.coffee())
    (tmp_path / "metric-models").mkdir()
    model = {"mu_prisparam": patches.mean(axis=0), "cov_prisparam": np.cov(patches.T)}
    savemat(tmp_path / "metric-models/modelparameters.mat", model)
    return NIQE(tmp_path)


def test_scores_match_the_official_code(real_data):
    folder, metric = real_data / "metric-references", NIQE(real_data)
    expected = {row["image"]: float(row["niqe"]) for row in read_csv(folder / "niqe.csv")}
    scores = {name: metric.score(read_rgb(folder / "niqe" / name)) for name in expected}
    assert scores["I04.png"] == pytest.approx(expected["I04.png"], abs=1e-4)
    # The others have flat regions, where the official score depends on rounding noise.
    assert scores == pytest.approx(expected, abs=0.031)


@pytest.mark.parametrize("shape", [0.7, 2])
def test_the_fit_recovers_an_asymmetric_generalised_gaussian(shape):
    random = np.random.default_rng(0)
    sizes = np.abs(gennorm.rvs(shape, size=200_000, random_state=random))
    values = sizes * random.choice([-1, 3], len(sizes), p=[0.25, 0.75])
    assert np.ravel(_fit(values[None])) == pytest.approx([shape, 1, 3], rel=0.05)


def test_noise_moves_an_image_away_from_the_model(niqe):
    noisy = data.coffee() + np.random.default_rng(0).normal(0, 15, data.coffee().shape)
    assert niqe.score(data.coffee()) == pytest.approx(0, abs=1e-6)
    assert niqe.score(noisy.clip(0, 255).astype(np.uint8)) > 3


@pytest.mark.filterwarnings("error")
def test_flat_images_and_single_patches_have_no_score(niqe):
    assert math.isnan(niqe.score(np.full((200, 200, 3), 90, np.uint8)))
    assert math.isnan(niqe.score(data.coffee()[:150, :150]))
