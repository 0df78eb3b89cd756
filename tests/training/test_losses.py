import numpy as np
import pytest
import torch
from kornia.losses import charbonnier_loss
from skimage.metrics import peak_signal_noise_ratio

from dehazelab.network import Prediction
from dehazelab.training import losses
from dehazelab.training.schedule import Term


def images(count, side=8):
    return torch.rand(count, 2, 3, side, side, generator=torch.Generator().manual_seed(0))


def test_an_image_without_ground_truth_learns_from_the_guide_alone():
    image, t = (torch.rand(2, c, 8, 8, requires_grad=True) for c in (3, 1))
    batch = {"hazy": image, "clear": torch.rand(2, 3, 8, 8), "guide": torch.rand(2, 1, 8, 8)}
    loss = losses.StageLoss([Term("mse", "transmission", "guide", 0.2), Term("mse", weight=0.8)])
    loss(Prediction(image, t), batch | {"paired": torch.tensor([True, False])})["loss"].backward()
    assert image.grad[0].any() and not image.grad[1].any()
    torch.testing.assert_close(t.grad, 0.2 * 2 * (t - batch["guide"]) / t.numel())


def test_the_psnr_loss_is_minus_scikit_images_mean_psnr():
    output, target = torch.rand(2, 3, 3, 8, 8, generator=torch.Generator().manual_seed(0))
    output[0].lerp_(target[0], 0.8)
    pairs = zip(target.numpy(), output.numpy(), strict=True)
    scores = [peak_signal_noise_ratio(*pair, data_range=1) for pair in pairs]
    assert -10 * losses.PsnrLoss()(output, target) == pytest.approx(sum(scores) / 3, abs=0.01)


def test_the_chroma_loss_sees_a_cast_and_not_brightness():
    target, blue = torch.rand(1, 3, 9, 9), torch.tensor([0, 0, 0.1]).view(3, 1, 1)
    loss = losses.ChromaLoss()
    assert loss(target + 0.3, target) < 1e-3
    # BT.601 gives blue U = 0.436 and V = −0.100.
    assert loss(target + 0.3 + blue, target) == pytest.approx(0.1 * 0.536 / 2, abs=1e-3)


def test_the_charbonnier_loss_is_kornias_at_the_papers_scale():
    output, target = images(2)
    scaled = charbonnier_loss(output * 1e3, target * 1e3, "mean").item()
    assert losses.CharbonnierLoss()(output, target) == pytest.approx(1e-3 * (scaled + 1), rel=1e-5)


def test_the_fft_loss_is_l1_on_numpys_spectra():
    output, target = images(2)
    error = np.fft.fft2(output.numpy()) - np.fft.fft2(target.numpy())
    expected = np.abs([error.real, error.imag]).mean()
    assert losses.FftLoss()(output, target) == pytest.approx(expected, rel=1e-5)


def test_the_contrastive_loss_rises_from_the_clear_image_to_the_hazy_one(monkeypatch):
    monkeypatch.setattr(losses, "load_published", lambda *_: None)  # VGG-16 is 553 MB
    torch.manual_seed(0)
    clear = images(1, 32)[0]
    batch = {"clear": clear, "hazy": clear / 2 + 0.4, "paired": torch.ones(2, dtype=torch.bool)}
    loss = losses.StageLoss([Term("contrastive")])
    values = [loss(Prediction(clear.lerp(batch["hazy"], x)), batch)["loss"] for x in (0, 0.3, 0.7)]
    assert 0 == values[0] < values[1] < values[2]


def test_a_multiscale_term_adds_each_scale_against_a_smaller_target():
    clear = images(1)[0]
    small = clear.unflatten(3, (4, 2)).unflatten(2, (4, 2)).mean((3, 5))
    prediction = Prediction(clear + 0.1, scales=(small + 0.3,))
    batch = {"clear": clear, "hazy": clear, "paired": torch.ones(2, dtype=torch.bool)}
    terms = [Term("l1"), Term("l1", multiscale=True, weight=2)]
    assert losses.StageLoss(terms)(prediction, batch)["loss"] == pytest.approx(0.1 + 2 * 0.4)


def test_a_term_counts_only_the_samples_that_it_picks():
    clear = images(1)[0]
    batch = {"clear": clear, "hazy": clear, "paired": torch.ones(2, dtype=torch.bool)}
    batch["mine"] = torch.tensor([False, True])
    prediction = Prediction(clear + torch.tensor([0.5, 0.2]).view(2, 1, 1, 1))
    loss = losses.StageLoss([Term("l1", where="mine")])
    assert loss(prediction, batch)["loss"] == pytest.approx(0.1)
