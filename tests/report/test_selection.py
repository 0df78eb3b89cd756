import pytest

from dehazelab.errors import UserError
from dehazelab.report.selection import choose_columns, choose_rows, choose_sets


@pytest.fixture(scope="module")
def boards(tmp_path_factory, make_run, boards_in):
    folder = tmp_path_factory.mktemp("runs")
    for psnr, lr in [(22, 0.001), (21, 0.0015)]:
        config = {"optimizer": {"lr": lr}, "crop": [8, 8]}
        make_run(folder / str(lr), [psnr] * 5, ciede2000=[psnr] * 5, config=config)
    make_run(folder / "fdcp", [20] * 5, model="fdcp")
    make_run(folder / "dcp", [19] * 5, model="dcp")
    make_run(folder / "named", [18] * 5, label="Ours, as published", test_set="ihaze")
    return boards_in(folder)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        (["DCP,tglnet"], ["dcp", "tglnet lr=0.001", "tglnet lr=0.0015"]),
        (["lr=1e-3", "hazy"], ["tglnet lr=0.001", "hazy input", "hazy input"]),
        (["tglnet crop=[8,8] optimizer.lr=0.0015 as TGL-Net, fdcp"], ["TGL-Net", "fdcp"]),
        (["Ours, as published"], ["Ours, as published"]),
    ],
)
def test_rows_come_in_the_order_typed(boards, typed, expected):
    assert [row.label for board in choose_rows(boards, typed) for row in board.rows] == expected


def test_sets_come_in_the_order_typed(boards):
    assert [board.title for board in choose_sets(boards, ["IHAZE,ohaze"])] == ["ihaze", "ohaze"]


def test_the_first_column_ranks_the_rows(boards):
    board, _ = choose_columns(boards, ["CIEDE2000,params"])
    assert (board.metrics, board.costs) == (["ciede2000"], ["parameters"])
    assert [row.label for row in board.rows[:2]] == ["fdcp", "tglnet lr=0.0015"]


@pytest.mark.parametrize(
    ("choose", "typed", "message"),
    [
        (choose_rows, "cap", "No row matches 'cap'. Choose from: tglnet lr=0.001; "),
        (choose_rows, "tglnet as Ours", "Several rows of ohaze would be called Ours"),
        (choose_sets, "nyu", "Choose from: ohaze; ihaze"),
        (choose_columns, "lpips", "Choose from: psnr; ciede2000; parameters"),
        (choose_columns, "macs", "needs a metric"),
    ],
)
def test_a_mistake_is_told_the_choices(boards, choose, typed, message):
    with pytest.raises(UserError, match=message):
        choose(boards, [typed])
