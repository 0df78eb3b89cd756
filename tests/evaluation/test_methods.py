import torch
from torch import nn

from dehazelab.evaluation.methods import NetworkMethod, count_macs
from dehazelab.models.custom import CustomNetwork
from dehazelab.models.registry import create_model
from dehazelab.models.weights import Weights
from dehazelab.runs.folder import Summary

CPU = torch.device("cpu")


def test_macs_are_each_convolutions_weights_times_its_output_pixels():
    network, counts = create_model("gunet_t").eval(), []
    hooks = [
        layer.register_forward_hook(
            lambda conv, _, out: counts.append(conv.weight.numel() * out[0, 0].numel())
        )
        for layer in network.modules()
        if isinstance(layer, nn.Conv2d)
    ]
    assert hooks and count_macs(network, CPU) == sum(counts)


def test_attention_is_counted_though_torch_fuses_it():
    class Attends(nn.Module):
        def __init__(self):
            super().__init__()
            self.attention = nn.MultiheadAttention(8, 2, batch_first=True)

        def forward(self, x):
            tokens = x[:, 0, :10, :8]
            return x + self.attention(tokens, tokens, tokens, need_weights=False)[0].mean()

    projections, products = 4 * 10 * 8 * 8, 2 * 10 * 10 * 8
    assert count_macs(CustomNetwork(Attends()).eval(), CPU) == projections + products


def test_a_network_that_refuses_the_timing_size_keeps_its_other_costs(capsys):
    module = nn.Sequential(nn.PixelUnshuffle(64), nn.PixelShuffle(64), nn.Conv2d(3, 3, 1))
    summary = Summary("running", "", "", "")
    NetworkMethod(Weights(CustomNetwork(module), "custom"), CPU).record_cost(summary)
    assert (summary.parameters, summary.macs, summary.latency) == (12, 9 * 256 * 256, {})
    assert "no latency" in capsys.readouterr().err
