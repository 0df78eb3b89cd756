import math

import numpy as np
import pytest
from scipy.io import savemat
from scipy.spatial.distance import mahalanobis

from dehazelab.errors import UserError
from dehazelab.images import read_rgb
from dehazelab.io.formats import read_csv
from dehazelab.metrics import FADE, pixels
from dehazelab.metrics.learned.fade import features


@pytest.fixture
def corpora(tmp_path, photo):
    """A model fitted to one photo and a hazy copy, in the authors' format under ``tmp_path``."""
    (tmp_path / "metric-models").mkdir()
    models = []
    for name, image in {"fogfree": photo, "foggy": photo // 5 + 190}.items():
        mean, covariance = features(image).mean(axis=0), np.cov(features(image).T)
        savemat(
            tmp_path / f"metric-models/natural_{name}_image_features_ps8.mat",
            {f"mu_{name}param": mean, f"cov_{name}param": covariance},
        )
        models.append((mean, covariance))
    return models


def test_scores_match_the_official_code(real_data):
    folder, metric = real_data / "metric-references", FADE(real_data)
    expected = {row["image"]: float(row["fade"]) for row in read_csv(folder / "fade.csv")}
    scores = {name: metric.score(read_rgb(folder / "images" / name)) for name in expected}
    assert scores == pytest.approx(expected, abs=1e-5)


def test_the_score_matches_inverting_a_matrix_for_each_patch(tmp_path, corpora, photo):
    image = photo // 2 + 100
    free, foggy = (
        np.mean([mahalanobis(mean, f, np.linalg.inv((cov + f.var(ddof=1)) / 2)) for f in patches])
        for patches in [features(image)]
        for mean, cov in corpora
    )
    assert FADE(tmp_path).score(image) == pytest.approx(free / (foggy + 1))


def test_strips_leave_no_seam(photo, monkeypatch):
    whole = features(photo)
    monkeypatch.setattr(pixels, "STRIP_PIXELS", 1)
    assert features(photo) == pytest.approx(whole)


def test_flat_patches_are_kept_at_every_grey_level():
    assert {len(features(np.full((16, 16, 3), level, np.uint8))) for level in range(1, 256)} == {4}


@pytest.mark.filterwarnings("error")
def test_black_and_tiny_images_have_no_score(tmp_path, corpora, photo):
    assert math.isnan(FADE(tmp_path).score(np.zeros_like(photo)))
    assert math.isnan(FADE(tmp_path).score(photo[:15]))


def test_a_damaged_model_is_named(tmp_path, corpora):
    (tmp_path / "metric-models/natural_foggy_image_features_ps8.mat").write_text("<html>")
    with pytest.raises(UserError, match=r"natural_foggy.*not a readable model"):
        FADE(tmp_path)
