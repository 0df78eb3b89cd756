import re

import pytest
from markdown_it import MarkdownIt
from scipy import stats

from dehazelab.errors import UserError
from dehazelab.report.papers.page import render, write_results
from dehazelab.report.results import read_results
from dehazelab.runs.folder import find_runs

COMMAND = "python -m dehazelab.train experiment=tglnet_activation seed=0,1,2"


@pytest.fixture
def ablation(make_run, tmp_path):
    """Writes a run of TGL-Net-Mix for each score."""

    def write(activation, scores, steps=40, command=COMMAND):
        config = {
            "model": {"name": "tglnet", "activation": activation, "resample": True},
            "schedule": {"alpha": 0.2, "guide": "fdcp"},
            "data": {"name": "mix", "weights": {"nyu": 15988, "ntire18": 4860}, "crop": [24, 32]},
            "steps": steps,
            "batch_size": 2,
        }
        for seed, score in enumerate(scores):
            folder = tmp_path / f"{activation}-{steps}-{seed}"
            make_run(folder, [score], seed=seed, config=config, test_set="ntire18", command=command)

    return write


def page_of(folder):
    return render(read_results(find_runs([folder]))[0])


def line(page, start):
    return next(x for x in page.splitlines() if x.startswith(f"| {start} |"))


@pytest.mark.parametrize(
    ("elu", "relu", "verdict"),
    [
        ([20.0, 20.2, 20.1], [19.0, 19.3, 19.1], "held"),
        ([18.0, 18.2, 18.1], [19.0, 19.3, 19.1], "did not hold"),
        ([19.0, 20.2, 19.6], [19.0, 19.3, 19.1], "cannot be judged"),
    ],
)
def test_a_claim_is_judged_as_by_scipys_t_test(ablation, tmp_path, elu, relu, verdict):
    ablation("elu", elu)
    ablation("relu", relu)
    claim = line(page_of(tmp_path), "ELU beats ReLU")
    low, high = stats.ttest_ind(elu, relu).confidence_interval()
    assert f"**{verdict}**" in claim
    assert f"is {abs(low + high) / 2:.2f} " in claim
    assert f"± {(high - low) / 2:.2f} " in claim


def test_one_seed_or_unequal_lengths_settle_nothing(ablation, tmp_path):
    ablation("elu", [30])
    ablation("relu", [10])
    assert re.search("cannot be judged.*one seed", line(page_of(tmp_path), "ELU beats ReLU"))
    ablation("elu", [31, 31.1, 31.2], steps=80)
    page = page_of(tmp_path)
    assert re.search("cannot be judged.*differ in length", line(page, "ELU beats ReLU"))
    assert "31.10 ± 0.10" in line(page, "ELU")


def test_a_claim_with_rivals_that_were_not_run_is_left_open(ablation, tmp_path):
    ablation("elu", [20.0, 20.1, 20.2])
    assert "cannot be judged" in line(page_of(tmp_path), "α = 0.2 is best")


def test_a_figure_stands_beside_the_papers_with_its_method(ablation, tmp_path):
    ablation("elu", [20, 21, 22])
    page = page_of(tmp_path)
    assert line(page, "TGL-Net-Mix") == "| TGL-Net-Mix | – *(15.48)* | 21.00 ± 1.00 | – | 1 |"
    assert line(page, "1") == "| 1 | ohaze | 40 × 2 × 24×32 | 3 |  | Laptop × 2 |"
    assert f"# 1\n{COMMAND}\n" in page


def test_a_command_stays_text(ablation, tmp_path):
    ablation("elu", [20], command=f"{COMMAND} 'name=\n```\n<script>'")
    assert "<script>" not in MarkdownIt().render(page_of(tmp_path))


def test_runs_of_no_experiment_fill_no_table(ablation, tmp_path):
    ablation("elu", [20], command="python -m dehazelab.train model=tglnet")
    with pytest.raises(UserError, match="experiment=NAME"):
        write_results([tmp_path], tmp_path / "results.md", overwrite=False)
    assert not (tmp_path / "results.md").exists()
