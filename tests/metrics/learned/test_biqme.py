import numpy as np
import pytest
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVR

from dehazelab.errors import UserError
from dehazelab.images import read_rgb
from dehazelab.io.formats import read_csv
from dehazelab.metrics import BIQME
from dehazelab.metrics.learned.biqme import features
from dehazelab.metrics.learned.phase_congruency import edge_strength
from dehazelab.metrics.learned.wavelet import cdf97


@pytest.fixture
def predict(tmp_path, photo):
    """A regressor of scikit-learn's, also saved in LIBSVM's format under ``tmp_path``."""
    rng = np.random.default_rng(0)
    samples = features(photo) * rng.uniform(0.5, 1.5, (40, 17))
    scaler = MinMaxScaler((-1, 1)).fit(samples)
    sparse = scaler.transform(samples) * (rng.random(samples.shape) < 0.8)
    svr = SVR(gamma=0.05, epsilon=0.01).fit(sparse, rng.random(40))

    bounds = enumerate(zip(scaler.data_min_, scaler.data_max_, strict=True), start=1)
    ranges = ["x", "-1 1", *(f"{n} {low} {high}" for n, (low, high) in bounds)]
    model = ["svm_type epsilon_svr", "kernel_type rbf", "gamma 0.05", "nr_class 2"]
    model += [f"total_sv {len(svr.support_)}", f"rho {-svr.intercept_[0]}", "SV"]
    for weight, vector in zip(svr.dual_coef_[0], svr.support_vectors_, strict=True):
        model.append(f"{weight} " + "".join(f"{n}:{v} " for n, v in enumerate(vector, 1) if v))
    folder = tmp_path / "metric-models/BIQME"
    folder.mkdir(parents=True)
    for name, lines in {"range": ranges, "model": model}.items():
        (folder / name).write_text("\n".join(lines) + "\n", newline="\r\n")
    return lambda image: svr.predict(scaler.transform([features(image)]))[0]


def test_features_match_the_reference_values(real_data):
    folder = real_data / "metric-references"
    for row in read_csv(folder / "biqme.csv"):
        expected = [float(row[f"f{n}"]) for n in range(1, 18)]
        image = read_rgb(folder / "images" / row["image"])
        assert features(image) == pytest.approx(expected, abs=1e-6)


@pytest.mark.filterwarnings("error")
def test_the_regressor_matches_scikit_learn_in_and_out_of_range(tmp_path, predict, photo):
    for image in (photo, photo // 2 + 60, np.zeros((16, 17, 3), np.uint8)):
        assert BIQME(tmp_path).score(image) == pytest.approx(predict(image))


def test_a_model_cut_short_is_refused(tmp_path, predict):
    model = tmp_path / "metric-models/BIQME/model"
    model.write_text("\n".join(model.read_text().splitlines()[:-3]))
    with pytest.raises(UserError, match="not a readable model"):
        BIQME(tmp_path)


def test_a_missing_model_says_what_to_put_where(tmp_path):
    with pytest.raises(UserError, match=r"Put model and range from .*metric-models.BIQME"):
        BIQME(tmp_path)


def test_the_wavelet_has_four_vanishing_moments(thin_strips):
    cubic = np.add.outer(np.linspace(-5, 5, 32) ** 3, np.linspace(-5, 5, 41) ** 3)
    coefficients = cdf97(cubic, levels=1)
    assert coefficients[18:-2] == pytest.approx(0, abs=1e-6)
    assert coefficients[:, 23:-2] == pytest.approx(0, abs=1e-6)


def test_the_wavelet_doubles_a_constant_at_each_level():
    expected = np.zeros((17, 24))
    expected[:5, :6] = 4
    assert cdf97(np.ones((17, 24)), levels=2) == pytest.approx(expected, abs=1e-6)


def test_phase_congruency_finds_a_line_whatever_its_contrast():
    line = np.zeros((33, 64))
    line[:, 20] = 1
    assert (edge_strength(line * 200).argmax(axis=1) == 20).all()
    assert edge_strength(line * 20) == pytest.approx(edge_strength(line * 200), abs=1e-3)
