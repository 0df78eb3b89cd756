"""Whatever happens to the image cache, a run gets the same samples."""

import shutil

import pytest
import torch
from tiny_data import write_pairs

from dehazelab import DehazeDataModule
from dehazelab.io.cache import list_entries


@pytest.fixture
def prepared(tmp_path, monkeypatch):
    monkeypatch.setenv("DEHAZELAB_CACHE", str(tmp_path / "cache"))
    write_pairs(tmp_path / "pairs", "hazy/{}.png", "clear/{}.png", range(6))

    def prepare():
        data = DehazeDataModule("folder", path=tmp_path / "pairs", crop=[32, 32])
        data.setup("fit")
        return data

    return prepare


def drawn(data):
    return data.batches[range(16)]


def truncate(file):
    file.write_bytes(file.read_bytes()[:500])


def overwrite(file):
    file.write_bytes(file.read_bytes()[:500] + bytes(file.stat().st_size - 500))


@pytest.mark.parametrize("harm", [truncate, overwrite, lambda file: file.unlink()])
def test_a_harmed_entry_is_rebuilt_before_a_run_and_during_one(prepared, harm):
    running = prepared()
    expected = drawn(running)
    for data in (lambda: running, prepared):
        for file in list_entries("images"):
            harm(file)
        torch.testing.assert_close(drawn(data()), expected)
    assert len(list_entries("images")) == 5  # one of the six scenes is for the test


def test_a_run_outlives_another_that_finds_its_images_touched(prepared, tmp_path):
    running = prepared()
    expected = drawn(running)
    for file in tmp_path.glob("pairs/*/*.png"):
        file.touch()
    prepared()
    torch.testing.assert_close(drawn(running), expected)
    shutil.rmtree(tmp_path / "cache")
    torch.testing.assert_close(drawn(running), expected)


def test_a_cache_that_is_full_or_cannot_be_written_only_costs_time(prepared, tmp_path, monkeypatch):
    expected = drawn(prepared())
    monkeypatch.setenv("DEHAZELAB_CACHE_GB", "4e-5")
    torch.testing.assert_close(drawn(prepared()), expected)
    assert 0 < sum(stat.st_size for stat in list_entries("images").values()) <= 40_000
    monkeypatch.setenv("DEHAZELAB_CACHE", str(tmp_path / "pairs" / "hazy" / "0.png" / "cache"))
    torch.testing.assert_close(drawn(prepared()), expected)
