"""The page in headless Chromium. Every test also fails on a console error or a request."""

import math
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from dehazelab.report.compare import compare

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--no-first-run",
]
MARKUP = '</script><img src="x" onerror="document.title=1"><a href="x">%{x}</a>&amp;'
KINDS = ("hazy", "output", "clear", "error", "transmission")

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="chromium is not on PATH")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@contextmanager
def opened(browser, folder):
    """The page for these runs, and a list that gathers its errors and requests."""
    output = folder / "report.html"
    compare([folder], output, overwrite=False)
    faults = []
    with browser.new_page(offline=True) as page:
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message))
        page.on(
            "request", lambda request: request.url != output.as_uri() and faults.append(request)
        )
        page.goto(output.as_uri())
        yield settled(page), faults


def settled(page):
    page.wait_for_selector("body[aria-busy=false]")
    return page


@pytest.fixture(scope="module")
def report(browser, tmp_path_factory, make_run):
    folder = tmp_path_factory.mktemp("runs")
    for model, lr, psnr, parameters in [("big", 1e-3, 24, 10_000), ("small", 1e-2, 22, 900)]:
        for seed in (0, 1):
            make_run(
                folder / f"{model}{seed}",
                [psnr + seed, psnr - 3, psnr + 1],
                model=model,
                seed=seed,
                parameters=parameters,
                config={"optimizer": {"lr": lr}},
                pictures=KINDS,
            )
    prior = {"kind": "evaluate", "seed": None, "parameters": 0, "trained_on": []}
    make_run(folder / "dcp", [9, 8, 9], model="dcp", pictures=KINDS[:2], **prior)
    stages = [{"name": MARKUP, "first_step": step} for step in (0, 20)]
    for n, psnr in enumerate([20, 21, math.inf]):
        odd = {"name": MARKUP, "model": MARKUP, "test_set": MARKUP, "stages": stages}
        odd["config"] = {MARKUP: f"{n}{MARKUP}"}
        make_run(folder / f"odd{n}", [psnr, 20], data="sample", pictures=KINDS[:2], **odd)
    make_run(folder / "failed", status="failed", name=MARKUP, error=MARKUP)
    with opened(browser, folder) as result:
        yield result


@pytest.fixture
def page(report):
    page, faults = report
    if page.input_value("#filter"):
        page.fill("#filter", "")
    if page.locator("#board :checked").text_content() != "ohaze":
        page.select_option("#board", label="ohaze")
    yield settled(page)
    assert not faults


def models(page):
    return [text.strip() for text in page.locator(".board td.model:visible").all_inner_texts()]


def test_a_column_sorts_best_first_then_the_other_way(page):
    board = page.locator(".board:visible")
    board.get_by_role("button", name="parameters").click()
    assert models(page) == ["dcp", "small", "big", "hazy input"]
    board.get_by_role("button", name="parameters").click()
    assert models(page) == ["big", "small", "dcp", "hazy input"]
    board.get_by_role("button", name="PSNR").click()
    assert models(page) == ["big", "small", "hazy input", "dcp"]


def test_the_filter_narrows_every_section(page):
    page.fill("#filter", "LR=0.01")
    assert models(settled(page)) == ["small", "hazy input"]
    expect(page.locator("#panes figcaption span")).to_have_text(["Reference", "small"])
    expect(page.locator("#curves .legend span")).to_have_text(["small"])
    drawn = page.evaluate("document.querySelector('#curves .plot').data.flatMap(t => t.text ?? [])")
    assert set(filter(None, drawn)) == {"small0", "small1"}


def test_dragging_one_pane_wipes_and_zooms_them_all(page):
    frame = page.locator(".frame").nth(1)
    box = frame.bounding_box()
    grip, goal = ({"x": share * box["width"], "y": 50} for share in (0.35, 0.75))
    frame.drag_to(frame, source_position=grip, target_position=goal)
    assert float(page.input_value("#wipe")) == pytest.approx(75, abs=1)
    page.fill("#wipe", "20")
    expect(page.locator(".before").last).to_have_css("clip-path", "inset(0px 80% 0px 0px)")
    frame.dblclick()
    expect(page.locator(".layer img").last).to_have_css("transform", "matrix(3, 0, 0, 3, 0, 0)")


def test_the_worst_image_comes_first_and_maps_can_be_shown(page):
    expect(page.locator("#scenes span")).to_have_text(["1.png", "0.png", "2.png"])
    expect(page.locator("#panes figcaption b").first).to_have_text("PSNR 21.00")
    page.select_option("#after", "error")
    expect(page.locator("#panes img[alt='error map']")).to_have_count(2)
    expect(page.locator("#panes figure").last).to_contain_text("no error map")


def test_charts_and_the_matrix_hold_the_scores(page):
    plot = "[...document.querySelectorAll('{} .plot')].at(-1)".format
    assert page.evaluate(plot("#curves") + ".layout.shapes.map(line => line.x0)") == [21]
    points = page.evaluate(plot("#settings") + ".data.filter(t => t.marker).map(t => [t.x, t.y])")
    assert points == [[[0.01], [21.5]], [[0.001], [23.5]]]
    expect(page.locator("#transfer tr", has_text="big")).to_contain_text("23.50")


def test_the_table_downloads(page):
    with page.expect_download() as download:
        page.get_by_role("button", name="LaTeX").click()
    assert rb"\textbf{23.50} $\pm$ 0.24" in download.value.path().read_bytes()


def test_names_that_look_like_markup_stay_text(page):
    page.select_option("#board", label=MARKUP)
    assert models(settled(page))[0] == MARKUP
    expect(page.locator("#unranked td").first).to_have_text(MARKUP)
    expect(page.locator("#curves .annotation-text").first).to_have_text(MARKUP)
    expect(page.locator("img[src=x], svg a")).to_have_count(0)
    expect(page.locator(".caution")).to_contain_text("built-in sample")


def test_a_phone_needs_no_sideways_scrolling(page):
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 390")
    page.set_viewport_size({"width": 1280, "height": 720})


def test_a_run_without_scores_still_shows_its_curves(browser, tmp_path, make_run):
    make_run(tmp_path / "early", status="interrupted", test={})
    with opened(browser, tmp_path) as (page, faults):
        expect(page.locator("#curves .legend")).to_have_text("early (interrupted)")
        expect(page.locator("#leaderboard")).to_contain_text("No run has test scores yet")
    assert not faults
