import huggingface_hub
import pytest
import torch
from safetensors.torch import load_file
from skimage import data

from dehazelab.errors import UserError
from dehazelab.images.tensors import to_batch
from dehazelab.models.imagenet import normalise
from dehazelab.models.registry import create_model

CATS, ESPRESSO = range(281, 286), 967


@pytest.mark.parametrize(("name", "depth"), [("fastnet_small", 18), ("fastnet_big", 50)])
@torch.no_grad()
def test_the_encoder_with_its_classifier_recognises_a_cat_and_a_coffee(name, depth):
    network = create_model(name).eval()
    try:
        network.load_pretrained()
    except UserError as error:
        pytest.skip(str(error))
    file = huggingface_hub.hf_hub_download(f"timm/resnet{depth}.a1_in1k", "model.safetensors")
    published = load_file(file)

    def classify(photo):
        features = network.linknet.encoder(normalise(to_batch(photo)))[-1].mean((2, 3))
        return int((features @ published["fc.weight"].T + published["fc.bias"]).argmax())

    assert classify(data.chelsea()) in CATS
    assert classify(data.coffee()[::2, ::2].copy()) == ESPRESSO


def test_a_failed_download_stops_the_run_and_names_the_way_round(train, refusal, monkeypatch):
    def offline(*_):
        raise huggingface_hub.errors.LocalEntryNotFoundError("no connection")

    monkeypatch.setattr(huggingface_hub, "hf_hub_download", offline)
    assert "model.pretrained=false" in refusal(train, "model=fastnet_small")
