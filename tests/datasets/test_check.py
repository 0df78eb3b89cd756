import shutil

import pytest
from PIL import Image
from tiny_data import write_ohaze, write_pairs

from dehazelab.datasets.check import check


@pytest.fixture
def own(tmp_path):
    for seed, split in enumerate(("train", "val", "test")):
        write_pairs(tmp_path / split, "hazy/{}.png", "gt/{}.png", range(5), seed=10 * seed)
    return tmp_path


def test_an_absent_dataset_is_a_problem_only_when_asked_for(tmp_path, capsys):
    write_ohaze(tmp_path)
    assert check([], tmp_path, None) == 0
    assert "O-HAZE 41–45" in capsys.readouterr().out
    assert check(["ntire18"], tmp_path, None) == 1
    assert "dehazelab data download ihaze" in capsys.readouterr().out


def test_every_kind_of_bad_file_is_named(own, capsys):
    hazy, clear = own / "train/hazy", own / "train/gt"
    (clear / "0.png").unlink()
    (hazy / "1.png").write_bytes(b"not a picture")
    Image.open(hazy / "2.png").resize((32, 24)).save(hazy / "2.png")
    shutil.copy(clear / "3.png", hazy / "3.png")
    assert check([], None, own) == 4
    printed = capsys.readouterr().out
    assert all(str(hazy / f"{number}.png") in printed for number in range(4))


def test_a_resized_recompressed_copy_in_another_split_is_found(own, capsys):
    for side in ("hazy", "gt"):
        copy = Image.open(own / "train" / side / "4.png").resize((128, 96))
        copy.save(own / "test" / side / "9.jpg", quality=90)
    assert check([], None, own) == 1
    assert "9.jpg (folder test) duplicates train/hazy/4.png" in capsys.readouterr().out
