"""The page, used as a researcher would, in Chromium and in Firefox."""

import csv
import io
import math

import numpy as np
import pytest
from PIL import Image
from scipy import stats

from dehazelab.report.compare import compare, read_boards
from dehazelab.report.exports import as_csv, as_markdown
from dehazelab.report.latex import as_latex
from dehazelab.report.significance import contest

MARKUP = '=</script><!--<img src="x" onerror="faults.push(1)"><a href="x">${x}</a>&amp;|_%'
KINDS = ("hazy", "output", "clear", "error", "transmission")
BEST, NEXT, SMALL = "big lr=0.001", "big lr=0.0015", "small"
PSNR = {BEST: [26, 25, 22, 27], NEXT: [24, 21, 23.5, 25], SMALL: [22, 14, 20, 21]}
NAMES = "#leaderboard .name"
RIGHT_EDGE = "e.getBoundingClientRect().right"


@pytest.fixture(scope="module")
def runs(tmp_path_factory, make_run, make_quoted):
    """On ohaze, PSNR and validation and CIEDE2000 each favour another row."""
    folder = tmp_path_factory.mktemp("runs")
    sweep = [
        (BEST, 0.001, 20, [5, 5, 5, 6]),
        (NEXT, 0.0015, 23, [4] * 4),
        (SMALL, 0.001, 18, [3, 1, 1, 1]),
    ]
    for label, lr, val, ciede2000 in sweep:
        model = label.split()[0]
        for seed in (0, 1):
            make_run(
                folder / f"{label} {seed}",
                [score + seed / 5 for score in PSNR[label]],
                ciede2000=ciede2000,
                model=model,
                seed=seed,
                val={"psnr": val},
                parameters=10_000 if model == "big" else 900,
                config={"optimizer": {"lr": lr}, "batch_size": len(model)},
                pictures=KINDS,
            )
    prior = {"kind": "evaluate", "seed": None, "parameters": 0, "trained_on": [], "val": {}}
    make_run(folder / "dcp", [9, 8, 9, 9], model="dcp", pictures=KINDS[:2], **prior)

    stretch = {"constant": {"ihaze": {"psnr": 11.0}}}
    on_ihaze = {"test_set": "ihaze", "pictures": KINDS, "draws": 2} | prior
    make_run(folder / "dcp ihaze", [19, 18, 15, 17], model="dcp", baselines=stretch, **on_ihaze)
    make_run(
        folder / "shipped", [14, 16, 17, 13], model="big", **on_ihaze | {"trained_on": ["nyu"]}
    )
    make_quoted(folder / "quoted", "ConvIR", 30, "ihaze")

    stages = [{"name": MARKUP, "first_step": step} for step in (0, 20)]
    for n, psnr in enumerate([20, math.nan, math.inf]):
        odd = {"name": MARKUP, "model": MARKUP, "test_set": MARKUP, "stages": stages}
        odd["config"] = {MARKUP: f"{n}{MARKUP}"}
        make_run(folder / f"odd{n}", [psnr, 20], data="sample", pictures=KINDS[:2], **odd)
    make_run(folder / "failed", status="failed", name=MARKUP, error=MARKUP)
    return folder


@pytest.fixture(scope="module")
def report(runs):
    compare([runs], runs / "report.html", overwrite=False)
    return (runs / "report.html").as_uri()


@pytest.fixture
def page(tab, report):
    """At the default view. Loading the file anew for each test would double their time."""
    if tab.js("location.href").startswith(report):
        tab.js("location.hash = '#leaderboard&new'")
        tab.until(lambda: tab.js("!history.state && !document.querySelector('#filter').value"))
    else:
        tab.open(report)
    return tab


def seen(page):
    controls = page.each("select, input[type=search], input[type=range]", "e.value")
    return controls, page.each("[type=checkbox]", "e.checked"), page.texts("main")


def tick(page, *labels):
    for label in labels:
        page.click(f'#leaderboard [aria-label="{label}"]')


def drawn(page, section, expression):
    page.settle()
    return page.each(f"{section} dehaze-chart", f"e.chart.{expression}")


def test_the_address_holds_the_whole_view(page):
    before = seen(page)
    page.choose("#metric", "ciede2000")
    page.type("#filter", "big, small")
    tick(page, SMALL, NEXT)
    page.click("#leaderboard th button", "parameters")
    page.click("#images button", "2.png")
    page.choose("#right", "error")
    page.press(".frame", "+")
    page.until(lambda: "zoom=1.5" in page.js("location.hash"))
    chosen = seen(page)
    assert chosen != before
    page.open(page.js("location.href"))
    assert seen(page) == chosen


