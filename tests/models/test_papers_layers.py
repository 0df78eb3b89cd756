"""Where a model is written in a faster form than its paper's, the two forms agree."""

import pytest
import torch
from networks import lively
from torch.nn import functional as F

from dehazelab.benchmark.as_published import UnfoldedTGLNet
from dehazelab.models.fastnet import Refiner


@pytest.mark.parametrize("resample", [True, False])
def test_the_folded_upsampler_is_bilinear_enlargement_then_a_filter(resample):
    network, hazy = lively("tglnet", resample=resample), torch.rand(2, 3, 31, 44)
    torch.nn.init.normal_(network.upsample.kernel)
    expected = UnfoldedTGLNet(network)(hazy).transmission
    torch.testing.assert_close(network(hazy).transmission, expected)


def test_the_refiners_pyramid_is_four_poolings_of_the_full_map():
    refiner, x = Refiner(6), torch.randn(2, 6, 64, 96)
    features = F.leaky_relu(refiner.conv2(F.leaky_relu(refiner.conv1(x), 0.2)), 0.2)
    maps = [
        F.interpolate(F.leaky_relu(conv(F.avg_pool2d(features, window)), 0.2), scale_factor=window)
        for window, conv in zip((4, 8, 16, 32), refiner.levels, strict=True)
    ]
    expected = torch.tanh(refiner.colours(torch.cat([*maps, features], 1)))
    torch.testing.assert_close(refiner(x), expected)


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
