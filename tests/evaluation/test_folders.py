import json
import math
import tracemalloc
from pathlib import Path

import pytest
from PIL import Image, ImageOps

from dehazelab.errors import UserError
from dehazelab.evaluation.folders import score_folder


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def score(capsys):
    def run(images, reference=None, metrics=None):
        count = score_folder(Path(images), reference and Path(reference), metrics, as_json=True)
        printed = capsys.readouterr()
        result = json.loads(printed.out, parse_constant=pytest.fail)
        assert count == len(result["problems"])
        assert all(problem in printed.err for problem in result["problems"])
        return result

    return run


def save(levels, size=(20, 16)):
    """Flat images, so that a pair's PSNR tells which two files were paired."""
    for name, level in levels.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", size, (level,) * 3).save(name)


def errors(result):
    return {name: round(255 / 10 ** (row["psnr"] / 20)) for name, row in result["images"].items()}


def test_outputs_pair_by_scene_whatever_their_suffixes(score):
    save({"out/01_hazy_dehazed.bmp": 101, "out/more/2_é out.PNG": 210})
    save({"gt/01_GT.png": 100, "gt/02_GT.png": 200})
    result = score("out", "gt")
    assert errors(result) == {"01_hazy_dehazed.bmp": 1, "more/2_é out.PNG": 10}
    assert list(result["mean"]) == ["psnr", "ssim", "ciede2000"]
    assert result["mean"]["psnr"] == pytest.approx(20 * math.log10(255) - 10)
    assert (result["sizes"], result["problems"]) == ({"20x16": 2}, [])


@pytest.mark.parametrize(
    ("hazy", "clear"),
    [("01_hazy", "01_GT"), ("01_hazy", "01"), ("hazy/01_hazy", "GT/01"), ("hazy/01", "clear/01")],
)
def test_hazy_inputs_among_the_references_are_not_references(score, hazy, clear):
    name = f"{Path(hazy).name}.png"
    save({f"out/{name}": 103, f"set/{hazy}.png": 150, f"set/{clear}.png": 100})
    result = score("out", "set")
    assert (errors(result), result["problems"]) == ({name: 3}, [])
    assert errors(score("set", "set")) == {f"{hazy}.png": 50}


def test_a_scene_may_have_fog_in_its_name(score):
    save({"out/foggy_road.png": 2, "out/city.png": 3, "gt/foggy_road.png": 0, "gt/city.png": 0})
    assert errors(score("out", "gt")) == {"city.png": 3, "foggy_road.png": 2}


def test_outputs_saved_inside_the_reference_folder_are_not_their_own_references(score):
    save({"set/results/01.png": 4, "set/01.png": 0})
    assert errors(score("set/results", "set")) == {"01.png": 4}


def test_one_file_scores_against_a_file_or_a_folder(score):
    save({"01.png": 5, "gt/01.png": 0, "gt/other.png": 1})
    assert errors(score("01.png", "gt/other.png")) == {"01.png": 4}
    result = score("01.png", "gt")
    assert (errors(result), result["problems"]) == ({"01.png": 5}, [])


def test_every_file_left_out_is_named_and_the_mean_says_so(score, capsys):
    save({"out/1.png": 7, "out/9.png": 0} | {f"gt/{n}.png": 0 for n in range(1, 5)})
    save({"out/2.png": 0}, size=(10, 8))
    Path("out/3.png").write_text("not an image")
    result = score("out", "gt")
    assert errors(result) == {"1.png": 7}
    for problem, name in zip(result["problems"], ["9.png", "4.png", "10×8", "3.png"], strict=True):
        assert name in problem
    score_folder(Path("out"), Path("gt"), None, as_json=False)
    assert "mean of 1 (4 left out)" in capsys.readouterr().out


def test_infinite_and_undefined_values_are_shown_as_such(score, capsys):
    save({"a/[red].png": 9}, size=(8, 8))
    assert score("a", "a", ["psnr", "ssim"])["mean"] == {"psnr": "inf", "ssim": None}
    score_folder(Path("a"), Path("a"), ["psnr", "ssim"], as_json=False)
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["[red].png", "inf", "undefined"] in lines


def test_without_a_reference_the_defaults_need_none(score):
    save({"a/1.png": 9})
    expected = {"average_gradient": 0, "entropy": 0, "variance": 0}
    assert score("a")["mean"] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a", None, ["entropy", "psnr"]], "--reference to score psnr"),
        (["a", "missing"], "missing does not exist"),
        (["empty"], "empty holds no images"),
    ],
)
def test_mistakes_are_explained(score, arguments, message):
    save({"a/1.png": 9})
    Path("empty").mkdir()
    with pytest.raises(UserError, match=message):
        score(*arguments)


def test_only_a_few_images_are_in_memory_at_once(score):
    save({f"a/{n}.bmp": n for n in range(60)}, size=(300, 300))
    score("a/1.bmp", "a", ["psnr"])  # imports are not part of the peak
    tracemalloc.start()
    score("a", "a", ["psnr"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 15 * 300 * 300 * 3


def test_sots_indoors_references_lose_their_border_and_no_others_do(score):
    save({"out/1400_1.png": 103, "out/1400_2.png": 104, "out/7.png": 100})
    for name in ("1400", "7"):
        save({f"gt/{name}.png": 100})
        ImageOps.expand(Image.open(f"gt/{name}.png"), 10, "white").save(f"gt/{name}.png")
    result = score("out", "gt")
    assert errors(result) == {"1400_1.png": 3, "1400_2.png": 4}
    assert "40×36" in result["problems"][0]
