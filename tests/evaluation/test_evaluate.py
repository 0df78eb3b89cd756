import shutil

import numpy as np
import pytest
import torch

from dehazelab.datamodules.synthesis import Haze
from dehazelab.datasets import catalog
from dehazelab.errors import UserError
from dehazelab.evaluation.evaluator import Evaluator
from dehazelab.evaluation.scoring import Scorer
from dehazelab.images import read_rgb
from dehazelab.io.formats import read_csv
from dehazelab.runs.folder import Run


def test_a_runs_weights_score_as_they_did_in_its_own_test(train, evaluate):
    trained = train("data=nyu")
    (run,) = evaluate(f"weights={trained.folder}", "data=nyu")
    ours, own = run.read_summary(), trained.read_summary()
    assert ours.test_sets == own.test_sets
    assert ours.test["nyu"] == pytest.approx(own.test["nyu"], abs=1e-4)


def test_several_weights_on_several_sets(evaluate, capsys):
    runs = evaluate("weights=dcp,constant", "data=[ntire18val-10,Internet-48]")
    for run in runs:
        summary = run.read_summary()
        assert set(summary.test["NTIRE18Val-10"]) >= {"psnr", "ssim"}
        assert set(summary.test["Internet-48"]) == {"average_gradient", "entropy", "variance"}
    assert [run.read_summary().model for run in runs] == ["dcp", "constant"]
    assert "hazy" in capsys.readouterr().out


def test_saved_images_are_the_ones_that_were_scored(evaluate, tiny_root):
    (run,) = evaluate("weights=constant", "data=ohaze", "save_images=true")
    for example, row in zip(
        catalog.examples("ohaze", "test", tiny_root), read_csv(run.scores_file), strict=True
    ):
        frames, output = (
            example.read(),
            read_rgb(run.folder / "images/ohaze" / f"{row['image']}.png"),
        )
        assert np.abs(output - ((frames.hazy - 255.0) / 0.7 + 255).clip(0)).max() <= 0.501
        for kind in ("hazy", "clear"):
            saved = read_rgb(run.full_size_file("ohaze", row["image"], kind))
            assert np.array_equal(saved, getattr(frames, kind))
        error = np.mean((output / 255 - frames.clear / 255) ** 2)
        assert float(row["psnr"]) == pytest.approx(-10 * np.log10(error))


def test_the_transmissions_error_is_given_where_the_true_one_is_known(evaluate, tiny_root):
    (run,) = evaluate("weights=constant", "data=nyu_h5,ohaze")
    true = [
        example.read().transmission for example in catalog.examples("nyu_h5", "test", tiny_root)
    ]
    scores = run.read_summary().test
    assert scores["nyu_h5"]["transmission_mae"] == pytest.approx(
        np.abs(np.array(true) - 0.7).mean()
    )
    assert "transmission_mae" not in scores["ohaze"]


def test_it_warns_of_images_that_the_weights_were_trained_on(train, evaluate, capsys):
    (run,) = evaluate(f"weights={train('data=ohaze').folder}", "data=NTIRE18Train-60,ohaze")
    assert [facts["seen"] for facts in run.read_summary().test_sets.values()] == [35, 0]
    assert "trained on 35 of" in capsys.readouterr().err


def test_one_dataset_is_not_taken_for_another(command, refusal, tiny_root, tmp_path):
    shutil.copytree(next((tiny_root / "O-HAZE").iterdir()), tmp_path / "mine")
    assert "I-HAZE" in refusal(command, "evaluate", "weights=dcp", "data=ihaze", "data.root=mine")


def test_other_haze_is_another_test_set(command, evaluate, tiny_root, tmp_path):
    (first,) = evaluate("weights=constant", "data=nyu")
    other = "data.haze.beta=[1,1.2]", f"data.root={tiny_root}", "output_dir=other"
    command("evaluate", "weights=constant", "data=nyu", *other)
    prints = {
        r.read_summary().test_sets["nyu"]["fingerprint"] for r in (first, Run(tmp_path / "other"))
    }
    assert len(prints) == 2


@pytest.mark.parametrize(
    ("arguments", "named"),
    [(["data=ohaze"], "weights="), (["weights=dcp"], "data="), (["weights=dcp", "data=x1"], "x1")],
)
def test_what_is_missing_is_named(evaluate, refusal, arguments, named):
    assert named in refusal(evaluate, *arguments)


@pytest.mark.parametrize(
    ("argument", "named"),
    [
        ("+metrcs=fade", "metrics"),
        ("+model.width=3", "no effect"),
        ("weights_key=params", "state dict"),
        ("source=somewhere", "quoted"),
        ("name=a,b,c", "3 names for 2"),
    ],
)
def test_a_key_that_would_do_nothing_is_refused(evaluate, refusal, argument, named):
    assert named in refusal(evaluate, "weights=dcp,constant", "data=ohaze", argument)


def test_each_method_takes_its_name_and_a_lone_one_keeps_its_commas(evaluate):
    runs = evaluate("weights=cap,constant", "name=CAP,Stretch", "data=ohaze")
    runs += evaluate("weights=constant", "name=Li et al., 2020", "data=ohaze")
    assert [run.read_summary().label for run in runs] == ["CAP", "Stretch", "Li et al., 2020"]


def test_named_folders_are_scored_whole(evaluate, tiny_root):
    (run,) = evaluate("weights=constant", f"+data.folders.mine={tiny_root / 'own'}")
    assert [facts["images"] for facts in run.read_summary().test_sets.values()] == [12]


def test_a_torchmetrics_class_is_scored_and_its_direction_is_recorded(evaluate):
    classes = "{_target_:torchmetrics.MeanSquaredError,name:mse}"
    (run,) = evaluate("weights=constant", "data=ohaze", f"metrics=[psnr,{classes}]")
    for row in read_csv(run.scores_file):
        assert -10 * np.log10(float(row["mse"])) == pytest.approx(float(row["psnr"]), abs=1e-4)
    facts = run.read_summary().test_sets["ohaze"]
    assert facts["higher_is_better"] == {"psnr": True, "mse": False}


def test_the_check_finds_a_corrupt_test_image(tiny_root, tmp_path):
    shutil.copytree(tiny_root / "own", tmp_path / "own")
    last = tmp_path / "own/hazy/IMG_012.png"
    last.write_bytes(last.read_bytes()[:-500])
    test_set = catalog.test_set("folder:all", None, tmp_path / "own")
    with pytest.raises(UserError, match="IMG_012"):
        Evaluator(
            [test_set], Haze("none", [1, 1], [1, 1]), Scorer("psnr"), torch.device("cpu")
        ).check()
