from pathlib import Path

import pytest

from dehazelab.report.compare import read_boards

SOURCE = "Cui et al. (2024), Table 3"


def test_a_quoted_figure_joins_the_board_of_its_test_set(evaluate):
    evaluate("weights=cap", "data=ohaze")
    figures = "+quoted.psnr=99", "+quoted.lpips=0.2", "+quoted.parameters=8.63e6"
    (run,) = evaluate("name=ConvIR", "data=OHaze", *figures, f"source={SOURCE}")
    (board,) = read_boards([Path("scored")])[0]
    row = board.rows[0]
    assert (row.label, row.score("psnr").mean, row.parameters) == ("ConvIR (quoted)", 99, 8_630_000)
    assert (board.directions["lpips"], run.read_summary().source) == (-1, SOURCE)


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["+quoted.psnr=20"], "name="),
        (["name=A", "+quoted.pnsr=20"], "Did you mean 'psnr'"),
        (["name=A", "+quoted.psnr=20dB"], "is a number"),
        (["name=A", "+quoted.macs=1e9"], "at least one score"),
        (["name=A", "+quoted.psnr=20", "weights=dcp"], "of their own"),
        (["name=A", "+quoted.psnr=20", "data=ohaze,ihaze"], "one test set"),
    ],
)
def test_mistakes_are_explained(evaluate, refusal, arguments, named):
    assert named in refusal(evaluate, "data=ohaze", *arguments)