@pytest.mark.parametrize("fragment", ["#curves", "#curves&metric=ciede2000&zoom=x&set=gone&sort=-"])
def test_an_address_scrolls_to_its_section(tab, report, fragment):
    tab.open(report + fragment)
    assert 0 < tab.each("#curves", "e.getBoundingClientRect().top")[0] < 120


def test_back_brings_controls_and_content_back_together(page):
    page.choose("#set", "ihaze")
    first = seen(page)
    page.choose("#metric", "ciede2000")
    second = seen(page)
    page.goto("about:blank")
    page.back()
    assert seen(page) == second
    page.back()
    page.until(lambda: seen(page) == first)


def test_ranks_panes_and_worst_images_follow_the_metric(page):
    assert page.texts(NAMES) == [BEST, NEXT, SMALL, "hazy input", "dcp"]
    # The mean of all rows is worst on 1.png.
    assert page.texts("#images .image") == ["2.png", "1.png", "0.png", "3.png"]
    page.choose("#metric", "ciede2000")
    assert page.texts(NAMES) == [SMALL, NEXT, BEST, "hazy input", "dcp"]
    assert page.texts("#leaderboard td.rank") == ["1", "2", "3", "–", "4"]
    assert page.texts("#images .image")[0] == "0.png"
    assert page.texts("#panes .name") == [SMALL, NEXT, BEST, "dcp"]
    assert page.texts("#panes figcaption b")[0] == "CIEDE2000 3.00"


def test_two_ticks_put_two_rows_side_by_side(page):
    tick(page, SMALL, BEST)
    assert page.texts("#panes .name") == [BEST, SMALL]
    assert page.texts("#leads .name") == [SMALL]
    assert page.texts("#differences tbody th") == ["model", "batch_size"]
    assert page.texts("#differences tbody td") == ["big", "small", "3", "5"]
    assert all(command.endswith("seed=0,1") for command in page.texts("#differences code"))
    page.click("#untick")
    assert len(page.texts("#panes .name")) == 4


def test_seeds_are_told_apart_and_can_be_filtered(page):
    page.type("#filter", "big LR=1e-3")
    assert page.texts("#curves .legend span") == [f"{BEST}, seed 0", f"{BEST}, seed 1"]
    first, second = drawn(page, "#curves", "data.datasets.map((line) => line.borderDash)")[0]
    assert first != second
    page.type("#filter", " seed=1")
    lines = drawn(page, "#curves", "data.datasets.map((line) => line.data.map((p) => p.y))")
    assert lines == [[[17.25, 18.5, 19.75, 21]]]


def test_the_verdict_is_on_the_rows_shown(page):
    page.type("#filter", "-lr=0.001 -hazy, lr=0.0015, dcp")
    assert page.texts("#verdict")[0].startswith(f"{NEXT} has the best PSNR, and")
    expected = stats.ttest_rel(np.add(PSNR[NEXT], 0.1), [9, 8, 9, 9])
    interval = "{:.2f} to {:.2f}".format(*expected.confidence_interval(1 - 0.05 / 10))
    assert page.texts("#leads tbody td") == ["dcp", "behind", "14.73", "", interval, "4 of 4"]
    assert page.texts("#leads .good") == []


def test_verdicts_and_downloads_are_those_of_the_command(page, runs):
    for board in read_boards([runs])[0]:
        page.choose("#set", board.title)
        outcome = contest(board, "psnr")
        assert page.texts("#verdict") == [outcome.verdict]
        assert page.texts("#leads .tag") == [lead.outcome for lead in outcome.leads]
        intervals = [f"{e.low:.2f} to {e.high:.2f}" for e in outcome.leads if e.wins is not None]
        assert page.texts("#leads td:nth-child(5)") == intervals
        if board.title != "ohaze":
            assert page.download(".buttons button", "LaTeX").decode() == as_latex([board])
            assert page.download(".buttons button", "Markdown").decode() == as_markdown([board])
            ours = page.download(".buttons button", "CSV").decode()
            assert cells(ours) == cells(as_csv([board]))


def cells(text):
    lines = csv.reader(io.StringIO(text))
    return [[cell.removesuffix(".0") for cell in line] for line in lines]


