"""Which pictures a run keeps, and which of those a page gets."""

import base64
import io
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from dehazelab.evaluation.pictures import PictureKeeper
from dehazelab.report.compare import compare
from dehazelab.report.dashboard import page
from dehazelab.report.dashboard.pictures import embed
from dehazelab.runs.folder import Run

KINDS = ("hazy", "output", "clear", "error", "transmission")


def kept(folder, scores, higher_is_better):
    run, pixels = Run(folder), np.zeros((4, 6, 3), np.uint8)
    keeper = PictureKeeper(run, "set", len(scores), higher_is_better)
    for index, each in enumerate(scores):
        case = SimpleNamespace(name=str(index), hazy=pixels, clear=None)
        keeper.offer(index, case, pixels, None, each)
    keeper.save()
    return {int(file.parent.name) for file in folder.glob("samples/set/*/output.jpg")}


def test_a_run_keeps_every_image_of_a_small_set(tmp_path):
    assert kept(tmp_path, [{"fade": 1}] * 48, {"fade": False}) == set(range(48))


def test_of_a_large_set_it_keeps_the_worst_by_each_metric(tmp_path):
    ssim, fade = np.random.default_rng(0).random((2, 200))
    scores = [{"ssim": a, "fade": b} for a, b in zip(ssim, fade, strict=True)]
    images = kept(tmp_path, scores, {"ssim": True, "fade": False})
    assert images >= {*ssim.argsort()[:5], *fade.argsort()[-5:], 0, 199}
    assert len(images) <= 8 + 5 + 5


def test_the_leaders_worst_by_each_metric_get_into_the_page_first(tmp_path, make_run, boards_in):
    best = {"psnr": [30, 30, 20, 30, 30, 30], "ciede2000": [1, 1, 1, 1, 9, 1]}
    make_run(tmp_path / "a", model="a", pictures=KINDS, **best)
    make_run(tmp_path / "b", [1, 15, 15, 15, 15, 15], model="b", pictures=KINDS)
    (board,) = boards = boards_in(tmp_path)
    galleries, everything = embed(boards, 10**9)
    assert (galleries[board].left_out, len(everything)) == (0, 6 * (2 + 2 * 3))

    part = embed(boards, sum(map(len, everything)) // 2)[0][board]
    first = {(sample.result.summary.model, sample.image) for sample in list(part.samples)[:4]}
    assert first == {(model, image) for model in "ab" for image in ("2.png", "4.png")}
    assert 0 < part.left_out == 12 - len(part.samples)


def test_full_size_outputs_stand_in_for_missing_samples(tmp_path, make_run, boards_in):
    file = make_run(tmp_path / "a").full_size_file("ohaze", "3.png")
    file.parent.mkdir(parents=True)
    Image.new("RGB", (2000, 1000), "teal").save(file)
    _, (text,) = embed(boards_in(tmp_path), 10**6)
    picture = Image.open(io.BytesIO(base64.b64decode(text)))
    assert picture.size == (512, 256)
    assert picture.getpixel((9, 9)) == pytest.approx((0, 128, 128), abs=3)


def test_a_link_to_a_picture_elsewhere_is_not_embedded(tmp_path, make_run, boards_in):
    run = make_run(tmp_path / "runs" / "a", [20], pictures=["output"])
    file = run.sample_folder("ohaze", "0.png") / "output.jpg"
    file.symlink_to(file.rename(tmp_path / "private.jpg"))
    assert embed(boards_in(run.folder), 10**6)[1] == []


def test_the_page_keeps_to_its_size_limit(tmp_path, make_run, monkeypatch):
    for n in range(8):
        make_run(tmp_path / str(n), model=f"m{n}", pictures=KINDS)
    output = tmp_path / "report.html"
    compare([tmp_path], output, overwrite=False)
    limit = output.stat().st_size - 100_000
    monkeypatch.setattr(page, "SIZE_LIMIT", limit)
    monkeypatch.setattr(page, "_LEAST_FOR_PICTURES", 0)
    compare([tmp_path], output, overwrite=False)
    assert limit - 50_000 < output.stat().st_size <= limit
