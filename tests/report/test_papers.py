import re
import shutil
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from scipy import stats

from dehazelab.errors import UserError
from dehazelab.report.papers.measured import measure
from dehazelab.report.papers.page import render, write_results
from dehazelab.report.papers.record import Record
from dehazelab.report.results import read_results
from dehazelab.runs.folder import find_runs

COMMAND = "python -m dehazelab.train experiment=tglnet_activation seed=0,1,2"


@pytest.fixture
def ablation(make_run, tmp_path):
    """Writes a run of TGL-Net-Mix for each score."""

    def write(activation, scores, steps=40, command=COMMAND, **fields):
        config = {
            "model": {"name": "tglnet", "activation": activation, "resample": True},
            "schedule": {"alpha": 0.2, "guide": "fdcp"},
            "data": {"name": "mix", "weights": {"nyu": 15988, "ntire18": 4860}, "crop": [24, 32]},
            "steps": steps,
            "batch_size": 2,
        }
        for seed, score in enumerate(scores):
            folder = tmp_path / f"{activation}-{steps}-{seed}"
            make_run(
                folder,
                [score],
                seed=seed,
                config=config,
                test_set="ntire18",
                command=command,
                **fields,
            )

    return write


def page_of(folder):
    return render(measure(read_results(find_runs([folder]))[0]))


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


def test_the_manuals_results_are_those_of_the_recorded_figures():
    docs = Path(__file__).parents[2] / "docs"
    assert render(Record.load(docs / "results.yaml")) == (docs / "results.md").read_text("utf-8")


@pytest.fixture
def record(tmp_path):
    """Records the runs so far, deletes them, and returns the page."""

    def run():
        page = tmp_path / "results.md"
        write_results([tmp_path], page, overwrite=True, record_file=tmp_path / "results.yaml")
        for each in find_runs([tmp_path]):
            shutil.rmtree(each.folder)
        return page.read_text("utf-8")

    return run


def test_recorded_figures_outlive_their_runs_and_are_judged_with_new_ones(ablation, record):
    ablation("elu", [20.0, 20.2, 20.1])
    record()
    ablation("relu", [19.0, 19.3, 19.1], command=f"{COMMAND} model.activation=relu")
    page = record()
    assert "**held**" in line(page, "ELU beats ReLU")
    assert line(page, "ELU") == "| ELU | – | 20.10 ± 0.10 | – | 1 |"
    assert record() == page


def test_a_new_run_replaces_a_recorded_figure_unless_it_is_shorter(ablation, record):
    for score, steps, shown in ((20, 40, "20.00"), (21, 40, "21.00"), (30, 4, "21.00")):
        ablation("elu", [score], steps, command=f"{COMMAND} name={score}")
        page = record()
        assert shown in line(page, "ELU")
    assert re.findall(r"name=(\d+)", page) == ["21"]


def test_figures_from_other_images_do_not_join_a_recorded_column(ablation, record, capsys):
    ablation("elu", [20])
    ablation("relu", [19])
    record()
    ablation("elu", [30], facts={"fingerprint": "other"})
    assert "20.00" in line(record(), "ELU")
    assert "scored other images" in capsys.readouterr().err


def test_another_file_is_not_overwritten_as_the_record(ablation, record, tmp_path):
    ablation("elu", [20])
    (tmp_path / "results.yaml").write_text("mine: 1")
    with pytest.raises(UserError, match="not a file that"):
        record()
    assert (tmp_path / "results.yaml").read_text() == "mine: 1"
