import re
import shutil
import subprocess

import pytest
from typer.testing import CliRunner

from dehazelab.cli.compare import app
from dehazelab.report.latex import as_latex
from dehazelab.report.tables import compact

ARTICLE = r"""\documentclass[twocolumn]{article}
\usepackage{booktabs}\usepackage{graphicx}
\begin{document}Results.\input{table}\end{document}"""
NASTY = r"*[a]_b & 5% \input{x} $ ~^ <α> é #"


def lines(table):
    body = table.partition("\\midrule\n")[2].partition("\n\\bottomrule")[0]
    return [line.removesuffix(r" \\").split(" & ") for line in body.splitlines()]


@pytest.fixture(scope="module")
def paper(tmp_path_factory, make_run, make_quoted):
    """Our runs, a rival's folders of results and a quoted figure, on two test sets."""
    folder = tmp_path_factory.mktemp("paper")
    results = {"kind": "evaluate", "model": "results", "parameters": None, "latency": {}}
    for name, psnr in {"ohaze": 24, "ihaze": 19}.items():
        where = {"data": name, "test_set": name}
        make_run(folder / f"ours {name}", [psnr] * 5, label="Ours", macs=1_204_000_000, **where)
        rival = results | {"label": "ConvIR", "network_fingerprint": name, "trained_on": []}
        make_run(folder / f"rival {name}", [21] * 5, **rival, **where)
    make_quoted(folder / "quoted", "FFA-Net", 22.12, parameters=4_456_000)
    return folder


def test_a_row_is_a_method_and_the_user_chooses_rows_and_columns(paper, tmp_path):
    arguments = ["compare", str(paper), "-o", str(tmp_path / "table.tex"), "--sets", "ohaze,ihaze"]
    arguments += ["--rows", "FFA,ConvIR,Ours", "--columns", "psnr,parameters,macs,latency"]
    assert CliRunner().invoke(app, arguments).exit_code == 0
    table = (tmp_path / "table.tex").read_text()
    assert r"& \multicolumn{1}{c}{O-HAZE} & \multicolumn{1}{c}{I-HAZE} &" in table
    assert lines(table) == [
        [r"FFA-Net$^\dagger$", r"\underline{22.12}", "--", "4.46M", "--", "--"],
        ["ConvIR", "21.00", r"\textbf{21.00}", "--", "--", "--"],
        ["Ours", r"\textbf{24.00}", r"\underline{19.00}", "1.00K", "1.20G", "5.0"],
    ]
    assert "Quoted from Table 2 of its paper" in table


def test_where_lower_is_better_the_lowest_is_bold(tmp_path, make_run, boards_in):
    make_run(tmp_path / "a", [20] * 5, ciede2000=[31] * 5)
    _, hazy = lines(as_latex(boards_in(tmp_path)))
    assert hazy[1:3] == [r"\underline{12.00}", r"\textbf{28.00}"]


def test_names_are_set_as_text(tmp_path, make_run, boards_in):
    make_run(tmp_path / "a", label=r"a_b & 5% \input{x}")
    assert r"a\_b \& 5\% \textbackslash{}input\{x\} & " in as_latex(boards_in(tmp_path))


@pytest.mark.parametrize(
    ("number", "text"),
    [(0, "0"), (443, "443"), (3671, "3.67K"), (550_284, "550K"), (999_999, "1.00M")],
)
def test_sizes_have_three_figures(number, text):
    assert compact(number) == text


def compiled(table, folder):
    """TeX's log, with the factor by which each table was shrunk."""
    (folder / "table.tex").write_text(table, encoding="utf-8")
    (folder / "paper.tex").write_text(ARTICLE.replace(r"\begin", r"\pdfcompresslevel=0\begin"))
    command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout
    scales = re.findall(rb"\n(0?\.\d+) 0 0 0?\.\d+ 0 0 cm", (folder / "paper.pdf").read_bytes())
    return done.stdout, [float(scale) for scale in scales]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on PATH")
@pytest.mark.parametrize(
    ("sets", "methods", "name"), [(1, 3, "Net"), (4, 7, "Net"), (9, 45, NASTY * 3)]
)
def test_it_fits_a_two_column_article(
    tmp_path, make_run, make_quoted, boards_in, sets, methods, name
):
    for index in range(methods + sets):
        for seed in (0, 1):
            test_set = f"set_{max(0, index - methods)}"
            fields = {"label": f"{name}{index}", "test_set": test_set, "macs": 10**9, "seed": seed}
            make_run(tmp_path / "runs" / f"{index}-{seed}", [20 + seed], **fields)
    make_quoted(
        tmp_path / "runs" / "q", "Old", 18, "set_0", source="https://example.org/" + "x" * 200
    )
    log, scales = compiled(as_latex(boards_in(tmp_path / "runs")), tmp_path)
    assert not re.search("Overfull|too large", log), log
    assert min(scales, default=1) > 0.7
    assert scales or sets == 1