def test_a_download_holds_what_is_shown(page):
    page.type("#filter", "0015, small, -hazy")
    page.click("#leaderboard th button", "parameters")
    table = csv.DictReader(io.StringIO(page.download(".buttons button", "CSV").decode()))
    assert [(row["label"], row["rank"]) for row in table] == [(SMALL, "3"), (NEXT, "2")]
    lines = page.download(".buttons button", "LaTeX").decode().split("\\midrule\n")[1].splitlines()
    assert lines[0].startswith(r"small & \underline{19.35}")
    assert lines[1].startswith(r"big lr=0.0015 & \textbf{23.48}")
    assert lines[2] == r"\bottomrule"


def test_a_column_sorts_best_first_then_the_other_way(page):
    page.click("#leaderboard th button", "parameters")
    assert page.texts(NAMES) == ["dcp", SMALL, BEST, NEXT, "hazy input"]
    page.click("#leaderboard th button", "parameters")
    assert page.texts(NAMES) == [BEST, NEXT, SMALL, "dcp", "hazy input"]


def test_a_setting_is_chosen_by_validation(page):
    assert page.texts("#settings h3.key") == ["optimizer.lr"]  # batch_size follows from the model
    advice = "For big, validation chooses 0.0015. The test set would have chosen 0.001."
    assert page.texts(".advice li") == [advice]
    validation, _ = drawn(page, "#settings", "data.datasets[0].data.map((p) => [p.x, p.y])")
    assert validation == [[0, 20], [1, 23], [0, 18]]
    page.click("#leaderboard th button", "val PSNR")
    assert page.texts(NAMES)[:3] == [NEXT, BEST, SMALL]


def test_colours_and_the_chosen_map_outlast_the_filter_and_the_set(page):
    def colours():
        swatches = page.each(f"{NAMES} .swatch", "e.style.background")
        return dict(zip(page.texts(NAMES), swatches, strict=True))

    before = colours()
    assert len(set(before.values())) == len(before)
    page.choose("#right", "error")
    page.type("#filter", "dcp")
    assert page.texts("#panes .layer p") == ["no error map here"]
    page.choose("#set", "ihaze")
    assert colours()["dcp"] == before["dcp"]
    assert page.each("#panes img[alt='error map']", "1") == [1]


def test_panes_wipe_zoom_and_pan_together_by_mouse_and_keyboard(page):
    box = page.box(".frame")
    page.drag(*[(box["x"] + share * box["width"], box["y"] + 50) for share in (0.35, 0.75)])
    assert float(page.each("#wipe", "e.value")[0]) == pytest.approx(0.75, abs=0.011)

    def corners():
        offset = "e.getBoundingClientRect().{0} - e.parentNode.getBoundingClientRect().{0}".format
        return np.array(page.each(".layer img", f"[{offset('x')}, {offset('y')}]"))

    page.press(".frame", "+")
    zoomed, scrolled = corners(), page.js("scrollY")
    assert zoomed[:, 0] == pytest.approx(-box["width"] / 4, abs=1)
    page.press(".frame", "ArrowRight")
    page.press(".frame", "ArrowUp")
    step = np.array([-box["width"], box["height"]]) / 10
    assert corners() == pytest.approx(zoomed + step, abs=1)
    assert page.js("scrollY") == scrolled


def test_a_finger_scrolls_the_page_over_zoomed_panes_and_pans_sideways(phone, report):
    phone.open(f"{report}#zoom=3")
    touch = phone.page.context.new_cdp_session(phone.page)

    def swipe(right, down):
        box = phone.box(".frame")
        before, x, y = phone.js("scrollY"), box["x"] + 0.7 * box["width"], box["y"] + 50
        for step, kind in enumerate(["touchStart", *["touchMove"] * 5]):
            point = {"x": x + step * right / 5, "y": y + step * down / 5}
            touch.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
        touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        return before

    swipe(-80, 0)
    phone.until(lambda: "x=0.7" in phone.js("location.hash"))
    before = swipe(0, -200)
    phone.until(lambda: phone.js("scrollY") > before + 100)


