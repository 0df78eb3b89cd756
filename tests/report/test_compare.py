import csv
import shutil
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from markdown_it import MarkdownIt

from dehazelab.errors import UserError
from dehazelab.io import console
from dehazelab.report.compare import compare


def test_its_own_page_is_refreshed_but_no_other_file(tmp_path, make_run):
    make_run(tmp_path / "runs" / "a")
    output = tmp_path / "résumé 1.HTML"
    output.write_text("<!doctype html>mine")
    with pytest.raises(UserError, match="--overwrite"):
        compare([tmp_path / "runs"], output, overwrite=False)
    assert output.read_text() == "<!doctype html>mine"
    compare([tmp_path / "runs"], output, overwrite=True)
    make_run(tmp_path / "runs" / "b", model="newcomer")
    compare([tmp_path / "runs"], output, overwrite=False)
    assert "newcomer" in output.read_text(encoding="utf-8")


@pytest.mark.parametrize(("name", "message"), [("a.pdf", r"\.csv"), ("a.html", "No runs in")])
def test_mistakes_are_named(tmp_path, name, message):
    with pytest.raises(UserError, match=message):
        compare([tmp_path], tmp_path / name, overwrite=False)


def test_unfinished_and_damaged_runs_are_listed_and_not_ranked(tmp_path, make_run, capsys):
    make_run(tmp_path / "good")
    make_run(tmp_path / "crashed", status="failed", error="out of\nmemory")
    make_run(tmp_path / "killed", status="running")
    make_run(tmp_path / "no-summary").summary_file.unlink()
    make_run(tmp_path / "cut-summary").summary_file.write_text('{"status": "fin')
    make_run(tmp_path / "bad-config").config_file.write_text("a: [")
    make_run(tmp_path / "bad-scores").scores_file.write_text("image;psnr\n1;2,5\n")
    with make_run(tmp_path / "busy", status="running").hold():
        compare([tmp_path], tmp_path / "table.csv", overwrite=False)
    printed = capsys.readouterr().out.partition("Not ranked")[2]
    statuses = dict(line.split()[:2] for line in printed.splitlines() if str(tmp_path) in line)
    damaged = dict.fromkeys(["no-summary", "cut-summary", "bad-config", "bad-scores"], "damaged")
    assert statuses == {"crashed": "failed", "killed": "interrupted", "busy": "running"} | damaged
    assert "out of memory" in printed
    with (tmp_path / "table.csv").open(encoding="utf-8") as file:
        assert [row["runs"] for row in csv.DictReader(file)] == ["good", ""]


def test_the_file_is_written_even_if_nobody_reads_the_printout(tmp_path, make_run, monkeypatch):
    make_run(tmp_path / "a")
    monkeypatch.setattr(console, "print_table", Mock(side_effect=BrokenPipeError))
    with pytest.raises(BrokenPipeError):
        compare([tmp_path], tmp_path / "table.md", overwrite=False)
    assert (tmp_path / "table.md").exists()


@pytest.fixture
def exported(tmp_path, make_run):
    def export(model, suffix):
        make_run(tmp_path / "a", [20.123456], model=model)
        compare([tmp_path], tmp_path / f"table{suffix}", overwrite=False)
        return (tmp_path / f"table{suffix}").read_text(encoding="utf-8")

    return export


def test_csv_keeps_every_digit_and_no_formula(exported):
    row = next(csv.DictReader(exported("=1+1", ".csv").splitlines()))
    assert (row["model"], row["psnr"], row["split"]) == ("'=1+1", "20.123456", "test")


def test_markdown_renders_names_as_text(exported):
    html = MarkdownIt().enable("table").render(exported("a|*b*\n<i>[c](d)", ".md"))
    assert ">a|*b* &lt;i&gt;[c](d)</td>" in html
    assert "<strong>20.12</strong>" in html


def test_runs_of_earlier_releases_are_shown(tmp_path, capsys):
    released = Path(__file__).parents[1] / "released"
    compare([shutil.copytree(released, tmp_path / "runs")], tmp_path / "a.html", overwrite=False)
    printed = capsys.readouterr().out
    assert "14.91" in printed
    assert "interrupted" in printed
    assert "damaged" not in printed


def test_reports_do_not_load_torch():
    code = "import sys, dehazelab.report.compare; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
