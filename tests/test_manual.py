"""The commands and the code that the README and the docs show, run small."""

import os
import re
import runpy
import shlex
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
import torch
from inference.clips import record
from networks import decibels, hazy_photo
from skimage import data
from typer.main import get_command

import dehazelab
from dehazelab import train
from dehazelab.cli.app import app
from dehazelab.datasets import catalog
from dehazelab.images import read_rgb, write_rgb
from dehazelab.models import registry
from dehazelab.runs.folder import find_runs

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
TUTORIAL = ROOT / "docs" / "your-paper.md"
ELSEWHERE = "^benchmark|data download|workspace|launcher=|--serve"
"""These need the internet or a launcher, or take long. They have tests of their own."""


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


def shown(program):
    """The commands in results.md are those of finished runs, and the tutorial runs as a whole."""
    pages = (page for page in PAGES if page.name != "results.md" and page != TUTORIAL)
    lines = (line for page in pages for block in blocks(page, "sh") for line in block.splitlines())
    ours = {line.removeprefix(program) for line in lines if line.startswith(program)}
    return sorted({shlex.join(shlex.split(line, comments=True)) for line in ours})


@pytest.fixture(scope="module")
def trained(quick, tmp_path_factory):
    folder = tmp_path_factory.mktemp("trained")
    overrides = quick("experiment=tglnet_paper", f"output_dir={folder}")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["train", *overrides])
        train.main()
    return folder


@pytest.fixture
def desk(tmp_path, tiny_root, trained, monkeypatch):
    """A folder with all the files that the manual's commands take for granted."""
    for run in ("outputs/RUN", "sweep-a/RUN", "sweep-b/RUN"):
        shutil.copytree(trained, tmp_path / run)
    links = {"my_pairs": "own", "my_photos": "Internet-48", "holiday": "Internet-48", "data": "."}
    for name, target in links.items():
        (tmp_path / name).symlink_to(tiny_root / target)
    shutil.copytree(tiny_root / "own" / "hazy", tmp_path / "results")
    write_rgb(tmp_path / "photo.jpg", hazy_photo(60, 90))
    record(tmp_path / "drive.mp4")
    (tmp_path / "my_net.py").write_text(blocks(TUTORIAL, "python")[0])
    monkeypatch.chdir(tmp_path)
    return tmp_path


def offline(line):
    """FADE's files are its authors' to hand out, so another blind metric takes its place."""
    return shlex.split(re.sub(r"\bfade\b", "clipped", line))


@pytest.mark.parametrize("line", shown("dehazelab "))
def test_every_command_runs(command, desk, capsys, line):
    arguments = offline(line)
    if re.search(ELSEWHERE, line):
        parser = get_command(app)
        while hasattr(parser, "commands"):
            parser = parser.commands[arguments.pop(0)]
        assert parser.make_context("dehazelab", arguments).params
        return
    with pytest.raises(SystemExit) as end:
        command("cli.app", *arguments)
    assert not end.value.code
    if "-o" in arguments:
        assert (desk / arguments[arguments.index("-o") + 1]).stat().st_size
    else:
        assert capsys.readouterr().out


def finished_runs(folder):
    return [run for run in find_runs([folder]) if run.read_summary().status == "finished"]


@pytest.mark.parametrize("line", shown("python -m dehazelab.evaluate "))
def test_every_evaluation_runs(command, desk, line):
    if "theirs.pth" in line:
        network = runpy.run_path("my_net.py")["MyNet"](width=32)
        torch.save({"params": network.state_dict()}, "theirs.pth")
    if "theirs.onnx" in line:
        free = [{2: torch.export.Dim.AUTO, 3: torch.export.Dim.AUTO}]
        network, example = torch.nn.Conv2d(3, 3, 1).eval(), (torch.rand(1, 3, 8, 8),)
        torch.onnx.export(network, example, "theirs.onnx", dynamic_shapes=free)
    command("evaluate", *offline(line))
    assert len(finished_runs(desk)) > 3


@pytest.mark.parametrize(
    "line", [x for x in shown("python -m dehazelab.train ") if not re.search(ELSEWHERE, x)]
)
def test_every_training_command_runs(command, quick, desk, capsys, line):
    flags = [x for x in offline(line) if x.startswith("-")]
    typed = [x for x in offline(line) if x not in flags]
    small = ["steps=4", "val_every=4", "++model.pretrained=false"]
    small += ["hydra.sweeper.n_trials=2"] * ("sweeper=search" in line)
    command("train", *flags, *(typed if "resume=" in line else quick(*typed, *small)))
    assert "psnr" in capsys.readouterr().out.lower()
    assert len(finished_runs(desk / "outputs")) > ("resume=" not in line)


