"""Whatever is wrong with one run's files, it is listed as damaged and the others are compared."""

import itertools
import json
import os
from dataclasses import fields

import pytest

from dehazelab.report.compare import compare, read_boards
from dehazelab.report.dashboard.page import standalone_page
from dehazelab.report.exports import as_csv, as_markdown
from dehazelab.report.latex import as_latex
from dehazelab.runs.folder import Summary

LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
MERGES = "a0: &a0 {x: 1}\n" + "".join(
    f"a{n + 1}: &a{n + 1} {{<<: [*a{n}, *a{n}]}}\n" for n in range(60)
)
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(900))
BINARY = bytes(range(256)) * 10
TABLES = (as_csv, as_markdown, as_latex)
DAMAGE = {
    "deep config": ("config.yaml", "a: " + "{a: " * 900 + "1" + "}" * 900, "nested"),
    "deeper config": ("config.yaml", "a: " + "[" * 200_000 + "]" * 200_000, "nest"),
    "deep by aliases": ("config.yaml", CHAIN, "nested"),
    "alias bomb": ("config.yaml", LAUGHS, "aliases"),
    "merge bomb": ("config.yaml", MERGES, "aliases"),
    "holds itself": ("config.yaml", "a: &a [*a]", "aliases"),
    "python in config": ("config.yaml", "a: !!python/name:os.getcwd", "constructor"),
    "empty config": ("config.yaml", "", "no keys"),
    "wrong section": ("config.yaml", "data: [1]", "list"),
    "binary config": ("config.yaml", BINARY, "decode"),
    "huge config": ("config.yaml", "a: " + "x" * 2_000_000, "larger"),
    "deep summary": ("summary.json", "[" * 5000 + "]" * 5000, "keys"),
    "deep field": ("summary.json", '{"a":' * 100_000 + "1" + "}" * 100_000, "nested"),
    "binary summary": ("summary.json", BINARY, "decode"),
    "binary scores": ("scores.csv", BINARY, "decode"),
    "ragged scores": ("scores.csv", "set,image\na,b,c\n", "scores.csv"),
    "huge cell": ("scores.csv", "set,image\n" + "x" * 1_000_000, "larger"),
    "no step": ("metrics.csv", "loss\n1\n", "lacks 'step'"),
    "endless step": ("metrics.csv", "step,loss\ninf,1\n", "step is inf"),
}


def only_problem(folder):
    (board,), _, (problem,) = read_boards([folder])
    assert [row.label for row in board.rows] == ["tglnet", "hazy input"]
    assert (problem.name, problem.status) == ("bad", "damaged")
    return problem.reason


@pytest.fixture
def bad(tmp_path, make_run):
    make_run(tmp_path / "good")
    return make_run(tmp_path / "bad", model="other")


@pytest.mark.parametrize(("file", "content", "cause"), DAMAGE.values(), ids=DAMAGE)
def test_a_damaged_file_is_named_with_its_cause(tmp_path, bad, file, content, cause):
    (bad.folder / file).write_bytes(content if isinstance(content, bytes) else content.encode())
    reason = only_problem(tmp_path)
    assert file in reason
    assert cause in reason


@pytest.mark.parametrize("file", ["config.yaml", "summary.json", "scores.csv", "metrics.csv"])
def test_a_pipe_or_a_vast_file_is_not_read(tmp_path, bad, file):
    os.truncate(bad.folder / file, 10**10)
    assert "larger" in only_problem(tmp_path)
    (bad.folder / file).unlink()
    os.mkfifo(bad.folder / file)
    assert "not a file" in only_problem(tmp_path)


def test_no_value_of_any_field_stops_a_report(tmp_path, make_run):
    values = [None, True, -1, 1e308, 10**400, "x", "\ud800", [[]], [{}], {"ohaze": {"psnr": []}}]
    make_run(tmp_path / "good")
    original = make_run(tmp_path / "good too", seed=1)
    places = [(field.name,) for field in fields(Summary)]
    places += [("test_sets", "ohaze", fact) for fact in ("images", "seen", "fingerprint", "split")]
    places += [("test", "ohaze", "psnr"), ("latency", "ms"), ("stages", 0, "last_step")]
    for number, (*path, last) in enumerate(places):
        for index, value in enumerate(values):
            summary = parent = json.loads(original.summary_file.read_text())
            for key in path:
                parent = parent[key]
            parent[last] = value
            folder = tmp_path / f"{number}-{index}"
            folder.mkdir()
            (folder / "summary.json").write_text(json.dumps(summary))
            for file in (original.config_file, original.scores_file, original.curves_file):
                (folder / file.name).hardlink_to(file)
    boards, results, problems = read_boards([tmp_path])
    for text in (standalone_page(boards, results, problems), *(f(boards) for f in TABLES)):
        assert b"tglnet" in text.encode()
    assert len(problems) > len(places) * len(values) / 2


def test_no_value_of_any_setting_stops_a_report(tmp_path, make_run):
    values = ["null", "[]", ".nan", "2020-01-01", "'${oc.env:HOME}'", "'${'", "{1: {null: ???}}"]
    values += ["!!binary AAA=", "!!set {a}", "!!pairs [a: 1]", "0x" + "f" * 5000]
    places = ["seed: %s", "data: %s", "data: {crop: %s}", "data: {haze: %s}", "model: {name: %s}"]
    places += ["schedule: {alpha: %s, stages: []}", "model: {name: gainnet, side: %s}"]
    for number, (place, value) in enumerate(itertools.product(places, values)):
        run = make_run(tmp_path / str(number))
        sections = {"data": "data: {crop: [1, 1], augment: []}", place.split(":")[0]: place % value}
        run.config_file.write_text("\n".join(sections.values()))
    assert "dehazelab.train" in standalone_page(*read_boards([tmp_path]))


def test_aliases_that_pyyaml_itself_writes_are_read(tmp_path, make_run):
    crop = [64, 64]
    run = make_run(tmp_path / "a", config={"crop": crop, "size": crop})
    assert "*id001" in run.config_file.read_text()
    assert run.read_config()["size"] == crop


def test_odd_folders_and_pictures_cost_nothing(tmp_path, make_run, capsys):
    run = make_run(tmp_path / "a", pictures=["output", "hazy"])
    (run.sample_folder("ohaze", "0.png") / "output.jpg").write_bytes(BINARY)
    run.folder.rename(tmp_path / os.fsdecode(b"caf\xe9"))
    (tmp_path / "loop").symlink_to(tmp_path)
    compare([tmp_path], tmp_path / "report.html", overwrite=False)
    assert "Not ranked" not in capsys.readouterr().out
