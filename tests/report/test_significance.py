import math

import numpy as np
import pytest
from scipy import stats

from dehazelab.report.significance import contest, interval


@pytest.mark.parametrize(("metric", "images"), [("psnr", 5), ("ciede2000", 40)])
def test_intervals_match_scipys_paired_test(tmp_path, make_run, boards_in, metric, images):
    scores = np.random.default_rng(0).normal(0, 1, (3, images)) + np.array([[65], [65], [62]])
    for n, (model, psnr) in enumerate(zip("aab", scores.tolist(), strict=True)):
        make_run(tmp_path / str(n), psnr, model=model, seed=n)
    result = contest(boards_in(tmp_path)[0], metric)
    expected = stats.ttest_rel(scores[:2].mean(0), scores[2]).confidence_interval(1 - 0.05 / 3)
    lead = result.leads[0]
    assert (result.leader, lead.rival, result.pairs) == ("a", "b", 3)
    assert (lead.low, lead.high) == pytest.approx(tuple(expected))


def test_hazes_of_one_scene_count_once(tmp_path, make_run, boards_in):
    ours, theirs = [22.0, 21, 26], [20.0, 21.5, 23]
    make_run(tmp_path / "a", np.repeat(ours, 4).tolist(), model="a", draws=4)
    make_run(tmp_path / "b", np.repeat(theirs, 4).tolist(), model="b", draws=4)
    lead = contest(boards_in(tmp_path)[0], "psnr").leads[0]
    expected = stats.ttest_rel(ours, theirs).confidence_interval(1 - 0.05 / 3)
    assert (lead.low, lead.high) == pytest.approx(tuple(expected))


def test_the_best_of_equal_models_seldom_gets_a_lead():
    trials = np.random.default_rng(0).normal(size=(1000, 6, 8))
    false_leads = 0
    for scores in trials:
        *rivals, leader = scores[scores.mean(1).argsort()]
        false_leads += any(interval(leader - rival, math.comb(6, 2))[0] > 0 for rival in rivals)
    assert 10 < false_leads < 60


def test_it_says_when_five_images_cannot_tell(tmp_path, make_run, boards_in):
    make_run(tmp_path / "a", [21, 20, 24, 22, 25], model="a")
    make_run(tmp_path / "b", [20, 21, 22, 23, 24], model="b")
    result = contest(boards_in(tmp_path)[0], "psnr")
    assert result.verdict == "a has the best PSNR, but 5 images cannot tell it from b."
    outcomes = [(lead.outcome, lead.wins) for lead in result.leads]
    assert outcomes == [("cannot tell", 3), ("behind", 5)]


def test_a_lead_smaller_than_the_seeds_spread_is_not_called_real(tmp_path, make_run, boards_in):
    make_run(tmp_path / "a0", [18.5] * 5, model="a")
    make_run(tmp_path / "a1", [22.5] * 5, model="a", seed=1)
    make_run(tmp_path / "b", [20] * 5, model="b")
    assert contest(boards_in(tmp_path)[0], "psnr").leads[0].outcome == "within seed spread"


@pytest.mark.parametrize("psnr", [[20], [20, math.inf]])
def test_one_image_or_an_infinite_score_gives_no_interval(tmp_path, make_run, boards_in, psnr):
    make_run(tmp_path / "a", psnr)
    assert contest(boards_in(tmp_path)[0], "psnr").leads[0].outcome == "not tested"


def test_a_cut_off_scores_file_gives_no_interval(tmp_path, make_run, boards_in):
    file = make_run(tmp_path / "a").scores_file
    file.write_text("\n".join(file.read_text().splitlines()[:4]))
    assert contest(boards_in(tmp_path)[0], "psnr").leads[0].outcome == "not tested"


def test_a_quoted_figure_takes_no_part(tmp_path, make_run, make_quoted, boards_in):
    make_run(tmp_path / "a")
    make_quoted(tmp_path / "paper", "ConvIR", 40)
    result = contest(boards_in(tmp_path)[0], "psnr")
    assert (result.leader, [lead.rival for lead in result.leads]) == ("tglnet", ["hazy input"])
    assert result.pairs == 1
    assert result.verdict.startswith("tglnet has the best PSNR of the measured rows")