def test_the_tutorial_goes_from_a_network_to_a_table_and_a_figure(command, quick, desk, tiny_root):
    (desk / "my_loss.py").write_text(blocks(TUTORIAL, "python")[1])
    (desk / "my_conf" / "schedule").mkdir(parents=True)
    (desk / "my_conf" / "schedule" / "edges.yaml").write_text(blocks(TUTORIAL, "yaml")[0])
    for example in catalog.examples("ohaze", "test", tiny_root):
        write_rgb(
            desk / "their_pngs" / f"{example.files[0].stem}_out.png", example.read().hazy // 2
        )
    for line in "".join(blocks(TUTORIAL, "sh")).splitlines():
        match shlex.split(line, comments=True):
            case ["python", "-m", "dehazelab.train", *arguments]:
                command("train", *arguments, *quick())
            case ["python", "-m", "dehazelab.evaluate", *arguments]:
                command("evaluate", *arguments)
            case [_, *arguments]:
                with pytest.raises(SystemExit, match="0"):
                    command("cli.app", *arguments)
    table = (desk / "table.tex").read_text()
    assert all(name in table for name in ("Ours", "AOD-Net", "DCP", "Theirs", "25.36"))
    assert (desk / "figure.pdf").read_bytes().startswith(b"%PDF")
    assert (desk / "ours.onnx").exists() and read_rgb(desk / "clear.jpg").shape == (60, 90, 3)


def test_the_python_page_runs(desk):
    names = {}
    for block in blocks(ROOT / "docs" / "python.md", "python"):
        small = block.replace("max_steps=500", "max_steps=3").replace("interval=50", "interval=2")
        exec(small, names)
    assert dehazelab.load("gainnet.safetensors", engine="torch")(hazy_photo(5, 7)).shape == (
        5,
        7,
        3,
    )


def test_every_link_between_pages_leads_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(
            r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
        ):
            file = page.parent / target if target else page
            assert file.exists(), (page.name, target)
            if anchor:
                headings = re.findall("^#+ (.*)", file.read_text("utf-8").lower(), re.M)
                slugs = {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}
                assert anchor in slugs, (page.name, anchor)


def test_the_model_in_the_guide_trains_and_loads(command, quick, tmp_path, monkeypatch):
    page = ROOT / "docs" / "architecture.md"
    models = registry.factories()
    monkeypatch.setattr(registry, "_built_in", {})
    exec(blocks(page, "python")[0], {})
    monkeypatch.setitem(models, "tiny", registry._built_in["tiny"])
    (tmp_path / "conf" / "model").mkdir(parents=True)
    (tmp_path / "conf" / "model" / "tiny.yaml").write_text(blocks(page, "yaml")[0])
    command("train", "--config-dir", "conf", *quick("model=tiny", "data=ohaze", "output_dir=run"))
    assert dehazelab.load("run", engine="torch")(hazy_photo(5, 7)).shape == (5, 7, 3)


def test_the_same_model_joins_a_sweep_from_a_package_of_ones_own(quick, tmp_path):
    page = ROOT / "docs" / "architecture.md"
    (tmp_path / "my_package.py").write_text(re.sub("@register.*", "", blocks(page, "python")[0]))
    ((group, models),) = tomllib.loads(blocks(page, "toml")[0])["project"]["entry-points"].items()
    (installed := tmp_path / "my_package-1.dist-info").mkdir()
    (installed / "METADATA").write_text("Name: my_package\nVersion: 1\n")
    (installed / "entry_points.txt").write_text(f"[{group}]\ntiny = {models['tiny']}\n")
    sweep = quick("model=tiny,tglnet", "data=ohaze", f"output_dir={tmp_path / 'sweep'}")
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    subprocess.run([sys.executable, "-m", "dehazelab.train", "-m", *sweep], env=environment)
    models = {run.read_summary().model for run in finished_runs(tmp_path / "sweep")}
    assert models == {"tiny", "tglnet"}


def test_a_photo_is_dehazed_exported_and_scored_as_shown(command, tmp_path, capsys):
    def run(line):
        with pytest.raises(SystemExit) as end:
            command("cli.app", *line.split())
        assert not end.value.code

    write_rgb(tmp_path / "photo.jpg", hazy_photo(400, 600))
    run("dehaze photo.jpg -o clear.png")
    clear, hazy = read_rgb(tmp_path / "clear.png"), read_rgb(tmp_path / "photo.jpg")
    assert decibels(clear, data.coffee()) > decibels(hazy, data.coffee()) + 5
    np.testing.assert_array_equal(dehazelab.dehaze(hazy), clear)

    run("export gainnet -o model.onnx")
    shutil.move("clear.png", "ours.png")
    exec(blocks(ROOT / "docs" / "export.md", "python")[0], {})
    assert decibels(read_rgb(tmp_path / "clear.png"), clear) > 48
    run("score clear.png --reference ours.png --metrics ssim")
    assert re.search(r"clear\.png\s+(0\.99|1\.00)", capsys.readouterr().out)
