import math
from pathlib import Path

import numpy as np
import pytest

from dehazelab.datamodules.cases import cases
from dehazelab.datamodules.synthesis import Haze
from dehazelab.datasets import catalog
from dehazelab.errors import UserError
from dehazelab.evaluation.rivals.result_files import ResultFiles
from dehazelab.images import write_rgb
from dehazelab.io.formats import read_csv
from dehazelab.report.compare import read_boards

HAZE = Haze("dense", [1.4, 1.6], [0.5, 1.0], draws=2)


def result_of(clear):
    """Each sample is off by exactly 2."""
    return clear ^ 2


@pytest.fixture
def write(tiny_root, tmp_path):
    """Saves pictures of a test set under patterns of the hazy file's ``{name}``, its first
    word ``{n}``, and dehazelab's name for the image, ``{ours}``."""

    def save(test_set, result, **others):
        chosen = catalog.test_set(test_set, tiny_root)
        stems = {example.name: example.files[0].stem for example in chosen.examples}
        for case in cases(chosen, HAZE):
            stem = stems.get(case.name, case.name)
            pictures = {"hazy": case.hazy, "clear": case.clear, "map": case.hazy // 9}
            files = {pattern: pictures[kind] for kind, pattern in others.items()}
            for pattern, pixels in (files | {result: result_of(case.clear)}).items():
                name = pattern.format(name=stem, n=stem.partition("_")[0], ours=case.name)
                write_rgb(tmp_path / "theirs" / name, pixels)
        return chosen

    return save


def assert_found(folder, *test_sets):
    files = ResultFiles(folder / "theirs", test_sets, HAZE)
    for test_set in test_sets:
        for case in cases(test_set, HAZE):
            assert np.array_equal(files.dehaze(test_set.name, case).image, result_of(case.clear))


@pytest.mark.parametrize(
    ("test_set", "result", "others"),
    [
        ("ohaze", "{name}.png", {}),
        ("ohaze", "{n}.PNG", {}),
        ("ohaze", "{n}_outdoor_GT.bmp", {}),
        ("ohaze", "{name}.jpg.png", {}),
        ("ohaze", "epoch10_dehazed_{name}.png", {}),
        ("ohaze", "visualization/test/{name}_ConvIR_x2.png", {}),
        ("ohaze", "{name}.png", {"clear": "{name}_gt.png", "map": "{name}_trans.png"}),
        ("ohaze", "{n}_fake_B.png", {"hazy": "{n}_real_A.png", "clear": "{n}_real_B.png"}),
        ("ohaze", "{n}_dehazed.png", {"hazy": "{name}.png"}),
        ("ohaze", "{n}_clear.png", {"hazy": "{n}_hazy.png"}),
        ("ohaze", "out/{name}.png", {"hazy": "in/{name}.png", "clear": "clean/{name}.png"}),
        ("SOTS-indoor", "{name}_FFA.png", {}),
        ("SOTS-outdoor", "{name}.png", {}),
        ("SOTS-outdoor", "{n}_0_FFA.png", {}),
        ("SOTS-outdoor", "{n}.png", {}),
        ("NTIRE18Train-60", "{name}.png", {}),
        ("NTIRE18Train-60", "{ours}.png", {}),
        ("SOTS-outdoor", "{ours}.png", {}),
        ("nyu", "{name}_out.png", {}),
    ],
)
def test_results_are_found_as_scripts_name_them(write, tmp_path, test_set, result, others):
    assert_found(tmp_path, write(test_set, result, **others))


def test_results_of_other_images_are_ignored(write, tmp_path):
    write("ohaze:train", "{n}.png")
    write("ihaze", "{name}.png")
    assert_found(tmp_path, write("ohaze", "{n}.png"))


def test_sets_that_number_alike_need_a_subfolder_each(write, tmp_path):
    dense = write("dense_haze", "Dense-Haze/{n}.png")
    with pytest.raises(UserError, match="both dense_haze and nh_haze"):
        assert_found(
            tmp_path, dense, catalog.test_set("nh_haze", dense.examples[0].files[0].parents[2])
        )
    assert_found(tmp_path, dense, write("nh_haze", "NH-HAZE/{n}.png"))


def test_another_haze_of_the_same_scene_is_not_taken_for_the_result(write, tmp_path):
    with pytest.raises(UserError, match="no result for 2 of the 2"):
        assert_found(tmp_path, write("SOTS-outdoor", "{n}_0.95_0.08.png"))


def test_two_results_for_one_image_are_refused(write, tmp_path):
    with pytest.raises(UserError, match=r"Several files fit ohaze_41.*41_1000.png, 41_2000.png"):
        assert_found(tmp_path, write("ohaze", "{n}_1000.png", map="{n}_2000.png"))


def test_a_missing_or_resized_result_is_refused_by_name(write, evaluate, refusal):
    write("ohaze", "{n}.png")
    Path("theirs/43.png").unlink()
    assert "1 of the 5 images of ohaze: 43_" in refusal(evaluate, "results=theirs", "data=ohaze")
    assert not Path("scored").exists()
    write_rgb(Path("theirs/43.png"), np.zeros((32, 64, 3), np.uint8))
    assert "43.png is 64×32" in refusal(evaluate, "results=theirs", "data=ohaze")


def test_a_folder_joins_the_leaderboard_and_changed_files_are_another_row(write, evaluate):
    write("ohaze", "{n}.png")
    evaluate("weights=cap", "data=ohaze")
    (run,) = evaluate("results=theirs", "name=ConvIR", "data=ohaze")
    scores = [float(row["psnr"]) for row in read_csv(run.scores_file)]
    assert scores == pytest.approx([20 * math.log10(255 / 2)] * 5)
    assert (run.sample_folder("ohaze", "ohaze_41") / "output.jpg").exists()
    evaluate("results=theirs", "name=ConvIR", "data=ohaze")
    write_rgb(Path("theirs/43.png"), np.zeros((48, 64, 3), np.uint8))
    evaluate("results=theirs", "name=ConvIR", "data=ohaze")
    (board,) = read_boards([Path("scored")])[0]
    assert [len(row.results) for row in board.rows if row.label.startswith("ConvIR")] == [2, 1]
