"""Where a model is written in a faster form than its paper's, the two forms agree."""

import pytest
import torch
from networks import lively

from dehazelab.benchmark.as_published import UnfoldedTGLNet, graphs


@pytest.mark.parametrize("resample", [True, False])
def test_the_folded_upsampler_is_bilinear_enlargement_then_a_filter(resample):
    network, hazy = lively("tglnet", resample=resample), torch.rand(2, 3, 31, 44)
    torch.nn.init.normal_(network.upsample.kernel)
    expected = UnfoldedTGLNet(network)(hazy).transmission
    torch.testing.assert_close(network(hazy).transmission, expected)


@pytest.mark.parametrize("name", ["fastnet_small", "dualfastnet"])
def test_the_refiner_is_four_poolings_of_the_joined_maps(name):
    both, hazy = graphs(lively(name)), torch.rand(2, 3, 64, 96)
    torch.testing.assert_close(both["exported"](hazy).image, both["plain"](hazy).image)


def test_dehazenets_rows_add_up_to_its_last_convolution():
    both, hazy = graphs(lively("dehazenet")), torch.rand(2, 3, 13, 22)
    torch.testing.assert_close(both["exported"].regress(hazy), both["plain"].regress(hazy))


def test_tglnet_floors_t_for_the_image_and_not_for_the_loss():
    network, hazy = lively("tglnet"), torch.rand(1, 3, 20, 20)
    torch.nn.init.constant_(network.upsample.kernel, -0.01)
    prediction = network(hazy)
    assert (prediction.transmission < 0).all()
    torch.testing.assert_close(prediction.image, (hazy - 1) / 0.05 + 1)


def test_dualfastnet_can_be_darker_than_its_airlight():
    prediction = lively("dualfastnet")(torch.zeros(1, 3, 32, 32))
    t, airlight = prediction.transmission, prediction.airlight
    torch.testing.assert_close(prediction.coarse * t + airlight * (1 - t), torch.zeros_like(t))
    assert (prediction.coarse < airlight).all()
