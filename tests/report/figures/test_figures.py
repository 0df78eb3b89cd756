import itertools
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from dehazelab.errors import UserError
from dehazelab.images import read_rgb, write_rgb
from dehazelab.report.figures.style import paper_style
from dehazelab.report.figures.write import Options, draw, write_figure

KINDS = ("hazy", "output", "clear")


@pytest.fixture
def runs(make_run, tmp_path):
    """B is better on average, and A on the first image."""
    scores = {"A": (30, 11, 12, 13, 14), "B": (20, 21, 22, 23, 24)}
    costs = {"A": 2_000_000, "B": 5_000_000_000}
    return {
        name: make_run(tmp_path / name, psnr, label=name, pictures=KINDS, macs=costs[name])
        for name, psnr in scores.items()
    }


@pytest.fixture
def figure_of(boards_in, tmp_path):
    def make(**options):
        with paper_style():
            figure = draw(boards_in(tmp_path), Options(**options))
            figure.draw_without_rendering()
        return figure

    return make


def pictures(axes):
    return [np.asarray(image.get_array()) for image in axes.images]


def beneath(figure, axes):
    """The text just below the middle of a picture."""
    box = axes.get_window_extent()
    spot = (box.x0 + box.x1) / 2, box.y0 - 0.06 * figure.dpi
    return next(text for text in figure.texts if text.get_window_extent().contains(*spot))


def test_each_picture_stands_in_its_column_over_its_own_scores(runs, figure_of):
    figure = figure_of(images=["4,0.png"])
    assert [x.get_text() for x in figure.texts[:4]] == ["Hazy input", "A", "B", "Ground truth"]
    columns = [("A", "hazy"), ("A", "output"), ("B", "output"), ("A", "clear")]
    cells = itertools.product(("4.png", "0.png"), columns)
    for axes, (image, (run, kind)) in zip(figure.axes, cells, strict=True):
        file = runs[run].sample_folder("ohaze", image) / f"{kind}.jpg"
        assert np.array_equal(pictures(axes)[0], read_rgb(file))
    captions = [beneath(figure, axes) for axes in figure.axes]
    assert [text.get_text() for text in captions] == [
        *("14.00 / 26.00", "14.00 / 26.00", "24.00 / 16.00", "PSNR / CIEDE2000"),
        *("10.00 / 30.00", "30.00 / 10.00", "20.00 / 20.00", "PSNR / CIEDE2000"),
    ]
    assert [n for n, text in enumerate(captions) if text.get_weight() == "bold"] == [2, 5]


def test_rows_are_chosen_ordered_and_renamed_as_in_compare(runs, figure_of):
    figure = figure_of(rows=["B as Ours,A"], metrics=["ciede2000"], count=1)
    assert [text.get_text() for text in figure.texts[1:3]] == ["Ours", "A"]
    assert beneath(figure, figure.axes[2]).get_weight() == "bold"  # 10 against 20


def test_the_inset_enlarges_the_framed_square_of_the_originals(runs, figure_of):
    originals = np.random.default_rng(0).integers(256, size=(2, 200, 300, 3), dtype=np.uint8)
    options = {"images": ["0.png"], "zoom": ["0.2,0.75"], "magnify": 4.8}
    write_rgb(runs["A"].full_size_file("ohaze", "0.png"), originals[0])
    assert {pictures(axes)[0].shape for axes in figure_of(**options).axes} == {(32, 48, 3)}

    write_rgb(runs["B"].full_size_file("ohaze", "0.png"), originals[1])
    for axes, original in zip(figure_of(**options).axes[1:3], originals, strict=True):
        assert np.array_equal(pictures(axes)[1], original[140:160, 50:70])
        square, inset = (patch.get_window_extent() for patch in axes.patches)
        assert axes.patches[0].get_xy() == pytest.approx((50 / 300, 140 / 200))
        assert (inset.width, inset.height) == pytest.approx((4.8 * square.width,) * 2)
        assert not inset.overlaps(square)


