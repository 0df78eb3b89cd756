"""A row's command, given to Hydra as the shell would give it, must compose that row's config."""

import shlex
from pathlib import Path

import pytest

from dehazelab.cli.overrides import prepare
from dehazelab.io.config import compose_config, plain
from dehazelab.report.compare import read_boards
from dehazelab.report.dashboard.commands import reproducing_command
from dehazelab.report.results import read_results
from dehazelab.runs.folder import Run

RELEASED = Path(__file__).parents[2] / "released"


def composed(arguments):
    return plain(compose_config(prepare(arguments)[0])) | {"output_dir": None}


def typed(results):
    _python, _m, module, *arguments = shlex.split(reproducing_command(results))
    return module.removeprefix("dehazelab."), arguments


@pytest.mark.parametrize(
    "line",
    [
        "experiment=tglnet_paper schedule.alpha=0.3 optimizer.lr=1e-5 optimizer.clip=null",
        "model=gainnet model.side=128 data=ihaze data/augment=rotate trainer.precision=64",
        "model=gainnet data.crop=[64,96] schedule=mse_l1 callbacks=early_stopping seed=3",
        "experiment=shipped_gainnet +trainer.accumulate_grad_batches=4 ~data.weather.tint",
        "model=custom model.target=my_net.MyNet +model.width=32 +model.mode=\\'1e3\\' data=folder "
        "'data.path=/my pairs, #1 ${x} é' 'name=Li et al., 2020'",
        "'metrics=[psnr,{_target_:a.B,c:[1,true]}]' '+data.folders.mine=/a b' 'name=2018'",
    ],
)
def test_the_command_composes_the_stored_config(tmp_path, make_run, line):
    config = composed(shlex.split(line))
    run = make_run(tmp_path, label=config["name"], command=f"python -m dehazelab.train {line}")
    run.write_config(config)
    assert composed(typed(read_results([run])[0])[1]) == config


def test_it_names_only_what_was_changed(tmp_path, make_run):
    for seed in (0, 1):
        config = composed(["model=gainnet", "data=ohaze", "model.side=128", f"seed={seed}"])
        make_run(tmp_path / str(seed), seed=seed).write_config(config)
    arguments = typed(read_boards([tmp_path])[0][0].rows[0].results)[1]
    assert arguments == ["-m", "model=gainnet", "data=ohaze", "model.side=128", "seed=0,1"]


@pytest.mark.parametrize("release", ["format1", "format2"])
def test_a_run_of_an_earlier_release_is_reproduced(tmp_path, make_run, release):
    (old,), _ = read_results([Run(RELEASED / release / "finished")])
    run = make_run(tmp_path, data=old.summary.data, data_fingerprint=old.summary.data_fingerprint)
    run.write_config(composed(typed([old])[1]))
    assert read_results([run])[0][0].settings == old.settings


def test_running_it_adds_a_repeat_to_the_same_row(command, quick, tiny_root, tmp_path):
    sweep = quick("data=ohaze", "optimizer.lr=0.01,0.02", "steps=2", "output_dir=first/sweep")
    command("train", "-m", *sweep)
    where = f"data.root={tiny_root}"
    command("evaluate", "weights=[dcp,cap]", "data=ohaze", where, "output_dir=first/priors")
    rows = {row.label: row for row in read_boards([tmp_path])[0][0].rows}
    for label, extra in {"tglnet lr=0.02": ["logger=none"], "cap": []}.items():
        module, arguments = typed(rows[label].results)
        command(module, *arguments, where, *extra)
    (board,) = read_boards([tmp_path])[0]
    repeats = {row.label: len(row.results) for row in board.rows if row.results}
    assert repeats == {"tglnet lr=0.01": 1, "tglnet lr=0.02": 2, "dcp": 1, "cap": 2}
