from pathlib import Path

import numpy as np
import pytest
from inference.commands import run
from PIL import Image

from dehazelab.errors import UserError
from dehazelab.inference.files.batch import dehaze_paths
from dehazelab.inference.files.options import Options


def save(name, level=200, mode="RGB"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", (8, 6), level).convert(mode).save(name, "PNG")


def levels(folder):
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): np.min(Image.open(path)) for path in files}


def test_one_file_goes_to_a_name_or_into_a_folder():
    save("photo.dat", mode="LA")
    assert run("photo.dat", output="out/new.tif") == run("photo.dat", output="out") == 0
    assert levels("out") == {"new.tif": 100, "photo.png": 100}
    assert Image.open("out/new.tif").mode == "LA"


def test_a_folder_keeps_its_structure_and_bad_files_are_named(capsys):
    save("in/a.png")
    save("in/été 2020/[red].PNG", 100)
    for name in ("bad.jpg", "bad.mp4", "notes.txt", "._a.png"):
        Path("in", name).write_text("text")
    assert run("in", "missing.png", output="out") == 3
    assert levels("out") == {"in/a.png": 100, "in/été 2020/[red].PNG": 50}
    messages = capsys.readouterr().err
    assert all(name in messages for name in ("bad.jpg", "bad.mp4", "missing.png", "notes.txt"))


def test_an_existing_output_needs_the_flag_and_the_rest_are_done():
    save("in/a.png")
    save("in/b.png")
    save("out/a.png", 7)
    assert run("in", output="out") == 1
    assert levels("out") == {"a.png": 7, "b.png": 100}
    assert run("in", output="out", overwrite=True) == 0
    assert levels("out") == {"a.png": 100, "b.png": 100}


@pytest.mark.parametrize("output", ["in/a.png", "in", "soft.png", "hard.png", "alias/a.png"])
def test_an_input_is_never_overwritten(output):
    save("in/a.png")
    Path("soft.png").symlink_to("in/a.png")
    Path("hard.png").hardlink_to("in/a.png")
    Path("alias").symlink_to("in")
    assert run("in/a.png", output=output, overwrite=True) == 1
    assert levels("in") == {"a.png": 200}


def test_an_output_inside_the_input_is_neither_read_nor_overwritten():
    save("in/a.png")
    save("in/b.png")
    save("in/sub/a.png", 7)
    assert run("in", output="in/sub", overwrite=True) == 1
    assert levels("in/sub") == {"a.png": 7, "b.png": 100}


def test_inputs_of_one_name_get_distinct_outputs():
    names = {"x/a.png": 20, "y/a.png": 40, "z/A.png": 60, "z/a-2.png": 80}
    for name, level in names.items():
        save(name, level)
    assert run(*names, "x/a.png", output="out", overwrite=True) == 0
    assert levels("out") == {"a.png": 10, "a-3.png": 20, "A-4.png": 30, "a-2.png": 40}


@pytest.mark.parametrize(
    ("source", "output", "message"),
    [
        ("in", "in", "is an input folder"),
        ("in", "out.png", "need a folder"),
        ("in/a.png", "out.gif", "Choose from: .jpg"),
        ("in/a.png", "out.mp4", "Choose from: .jpg"),
        ("clip.mp4", "out.png", "Choose from: .mp4"),
        ("empty", "out", "no images or videos"),
    ],
)
def test_a_command_that_cannot_work_is_refused(source, output, message):
    save("in/a.png")
    Path("empty").mkdir()
    with pytest.raises(UserError, match=message):
        run(source, output=output)


def test_a_folder_takes_the_format_asked_for_and_a_shared_warning_is_shown_once(capsys):
    Path("in").mkdir()
    for name in "abc":
        Image.new("RGBA", (8, 6), (200, 200, 200, 128)).save(f"in/{name}.png")
    Path("in/d.CR2").write_text("raw")
    assert run("in", output="out", format=".jpg") == 0
    assert levels("out") == {"a.jpg": 100, "b.jpg": 100, "c.jpg": 100}
    messages = capsys.readouterr().err
    assert messages.count("transparency") == 2 and "2 more" in messages and "camera raw" in messages


def test_a_model_that_fails_to_load_ends_the_command_and_writes_nothing():
    def load():
        raise UserError("No such model.")

    save("in/a.png")
    with pytest.raises(UserError, match="No such model"):
        dehaze_paths(load, ["in"], "out", Options())
    assert not Path("out").exists()