def test_the_inset_finds_where_the_methods_differ(runs, figure_of):
    flat = np.full((200, 300, 3), 128, np.uint8)
    for run, kind in itertools.product(runs.values(), KINDS):
        write_rgb(run.full_size_file("ohaze", "0.png", kind), flat)
    flat[30:50:4, 240:260] = 0
    write_rgb(runs["B"].full_size_file("ohaze", "0.png"), flat)
    assert (pictures(figure_of(images=["0.png"]).axes[2])[1] == 0).sum() == (flat == 0).sum()


def test_labels_stay_text_and_inside_their_columns(runs, make_run, figure_of, tmp_path):
    label = r"$\frac{1$ a network with a very long name, lr=0.001 and more"
    make_run(tmp_path / "C", label=label, pictures=KINDS)
    figure = figure_of(width=3.25)
    boxes = [text.get_window_extent() for text in figure.texts]
    assert any(text.get_text().startswith(r"$\frac{1$") for text in figure.texts)
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())


def test_a_curve_is_the_mean_over_seeds_within_their_range(make_run, figure_of, tmp_path):
    for seed in (0, 2):
        make_run(tmp_path / str(seed), seed=seed, label="_Ours")
    figure = figure_of(kind="curves")
    (line,), (band,) = figure.axes[0].lines, figure.axes[0].collections
    assert line.get_xydata().tolist() == [[s, 16 + s / 8] for s in (10, 20, 30, 40)]
    assert band.get_paths()[0].get_extents().intervaly.tolist() == [16.25, 22]
    assert [text.get_text() for text in figure.legends[0].texts] == ["_Ours"]


def test_the_cost_chart_joins_the_unbeaten_rows(runs, make_run, make_quoted, figure_of, tmp_path):
    make_quoted(tmp_path / "Q", "Q", 21, macs=6_000_000_000)
    make_run(tmp_path / "twin", label="Twin", psnr=[21.99] * 5, macs=5_000_000_000)
    make_run(tmp_path / "unknown", label="Unknown")
    (axes,) = figure_of(kind="cost").axes
    assert {text.get_text(): text.xy for text in axes.texts} == {
        "A": (2e6, 16),
        "B": (5e9, 22),
        "Twin": (5e9, pytest.approx(21.99)),
        "Q (quoted)": (6e9, 21),
    }
    assert axes.lines[-1].get_xydata().tolist() == [[2e6, 16], [5e9, 22]]
    boxes = [text.get_window_extent() for text in axes.texts]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_times_from_another_machine_are_left_out(runs, make_run, figure_of, tmp_path, capsys):
    make_run(tmp_path / "C", label="C", hardware={"cpu": "Server", "threads": 64})
    assert {x.get_text() for x in figure_of(kind="cost", cost="latency").axes[0].texts} == {*"AB"}
    assert "same machine and engine as the others: C" in capsys.readouterr().err


def test_charts_are_vectors_with_fonts_that_publishers_take(runs, tmp_path):
    for kind in ("curves", "cost"):
        write_figure([tmp_path], tmp_path / "figure.pdf", True, Options(kind))
        content = (tmp_path / "figure.pdf").read_bytes()
        assert b"/FontFile2" in content
        assert b"/Type3" not in content and b"/Subtype /Image" not in content


def test_the_command_writes_a_png_and_replaces_none_unasked(runs, command, refusal):
    with pytest.raises(SystemExit, match="0"):
        command("cli.app", "figure", ".", "-o", "figure.PNG", "--width", "4")
    assert Image.open("figure.PNG").width == 1200
    assert "--overwrite" in refusal(command, "cli.app", "figure", ".", "-o", "figure.PNG")


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.jpg", {}, r"\.pdf, \.svg or \.png"),
        ("a.pdf", {"images": ["9.png"]}, "Choose from: 0.png"),
        ("a.pdf", {"zoom": ["120,80"]}, "shares of the width"),
        ("a.pdf", {"zoom": ["auto", "auto"]}, "3 images and 2"),
        ("a.pdf", {"kind": "curves", "metrics": ["pnsr"]}, "Did you mean 'psnr'"),
    ],
)
def test_mistakes_are_explained(runs, tmp_path, name, options, message):
    with pytest.raises(UserError, match=message):
        write_figure([tmp_path], tmp_path / name, False, Options(**options))
    assert not Path(tmp_path, name).exists()
