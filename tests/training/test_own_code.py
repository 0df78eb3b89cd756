"""A researcher's own network, loss and optimiser, from files in the working folder."""

import shlex
import sys
import textwrap
from pathlib import Path

import pytest
import torch
from networks import hazy_photo
from safetensors.torch import load_file

import dehazelab
from dehazelab.errors import UserError
from dehazelab.io.formats import read_csv
from dehazelab.models.custom import CustomNetwork
from dehazelab.models.fingerprint import network_fingerprint
from dehazelab.models.registry import create_model
from dehazelab.models.weights import Weights
from dehazelab.runs.folder import Run
from dehazelab.training.module import DehazeModule

NETWORK = '''
import torch
from torch import nn
from torch.nn import functional as F


class Net(nn.Module):
    """A network."""

    def __init__(self, width=4):
        super().__init__()
        self.a, self.b = nn.Conv2d(3, width, 3, padding=1), nn.Conv2d(width, 3, 1)

    def forward(self, x):
        y = self.b(self.a(x))
{}
'''
OWN = "model=custom", "model.target=my_net.Net", "data=ohaze"


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes my_net.py with these last lines, as if for a new process."""
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(ending="return x + y"):
        (tmp_path / "my_net.py").write_text(NETWORK.format(textwrap.indent(ending, " " * 8)))
        sys.modules.pop("my_net", None)

    return write


@pytest.mark.parametrize(
    "ending",
    [
        "return x + y",
        "return [F.avg_pool2d(x + y, 4), F.avg_pool2d(x + y, 2), x + y]",
        "return x + y, y.mean(1, True)",
        "return {'features': self.a(x), 'out': x + y}",
        "return x + torch.fft.irfft2(torch.fft.rfft2(y), y.shape[2:])",
        "return (x + self.b(self.a(x).view(2 * len(x), -1).view_as(self.a(x)))).view_as(x)",
    ],
)
def test_any_module_trains_and_its_run_keeps_its_source(train, write, tmp_path, ending):
    write(ending)
    run = train(*OWN, "+model.width=6", "name=Ours", "schedule=l1_fft")
    summary = run.read_summary()
    assert (summary.label, summary.parameters) == ("Ours", 28 * 6 + 7 * 3)
    assert summary.test["ohaze"]["psnr"] > 5
    assert (run.source_folder / "my_net.py").read_text() == (tmp_path / "my_net.py").read_text()


@pytest.mark.parametrize(
    ("ending", "given", "fix"),
    [
        (
            "return x + F.interpolate(F.avg_pool2d(y, 8), scale_factor=8)",
            [],
            "model.pad_multiple=8",
        ),
        ("return F.pixel_shuffle(F.pixel_unshuffle(y, 4), 4)", [], "model.pad_multiple=4"),
        ("return {'first': y, 'second': x + y}", [], "model.output_key=second"),
        ("return {'out': y, 'aux': x} if self.training else y", [], "model.output_key=out"),
        (
            "return x + torch.fft.ifft2(torch.complex(y, y)).real",
            ["trainer.precision=bf16-mixed"],
            "trainer.precision=32-true",
        ),
    ],
)
def test_a_network_that_needs_a_key_is_told_which(train, write, refusal, ending, given, fix):
    write(ending)
    message = refusal(train, *OWN, *given)
    assert all(word in message for word in fix.split("="))
    assert train(*OWN, fix).read_summary().status == "finished"


def test_a_network_sees_its_own_range_and_its_result_is_brought_back():
    seen = []
    (brighten := torch.nn.Hardtanh(0, 1)).register_forward_pre_hook(lambda _, x: seen.extend(x))
    image = torch.tensor([0.0, 0.75, 1]).expand(1, 3, 1, 3)
    result = CustomNetwork(brighten, input_range=[-1, 1])(image).image
    assert seen[0][0, 0, 0].tolist() == [-1, 0.5, 1] and result[0, 0, 0].tolist() == [0.5, 0.75, 1]


def test_the_class_is_imported_only_if_it_is_named_again(
    command, quick, write, refusal, tmp_path, monkeypatch
):
    write()
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        stop = lambda module, *_: module.global_step == 3 and sys.exit(1)  # noqa: E731
        patch.setattr(DehazeModule, "on_train_batch_start", stop)
        command("train", *quick(*OWN, "output_dir=my run"))
    write()
    advice = refusal(command, "train", "resume=my run").partition("run: ")[2]
    assert "my_net" not in sys.modules
    command("train", *shlex.split(advice)[3:])

    write()
    with pytest.raises(UserError, match="model_class=Net"):
        dehazelab.load("my run")
    with pytest.raises(SystemExit, match="0"):
        command("cli.app", "compare", "my run", "-o", "table.csv")
    assert "my_net" not in sys.modules
    dehazer = dehazelab.load("my run", engine="torch", model_class="my_net.Net")
    assert dehazer(hazy_photo(9, 7)).shape == (9, 7, 3)


def test_edited_code_makes_another_row_and_an_edited_comment_does_not(
    command, quick, train, write, tmp_path, capsys
):
    sweep = "-m", *quick(*OWN, "output_dir=sweep")
    write()
    command("train", *sweep)
    write("# a comment\nreturn (x   +   y)")
    train(*OWN, "seed=1")
    command("train", *sweep)
    assert "Skipping" in capsys.readouterr().err
    write("return x - y")
    Weights.load(tmp_path / "sweep" / "custom" / "weights.safetensors", "my_net.Net")
    assert "my_net.py has changed" in capsys.readouterr().err
    train(*OWN)
    with pytest.raises(SystemExit):
        command("train", *sweep)
    assert "differs in the network" in capsys.readouterr().err
    train(*OWN, "name=Other")
    with pytest.raises(SystemExit, match="0"):
        command("cli.app", "compare", ".", "-o", "table.csv")
    seeds = [row["seeds"] for row in read_csv(tmp_path / "table.csv") if "seeds" in row]
    assert sorted(seeds) == ["1", "1", "2"]


def test_a_helpers_constant_and_a_factory_are_part_of_the_network(write, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    code = "from torch import nn\nfrom my_loss import TOP\nbuild = lambda: nn.Hardtanh(0, TOP)\n"
    (tmp_path / "my_net.py").write_text(code)
    seen = []
    for top in (1, 2):
        (tmp_path / "my_loss.py").write_text(f"TOP = {top}")
        seen.append(network_fingerprint(create_model("custom", target="my_net.build")))
        for name in ("my_net", "my_loss") * (len(seen) == 2):
            del sys.modules[name]
    seen.append(network_fingerprint(create_model("custom", target="my_net.build")))
    del sys.modules["my_loss"]
    # An edit counts once it has been imported, and not before.
    assert seen[0] == seen[1] != seen[2]


def test_a_resume_refuses_other_layers_and_keeps_the_record(command, train, write, refusal):
    write()
    run = train(*OWN, "+trainer.max_time=00:00:00:00", "steps=4")
    source = (run.source_folder / "my_net.py").read_text()
    command("train", f"resume={run.folder}", OWN[1], "trainer.max_time=null")
    summary = run.read_summary()
    summary.status = "interrupted"
    run.write_summary(summary)
    write()
    Path("my_net.py").write_text(source.replace("width=4", "width=5"))
    assert "layers have changed" in refusal(command, "train", f"resume={run.folder}", OWN[1])
    assert (run.source_folder / "my_net.py").read_text() == source


def test_replaced_initial_weights_make_another_job(command, quick, capsys):
    sweep = "-m", *quick("data=ohaze", "init=start.safetensors", "output_dir=sweep")
    Weights(create_model("tglnet"), "tglnet").save(Path("start.safetensors"))
    command("train", *sweep)
    Weights(create_model("tglnet"), "tglnet").save(Path("start.safetensors"))
    with pytest.raises(SystemExit):
        command("train", *sweep)
    assert "init=" in capsys.readouterr().err


def test_a_loss_and_an_optimiser_come_by_target(train, write, tmp_path):
    write()
    (tmp_path / "my_net.py").open("a").write(
        "class Mean(nn.Module):\n"
        "    def __init__(self, scale):\n"
        "        super().__init__()\n"
        "        self.scale = scale\n"
        "    def forward(self, output, target):\n"
        "        return self.scale * output.mean()\n"
    )
    stages = "schedule.stages=[{name:x,losses:[{loss:{_target_:my_net.Mean,scale:3}}]}]"
    sgd = "+optimizer._target_=torch.optim.SGD", "+optimizer.maximize=true", "optimizer.decay=none"
    shared = *OWN, stages, *sgd, "optimizer.warmup=0", "steps=1", "trainer.precision=32-true"
    runs: list[Run] = [train(*shared, f"optimizer.lr={lr}") for lr in (0, 0.1)]
    before, after = (load_file(run.weights_file)["module.b.bias"] for run in runs)
    # Each of the three biases has a gradient of scale / 3.
    torch.testing.assert_close(after, before + 0.1)
