import pytest
import torch
from networks import MODELS, configured, hazy_photo, lively
from tiny_data import haze, scene

from dehazelab.errors import UserError
from dehazelab.images.tensors import to_batch
from dehazelab.io.config import CONF
from dehazelab.models.registry import create_model
from dehazelab.network import count_parameters

PUBLISHED = {
    "tglnet": 3_671,
    "fastnet_small": 11_554_167,
    "fastnet_big": 28_782_647,
    "dualfastnet": 23_072_725,
    "aodnet": 1_761,
    "dehazenet": 8_305,
    "gunet_t": 844_899,
}


@pytest.mark.parametrize(("name", "count"), PUBLISHED.items())
def test_has_the_papers_parameter_count(name, count):
    assert count_parameters(create_model(name)) == count


def test_gainnet_stays_under_a_million_parameters():
    assert count_parameters(lively("gainnet")) <= 1_000_000


def test_every_model_has_a_config():
    assert {file.stem for file in CONF.glob("model/*.yaml")} == {*MODELS, "custom"}


@pytest.mark.parametrize("name", MODELS)
@torch.no_grad()
def test_takes_any_size_and_fills_the_outputs_it_declares(name):
    network = lively(name)
    for size in [(1, 1), (1, 9), (4, 3), (37, 66)]:
        prediction = network(torch.rand(2, 3, *size))
        assert prediction.image.shape == (2, 3, *size)
        assert prediction.image.isfinite().all()
        assert all(getattr(prediction, output) is not None for output in network.outputs)
    assert set(network.parts) <= dict(network.named_children()).keys()


@pytest.mark.parametrize("name", MODELS)
def test_overfits_one_batch(name):
    torch.manual_seed(0)
    clear, depth = scene(1, 64, 64)
    hazy, target = to_batch(haze(clear, depth, airlight=1)), to_batch(clear)
    network = create_model(name, **configured(name))
    optimizer = torch.optim.Adam(network.parameters(), 2e-3, fused=True)
    output, goal = "image", torch.mean((hazy - target) ** 2) / 8
    if name == "dehazenet":  # it learns t alone, and its airlight is a rule
        output, target = "transmission", torch.tensor(-depth).exp()
        goal = target.var() / 3
    for _ in range(150):
        optimizer.zero_grad()
        loss = torch.mean((getattr(network(hazy), output) - target) ** 2)
        if loss < goal:
            return
        loss.backward()
        optimizer.step()
    pytest.fail(f"the loss stayed at {loss:.4f}, above {goal:.4f}")


@pytest.mark.parametrize("name", MODELS)
def test_no_pixel_beyond_the_declared_context_matters(name):
    network = lively(name)
    if network.context is None:
        pytest.skip("a global network")
    middle = network.context + 40
    image = to_batch(hazy_photo(32, 2 * middle)).requires_grad_()
    network(image).image[..., middle : middle + network.multiple].sum().backward()
    reached = image.grad.abs().sum((0, 1, 2)).nonzero()
    assert middle - network.context <= reached.min() <= reached.max()
    assert reached.max() < middle + network.multiple + network.context


@pytest.mark.parametrize(
    ("name", "arguments", "named"),
    [("tgl", {}, "tgl"), ("tglnet", {"depth": 3}, "depth"), ("tglnet", {"activation": "x"}, "x")],
)
def test_names_an_unknown_model_or_argument(name, arguments, named):
    with pytest.raises(UserError, match=named):
        create_model(name, **arguments)