def test_scores_are_in_view_on_a_laptop_and_on_a_phone(page):
    page.choose("#metric", "ciede2000")
    for width, scores in [(390, "th.chosen"), (1280, "th.score")]:  # Firefox stops at 500
        page.resize(width)
        page.until(lambda: page.js("document.documentElement.scrollWidth <= innerWidth"))
        edge, *ends = page.each(f"#leaderboard :is(.scroll, {scores})", RIGHT_EDGE)
        assert 0 < min(ends) <= max(ends) <= edge


def test_maps_have_a_colour_key(page):
    page.choose("#right", "error")
    assert page.texts("#colour-key span") == ["0", "≥ 0.25"]
    (gradient,) = page.each("#colour-key i", "getComputedStyle(e).backgroundImage")
    assert gradient.endswith("rgb(252, 255, 164))")  # the top of Matplotlib's inferno


def test_a_saved_chart_has_its_title_legend_and_axes(page):
    page.settle()
    page.js(
        "{ window.written = []; const kind = CanvasRenderingContext2D.prototype;"
        "const write = kind.fillText;"
        "kind.fillText = function (...all) { written.push(all[0]); write.apply(this, all) } }; 0"
    )
    picture = Image.open(io.BytesIO(page.download("#cost .chart button")))
    assert (picture.width, picture.getpixel((0, 0))) == (1600, (255, 255, 255, 255))
    texts = {
        "PSNR against milliseconds a frame",
        "milliseconds a frame",
        "PSNR on ohaze",
        BEST,
        "dcp",
    }
    assert texts <= set(page.js("written"))


def test_a_click_in_the_scatter_opens_that_image(page):
    points = drawn(page, "#scatter", "data.datasets[0].data.map((p) => [p.y, p.x])")[0]
    assert np.array(points) == pytest.approx(np.transpose([PSNR[BEST], PSNR[NEXT]]) + 0.1)
    assert page.texts(".wins h3") == [
        f"{BEST} is better on 3 images",
        f"{NEXT} is better on 1 image",
    ]
    box = page.box("#scatter canvas")
    x, y = drawn(page, "#scatter", "getDatasetMeta(0).data.map((p) => [p.x, p.y])")[0][3]
    page.drag(*[(box["x"] + x, box["y"] + y)] * 2)
    page.until(lambda: page.texts("#image")[0].startswith("3.png"))
    assert 0 < page.each("#pictures", "e.getBoundingClientRect().top")[0] < 120


def test_odd_words_are_explained_where_they_appear(page):
    assert page.texts("#leaderboard .glossary b") == ["hazy input"]
    page.choose("#set", "ihaze")
    words = ["hazy input", "constant", "(evaluated)", "(quoted)"]
    assert page.texts("#leaderboard .glossary b") == words
    assert set(page.texts("#leads .glossary b")) == set(page.texts("#leads .tag"))
    assert "ConvIR (quoted)" not in page.texts("#leads .name")


def test_names_that_look_like_markup_stay_text(page):
    page.choose("#set", MARKUP)
    page.settle()
    assert page.texts(NAMES)[0].startswith(MARKUP)
    assert page.texts("#unranked td")[0] == MARKUP
    assert page.texts("img[src=x], a[href=x]") == []
    assert "built-in sample" in page.texts(".caution")[0]


def test_a_lead_that_one_seed_could_undo_is_not_called_real(tab, tmp_path, make_run):
    for seed, psnr in enumerate([18.5, 22.5]):
        make_run(tmp_path / str(seed), [psnr] * 5, model="a", seed=seed)
    make_run(tmp_path / "b", [20] * 5, model="b")
    compare([tmp_path], tmp_path / "report.html", overwrite=False)
    tab.open((tmp_path / "report.html").as_uri())
    assert tab.texts("#leads .tag")[0] == "within seed spread"


def test_a_long_leaderboard_comes_in_parts_but_downloads_whole(tab, tmp_path, make_run):
    for number in range(40):
        make_run(tmp_path / str(number), [20 + number], model=f"net{number}")
    compare([tmp_path], tmp_path / "report.html", overwrite=False)
    tab.open((tmp_path / "report.html").as_uri())
    assert len(tab.texts(NAMES)) == 30
    assert tab.download(".buttons button", "LaTeX").decode() == as_latex(read_boards([tmp_path])[0])
    tab.click("#leaderboard .more")
    assert len(tab.texts(NAMES)) == 41


def test_the_file_asks_the_network_for_nothing(phone, report):
    requests = []
    phone.page.on("request", lambda request: requests.append(request.url))
    phone.open(report)
    assert (requests, phone.faults) == ([report], [])
