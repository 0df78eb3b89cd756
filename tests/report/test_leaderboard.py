import math

import numpy as np
import pytest

from dehazelab.report.tables import tabulate


def texts(board):
    table = tabulate(board)
    titles = [column.title for column in table.columns]
    return [dict(zip(titles, map(str, cells), strict=True)) for cells in table.rows]


def labels(board):
    return [row.label for row in board.rows if not row.baseline]


def test_seeds_form_one_row_and_a_repeated_seed_counts_once(tmp_path, make_run, boards_in):
    for name, seed, psnr in [("a", 0, 20), ("again", 0, 22), ("b", 1, 24), ("c", 2, 27)]:
        make_run(tmp_path / name, [psnr, psnr + 2], seed=seed)
    ((row, hazy),) = [board.rows for board in boards_in(tmp_path)]
    assert row.seeds == 3
    assert row.score("psnr").mean == pytest.approx(np.mean([22, 25, 28]))
    assert row.score("psnr").spread == pytest.approx(np.std([22, 25, 28], ddof=1))
    assert row.per_image["psnr"] == {"0.png": 24, "1.png": 26}
    assert (hazy.label, hazy.score("psnr").mean) == ("hazy input", 10.5)


def test_where_and_how_a_run_was_logged_is_no_part_of_the_experiment(tmp_path, make_run, boards_in):
    for n in (0, 1):
        config = {"name": n, "resume": n, "logger": {"mode": n}}
        config["data"] = {"name": "ohaze", "root": n, "workers": n}
        make_run(tmp_path / str(n), seed=n, config=config)
    (board,) = boards_in(tmp_path)
    assert (board.keys, board.rows[0].seeds) == ([], 2)


FLIP, TURN = {"name": "flip", "p": 0.5}, {"name": "turn", "p": 1, "limit": 9}


@pytest.mark.parametrize(
    ("configs", "keys"),
    [
        ([{"s": {"lr": 1, "clip": 1}}, {"s": {"lr": 2, "clip": 1.0}}], ["s.lr"]),
        ([{"init": None}, {"init": "outputs/a"}], ["init"]),
        ([{"s": {"name": "a", "x": 1}}, {"s": {"name": "b", "x": 2, "y": 3}}], ["s.name"]),
        ([{"s": {"name": n, "x": x}} for n, x in ("a1", "a2", "b1")], ["s.name", "s.x"]),
        ([{"s": {"alpha": a, "stages": [{"weight": a}]}} for a in (1, 2)], ["s.alpha"]),
        ([{"s": {"augment": a}} for a in ([FLIP], [FLIP, TURN])], ["s.augment.1.name"]),
        ([{"s": {"crop": [side, side]}} for side in (64, 128)], ["s.crop"]),
    ],
)
def test_only_settings_that_differ_in_their_own_right_are_shown(
    tmp_path, make_run, boards_in, configs, keys
):
    for n, config in enumerate(configs):
        make_run(tmp_path / str(n), config=config)
    (board,) = boards_in(tmp_path)
    assert board.keys == keys
    assert len({row.label for row in board.rows}) == len(configs) + 1


def test_equal_settings_on_other_training_files_are_not_seeds(tmp_path, make_run, boards_in):
    for seed, fingerprint in enumerate(["aa", "bb"]):
        make_run(tmp_path / fingerprint, seed=seed, data_fingerprint=fingerprint)
    assert labels(boards_in(tmp_path)[0]) == [
        "tglnet (training files, version 1)",
        "tglnet (training files, version 2)",
    ]


@pytest.mark.parametrize("facts", [{"fingerprint": "x"}, {"protocol": "v2"}, {"fingerprint": None}])
def test_other_pixels_or_protocols_are_ranked_apart(tmp_path, make_run, boards_in, facts):
    make_run(tmp_path / "a")
    make_run(tmp_path / "b", seed=1, facts=facts)
    boards = boards_in(tmp_path)
    assert [board.title for board in boards] == ["ohaze, 1 of 2", "ohaze, 2 of 2"]
    assert [board.rows[0].seeds for board in boards] == [1, 1]


def test_a_prior_adds_a_row_but_no_columns(tmp_path, make_run, boards_in):
    make_run(tmp_path / "net")
    for data in ("ohaze", "ntire18"):
        prior = {"kind": "evaluate", "trained_on": [], "parameters": 0, "seed": None}
        make_run(tmp_path / data, [15] * 5, model="dcp", data=data, **prior)
    (board,) = boards_in(tmp_path)
    assert [row.label for row in board.rows] == ["tglnet", "dcp", "hazy input"]
    assert board.keys == []


def test_ties_share_a_rank_and_undefined_scores_come_last(tmp_path, make_run, boards_in):
    for model, psnr in {"a": math.nan, "b": 20, "c": math.inf, "d": 20}.items():
        make_run(tmp_path / model, [psnr] * 5, model=model)
    rows = [(row["#"], row["model"], row["PSNR ↑"]) for row in texts(boards_in(tmp_path)[0])]
    assert rows == [
        ("1", "c", "inf"),
        ("2", "b", "20.00"),
        ("2", "d", "20.00"),
        ("–", "hazy input", "12.00"),
        ("–", "a", "–"),
    ]


def test_a_set_without_references_is_ranked_the_way_its_metric_goes(tmp_path, make_run, boards_in):
    for model, fade in {"a": 0.9, "b": 0.3}.items():
        make_run(tmp_path / model, model=model, test={"ohaze": {"fade": fade}}, baselines={})
    assert [row.label for row in boards_in(tmp_path)[0].rows] == ["b", "a"]


def test_seen_images_and_the_sample_are_flagged(tmp_path, make_run, boards_in):
    make_run(tmp_path / "a", data="sample", facts={"seen": 3})
    (board,) = boards_in(tmp_path)
    assert texts(board)[0]["notes"] == "trained on sample; saw 3 of the test images"


