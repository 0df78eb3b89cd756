"""The meta device has shapes and no values, so a trip through the host raises an error there."""

import numpy as np
import pytest
import torch
from networks import MODELS, hazy_photo, lively, saved
from torch._subclasses.fake_tensor import FakeTensorMode

import dehazelab
from dehazelab.errors import UserError
from dehazelab.images.tensors import to_batch
from dehazelab.inference.dehazer import Dehazer
from dehazelab.inference.engines import device, tiles
from dehazelab.inference.engines.device import DevicePipeline, TensorPipeline
from dehazelab.inference.engines.eager import eager_pipeline
from dehazelab.inference.module import DehazerModule
from dehazelab.priors import PRIORS, create_prior

CPU = torch.device("cpu")


def network(name):
    return create_prior(name) if name in PRIORS else lively(name)


def as_if_on_a_gpu(network):
    """The path that a GPU takes, on the CPU, where its values can be checked."""
    return Dehazer(DevicePipeline(TensorPipeline(network, CPU, "it")), "it")


@pytest.mark.parametrize("name", [*MODELS, *PRIORS])
def test_a_batch_stays_on_its_device_as_one_batch(tmp_path, name):
    dehazer = dehazelab.load(name if name in PRIORS else saved(tmp_path, name)[1], engine="torch")
    images, batch_sizes = torch.empty(2, 3, 40, 56, dtype=torch.uint8, device="meta"), set()

    def note(_, inputs):
        batch_sizes.update(len(x) for x in inputs)

    with torch.nn.modules.module.register_module_forward_pre_hook(note):
        results = [dehazer(images, 0.5), *dehazer.stream([images])]
    assert {(x.device.type, x.dtype, x.shape) for x in results} == {
        ("meta", torch.uint8, images.shape)
    }
    assert batch_sizes == {2}


def test_the_default_dehazer_takes_fake_float_tensors_too():
    dehazer = dehazelab.load()
    assert dehazer(torch.empty(4, 9, 9, device="meta")).is_meta
    with FakeTensorMode(allow_non_fake_inputs=True):
        assert dehazer(torch.empty(1, 9, 9, device="meta", dtype=torch.half)).dtype == torch.half


@pytest.mark.parametrize("name", ["gainnet", "tglnet", "aodnet", "fdcp"])
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_a_device_gives_what_the_host_gives(name, channels):
    rgba = np.dstack([hazy_photo(41, 67), np.full((41, 67), 200, np.uint8)])
    arrays = [rgba[..., :channels].copy(), rgba[::-1, :, :channels].copy()]
    host, dehazer = Dehazer(eager_pipeline(network(name)), name), as_if_on_a_gpu(network(name))
    batch = dehazer(torch.tensor(np.stack(arrays)).permute(0, 3, 1, 2), 0.7)
    for array, tensor in zip(arrays, batch, strict=True):
        np.testing.assert_allclose(tensor.permute(1, 2, 0), host(array, 0.7), atol=1)
    deep = arrays[0] * np.uint16(257)
    np.testing.assert_allclose(dehazer(deep), host(deep), atol=2)


def test_transparent_pixels_are_neither_changed_nor_seen_on_a_device():
    images = torch.randint(1, 256, (4, 30, 30), dtype=torch.uint8).repeat(2, 1, 1, 1)
    images[:, 3, :10], images[1, :3, :10] = 0, 255
    clear = as_if_on_a_gpu(create_prior("dcp"))(images)
    assert torch.equal(clear[:, :, :10], images[:, :, :10])
    assert torch.equal(clear[0, :, 10:], clear[1, :, 10:]) and not torch.equal(clear, images)


def test_a_large_batch_is_tiled_on_the_device(monkeypatch):
    images, dehazer = torch.rand(2, 3, 130, 260), as_if_on_a_gpu(lively("aodnet"))
    whole = dehazer(images)
    monkeypatch.setattr(device, "fits_whole", lambda *_: False)
    monkeypatch.setattr(device, "tiles", lambda *arguments: tiles.tiles(*arguments, tile=100))
    torch.testing.assert_close(dehazer(images), whole)


@pytest.mark.parametrize("value", [255.0, -1.0, torch.nan, 1])
def test_values_of_unknown_scale_are_refused_on_a_device(value):
    with pytest.raises(UserError, match=r"\[0, 1\]"):
        as_if_on_a_gpu(create_prior("constant"))(torch.full((3, 9, 9), value))


@pytest.mark.parametrize("name", ["gainnet", "tglnet", "dehazenet", "gunet_t", *PRIORS])
def test_the_module_compiles_whole_and_passes_gradients(name):
    module = DehazerModule(network(name), 0.8).requires_grad_(False).eval()
    hazy = to_batch(hazy_photo(30, 40))
    hazy[..., :9, :9] = 0.5  # flat, where a square root could give NaN
    torch.compiler.reset()
    clear = torch.compile(module, fullgraph=True, backend="eager")(hazy.requires_grad_())
    clear.square().sum().backward()
    assert hazy.grad.isfinite().all() and hazy.grad.count_nonzero() > hazy.numel() / 2
    torch.testing.assert_close(clear, as_if_on_a_gpu(network(name))(hazy, 0.8))


def test_a_frozen_module_keeps_its_statistics_while_a_detector_trains(tmp_path):
    module = dehazelab.load(saved(tmp_path, "gunet_t")[1], engine="torch").as_module()
    torch.nn.Sequential(module).train()
    assert not any(layer.training for layer in module.modules())
    assert module.requires_grad_().train().network.training


@pytest.mark.parametrize("pan", [0, 2])
@pytest.mark.parametrize("as_batches", [True, False])
def test_a_stream_on_a_device_is_steadied_along_the_motion(pan, as_batches):
    prior, errors = create_prior("constant"), iter([0, 0.1] * 99)
    read_haze = prior.read_haze

    def jittery(hazy):
        estimate = read_haze(hazy)
        for transmission in estimate.transmission:
            transmission += next(errors)
        return estimate

    def flicker(**options):
        dehazer = as_if_on_a_gpu(prior)
        if as_batches:
            batches = torch.cat(list(map(to_batch, frames))).split(4)
            clear = torch.cat(list(dehazer.stream(batches, **options))).permute(0, 2, 3, 1).numpy()
        else:
            clear = np.stack(list(dehazer.stream(frames, **options)))
        return np.abs(clear[1:, :, : 96 - pan] - clear[:-1, :, pan:]).mean()

    prior.read_haze, scene = jittery, hazy_photo(96, 140) / np.float32(255)
    frames = [scene[:, pan * step :][:, :96].copy() for step in range(12)]
    assert flicker() < flicker(smoothing=0) / 4


def test_a_stream_on_a_device_forgets_the_past_at_a_cut_and_at_a_new_size():
    dehazer, frame = as_if_on_a_gpu(create_prior("dcp")), to_batch(hazy_photo(60, 80))[0]
    half_new = torch.cat([0.2 * frame[:, :30], frame[:, 30:]], 1)
    for after in (half_new, frame[:, :-1]):
        *_, last = dehazer.stream([frame, after])
        assert torch.equal(last, dehazer(after))


@pytest.mark.parametrize("name", ["tglnet", "gunet_t"])
def test_an_output_that_is_not_finite_is_refused_on_a_device(name):
    broken = lively(name)
    torch.nn.init.constant_(next(broken.parameters()), torch.nan)
    with pytest.raises(UserError, match="output of it is not finite"):
        as_if_on_a_gpu(broken)(torch.zeros(3, 9, 9, dtype=torch.uint8))
