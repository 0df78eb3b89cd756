"""The commands and the code that the README and the docs show, run small."""

import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from networks import decibels, hazy_photo
from skimage import data
from typer.main import get_command

import dehazelab
from dehazelab.cli import app
from dehazelab.images import read_rgb, write_rgb
from dehazelab.models import registry
from dehazelab.training.job import Job

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(f"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.S)


def shown(program):
    lines = (line for page in PAGES for block in blocks(page, "sh") for line in block.splitlines())
    ours = {line.removeprefix(program) for line in lines if line.startswith(program)}
    return sorted({shlex.join(shlex.split(line, comments=True)) for line in ours})


@pytest.mark.parametrize("line", shown("dehazelab "))
def test_every_command_line_parses(line):
    command, arguments = get_command(app), shlex.split(line)
    while hasattr(command, "commands"):
        command = command.commands[arguments.pop(0)]
    assert command.make_context("dehazelab", arguments).params


@pytest.mark.parametrize(
    "line", [x for x in shown("python -m dehazelab.train ") if not re.search("RUN|hydra/", x)]
)
def test_every_training_command_gets_to_its_first_step(
    command, quick, tiny_root, tmp_path, monkeypatch, line
):
    started = []
    monkeypatch.setattr(Job, "lead", lambda job, *_: started.append(job))
    monkeypatch.setattr("dehazelab.training.single.print_scores", lambda _: None)
    (tmp_path / "my_pairs").symlink_to(tiny_root / "own")
    (tmp_path / "my_photos").symlink_to(tiny_root / "Internet-48")
    typed = shlex.split(line)
    flags = [x for x in typed if x.startswith("-")]
    overrides = [x for x in typed if x not in flags]
    command("train", *flags, *quick(*overrides, "++model.pretrained=false"))
    assert started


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
    monkeypatch.setattr(registry, "_built_in", dict(registry.factories()))
    monkeypatch.setattr(registry, "factories", lambda: registry._built_in)
    exec(blocks(page, "python")[0], {})
    (tmp_path / "conf" / "model").mkdir(parents=True)
    (tmp_path / "conf" / "model" / "tiny.yaml").write_text(blocks(page, "yaml")[0])
    command("train", "--config-dir", "conf", *quick("model=tiny", "data=ohaze", "output_dir=run"))
    assert dehazelab.load("run", engine="torch")(hazy_photo(5, 7)).shape == (5, 7, 3)


def test_a_photo_is_dehazed_exported_and_scored_as_shown(command, tmp_path, capsys):
    def run(line):
        with pytest.raises(SystemExit) as end:
            command("cli", *line.split())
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
    assert "0.99" in capsys.readouterr().out