def test_times_from_different_machines_are_marked_and_never_averaged(tmp_path, make_run, boards_in):
    server = {"hardware": {"cpu": "Server"}, "latency": {"ms": 1, "size": "640x480"}}
    make_run(tmp_path / "a0", model="a")
    make_run(tmp_path / "a1", model="a", seed=1)
    make_run(tmp_path / "a2", model="a", seed=2, **server)
    make_run(tmp_path / "b", model="b", **server)
    (board,) = boards_in(tmp_path)
    assert [row["ms"] for row in texts(board)] == ["5.0 (1)", "1.0 (2)", "–"]
    assert "ms (2): 640x480 frames, cpu Server." in tabulate(board).notes


def test_settings_that_only_follow_from_the_model_get_no_column(tmp_path, make_run, boards_in):
    for model, batch_size in {"a": 8, "b": 16}.items():
        for lr in (1, 2):
            config = {"batch_size": batch_size, "optimizer": {"name": f"for {model}", "lr": lr}}
            make_run(tmp_path / f"{model}{lr}", model=model, config=config)
    (board,) = boards_in(tmp_path)
    assert board.keys == ["optimizer.lr"]
    assert labels(board) == ["a lr=1", "a lr=2", "b lr=1", "b lr=2"]


def test_a_name_labels_its_row_and_other_names_are_other_rows(tmp_path, make_run, boards_in):
    for seed, label in enumerate(["Ours", "Ours", 2018, None]):
        make_run(tmp_path / str(seed), seed=seed, label=label)
    rows = [(row.label, row.seeds) for row in boards_in(tmp_path)[0].rows]
    assert rows == [("Ours", 2), ("2018", 1), ("tglnet", 1), ("hazy input", None)]


@pytest.mark.parametrize(
    ("fields", "sizes", "expected"),
    [
        ({}, (443, 7043), ["Ours (443 parameters)", "Ours (7,043 parameters)"]),
        ({}, (443, 443), ["Ours (code, version 1)", "Ours (code, version 2)"]),
        ({"kind": "evaluate"}, (9, 9), ["Ours (weights, version 1)", "Ours (weights, version 2)"]),
    ],
)
def test_an_edited_network_is_another_row(tmp_path, make_run, boards_in, fields, sizes, expected):
    for seed, size in enumerate(sizes):
        network = {"parameters": size, "network_fingerprint": f"f{seed}"}
        make_run(tmp_path / str(seed), seed=seed, label="Ours", **network, **fields)
    assert labels(boards_in(tmp_path)[0]) == expected


def test_a_named_sweep_has_the_same_labels_on_each_test_set(tmp_path, make_run, boards_in):
    for data in ("ohaze", "ihaze"):
        for lr in (1, 2):
            config = {"optimizer": {"lr": lr}}
            make_run(
                tmp_path / f"{data}{lr}", label="Ours", data=data, test_set=data, config=config
            )
    assert list(map(labels, boards_in(tmp_path))) == [["Ours lr=1", "Ours lr=2"]] * 2


def test_an_evaluation_is_told_from_the_run_of_the_same_name(tmp_path, make_run, boards_in):
    make_run(tmp_path / "a", label="Ours")
    make_run(tmp_path / "b", label="Ours", kind="evaluate")
    assert labels(boards_in(tmp_path)[0]) == ["Ours", "Ours (evaluated)"]


def test_a_quoted_figure_joins_every_board_of_its_set(tmp_path, make_run, make_quoted, boards_in):
    make_quoted(tmp_path / "a", "ConvIR", 25, macs=39_400_000_000)
    make_quoted(tmp_path / "b", "ConvIR", 30, "nyu")
    make_run(tmp_path / "c")
    make_run(tmp_path / "d", facts={"fingerprint": "other pixels"})
    *shared, alone = boards_in(tmp_path)
    assert list(map(labels, shared)) == [["ConvIR (quoted)", "tglnet"]] * 2
    assert shared[0].facts["images"] == 5
    row = texts(shared[0])[0]
    assert (row["MACs"], row["ms"], row["notes"]) == ("39.4G", "–", "from Table 2 of its paper")
    assert (alone.title, labels(alone)) == ("nyu", ["ConvIR (quoted)"])


@pytest.mark.parametrize(("higher", "order"), [(True, ["b", "a"]), (False, ["a", "b"])])
def test_a_users_metric_ranks_as_its_run_recorded(tmp_path, make_run, boards_in, higher, order):
    for model, score in {"a": 1, "b": 2}.items():
        scores = {"test": {"ohaze": {"musiq": score}}, "baselines": {}}
        facts = {"higher_is_better": {"musiq": higher}}
        make_run(tmp_path / model, model=model, facts=facts, **scores)
    assert labels(boards_in(tmp_path)[0]) == order


def test_validation_scores_on_other_images_are_marked(tmp_path, make_run, boards_in):
    for data in ("nyu", "ohaze"):
        make_run(tmp_path / data, data=data)
    cells = [row["val PSNR"] for row in texts(boards_in(tmp_path)[0])]
    assert cells == ["20.00 (1)", "20.00 (2)", "–"]


def test_times_in_different_engines_are_marked(tmp_path, make_run, boards_in):
    for engine in ("onnxruntime", "torch"):
        make_run(
            tmp_path / engine, model=engine, latency={"ms": 5, "size": "8x8", "engine": engine}
        )
    (board,) = boards_in(tmp_path)
    assert [row["ms"] for row in texts(board)] == ["5.0 (1)", "5.0 (2)", "–"]
    assert "ms (1): 8x8 frames in onnxruntime, cpu Laptop, threads 2." in tabulate(board).notes
