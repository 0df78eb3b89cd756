"""``DehazeModule`` and ``DehazeDataModule`` under a user's own Trainer."""

import os
import subprocess
import sys
import warnings

import numpy as np
import pytest
import torch
from networks import hazy_photo
from pytorch_lightning import Callback, Trainer
from pytorch_lightning.callbacks import EarlyStopping, EMAWeightAveraging, ModelCheckpoint
from pytorch_lightning.loggers import CSVLogger
from pytorch_lightning.tuner import Tuner
from safetensors.torch import load_file
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

import dehazelab
from dehazelab import DehazeDataModule, DehazeModule, create_model
from dehazelab.datamodules import loaders
from dehazelab.errors import UserError
from dehazelab.io.formats import read_csv


@pytest.fixture
def data(tiny_root, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    small = {"root": tiny_root, "crop": [32, 32], "val_images": 2, "batch_size": 2}
    return lambda name="ohaze", **options: DehazeDataModule(name, **small | options)


def trainer(**arguments):
    quiet = {"logger": False, "enable_progress_bar": False, "enable_model_summary": False}
    return Trainer(**quiet | {"accelerator": "cpu"} | arguments)


def seeded(*arguments, **options):
    torch.manual_seed(0)
    return DehazeModule(*arguments, **options)


class Watch(Callback):
    def __init__(self):
        self.steps, self.images = [], []

    def on_train_batch_end(self, trainer, module, outputs, batch, index):
        self.steps.append((module.stage.name, trainer.global_step))
        self.images.append(batch["hazy"])


def test_the_command_line_is_this_module_under_a_trainer(train, data, tmp_path):
    run = train("data=ohaze", "schedule=l1_mse", "steps=6", "trainer.precision=32-true")
    module, ours = seeded("tglnet", schedule="l1_mse", val_every=2), trainer(max_steps=6)
    ours.fit(module, images := data())
    assert module.progress.records == run.read_summary().stages
    module.network.load_state_dict(module.progress.best_weights)
    torch.testing.assert_close(module.network.state_dict(), load_file(run.weights_file))
    (scores,) = ours.test(module, images, verbose=False)
    expected = run.read_summary()
    assert scores["test/ohaze/psnr"] == pytest.approx(expected.test["ohaze"]["psnr"])
    assert scores["test/ohaze/ssim"] == pytest.approx(expected.test["ohaze"]["ssim"])
    assert ours.validate(module, images, verbose=False)[0]["val/psnr"] == expected.val["psnr"]


def test_stock_callbacks_and_loggers_watch_validation(data, tmp_path):
    best = ModelCheckpoint(monitor="val/psnr", mode="max")
    callbacks = [best, EarlyStopping("val/psnr", mode="max", patience=2, min_delta=50)]
    ours = trainer(max_steps=50, val_check_interval=3, callbacks=callbacks, logger=CSVLogger("."))
    ours.fit(seeded("gainnet", model_args={"side": 32, "widths": [4, 8]}), images := data("mix"))
    assert ours.global_step == 9
    rows = [row for row in read_csv(next(tmp_path.rglob("metrics.csv"))) if "val/psnr" in row]
    for row in rows:
        by_set = [float(row[f"val/{name}/psnr"]) for name in ("nyu", "ntire18")]
        assert float(row["val/psnr"]) == pytest.approx(np.mean(by_set))
    # What was validated is the average of the weights, and so is what comes back.
    again = ours.validate(datamodule=images, ckpt_path="best", verbose=False)[0]["val/psnr"]
    loaded = DehazeModule.load_from_checkpoint(best.best_model_path)
    fresh = trainer().validate(loaded, data("mix"), verbose=False)[0]["val/psnr"]
    assert again == fresh == pytest.approx(max(float(row["val/psnr"]) for row in rows))


@pytest.mark.parametrize("limit", [{"max_steps": 6}, {"max_epochs": 2, "limit_train_batches": 6}])
def test_stages_share_optimiser_steps_under_accumulation(data, limit):
    watch = Watch()
    ours = trainer(**limit, accumulate_grad_batches=2, callbacks=[watch])
    ours.fit(seeded("tglnet", schedule="l1_mse"), data())
    assert [name for name, _ in watch.steps] == ["l1"] * 8 + ["mse"] * 4
    assert ours.global_step == 6 and len(torch.cat(watch.images).unique(dim=0)) == 24


def test_stagewise_training_leaves_the_whole_network_free_to_learn(data):
    module = seeded("dualfastnet", model_args={"pretrained": False}, optimizer={"average": None})
    trainer(max_steps=4, enable_checkpointing=False, limit_val_batches=0).fit(module, data())
    stages = [record["name"] for record in module.progress.records]
    assert stages == ["airlight", "transmission", "refiner", "whole"]
    assert all(p.requires_grad for p in module.parameters())


@pytest.mark.parametrize("limit", [{"max_steps": 6}, {"max_epochs": 2, "limit_train_batches": 3}])
def test_a_checkpoint_resumes_to_the_same_weights(data, limit):
    network = nn.Sequential(nn.Conv2d(3, 3, 1), nn.Dropout(), nn.BatchNorm2d(3))
    settings = {"schedule": "l1_mse", "optimizer": {"average": 0.9}, "val_every": 1}
    every = ModelCheckpoint("all", "{step}", save_top_k=-1, save_on_train_epoch_end=False)
    trainer(**limit, callbacks=[every]).fit(unbroken := seeded(network, **settings), data())
    expected = {name: x.clone() for name, x in unbroken.state_dict().items()}
    for step in (2, 3, 4, 5):
        resumed = DehazeModule(network, **settings)
        ours = trainer(**limit, enable_checkpointing=False)
        ours.fit(resumed, data(), ckpt_path=f"all/step={step}.ckpt")
        torch.testing.assert_close(resumed.state_dict(), expected, rtol=0, atol=0)


def test_a_finished_fit_can_be_extended(data):
    (first := trainer(max_steps=3)).fit(seeded("tglnet", schedule="l1_mse"), data())
    watch = Watch()
    longer = trainer(max_steps=7, callbacks=[watch])
    path = first.checkpoint_callback.best_model_path
    longer.fit(seeded("tglnet", schedule="l1_mse"), data(), ckpt_path=path)
    assert watch.steps == [("mse", step) for step in (4, 5, 6, 7)]


def test_any_module_trains_on_plain_pairs_and_its_frozen_layers_stay(data, tmp_path):
    network = nn.Sequential(nn.Conv2d(3, 3, 1).requires_grad_(False), nn.Conv2d(3, 3, 1))
    before = [layer.weight.clone() for layer in network]
    clear = torch.rand(4, 3, 16, 16)
    pairs = DataLoader(TensorDataset(clear / 2 + 0.4, clear), batch_size=2)
    ours = trainer(max_epochs=2, callbacks=[EMAWeightAveraging(decay=0.5)])
    ours.fit(module := DehazeModule(network, optimizer={"average": 0.9}), pairs, pairs)
    assert network[0].weight.equal(before[0]) and not network[1].weight.equal(before[1])
    torch.testing.assert_close(torch.cat(ours.predict(module, pairs)), module(clear / 2 + 0.4))

    path = ours.checkpoint_callback.best_model_path
    for trick in ({}, {"model_class": "torch.nn.Identity"}):
        with pytest.raises(UserError, match="imported only if you name it"):
            DehazeModule.load_from_checkpoint(path, **trick)
    other = nn.Sequential(nn.Conv2d(3, 3, 1), nn.Conv2d(3, 3, 1))
    assert DehazeModule.load_from_checkpoint(path, model=other)(clear).equal(module(clear))


class Odd(nn.Module):
    """A lazy layer, weight norm, a mask of infinities, and an argument that no tensor shows."""

    def __init__(self, scale=1.0):
        super().__init__()
        self.scale, self.first, self.norm = scale, nn.LazyConv2d(3, 1), nn.BatchNorm2d(3)
        with warnings.catch_warnings(action="ignore"):
            self.second = nn.utils.weight_norm(nn.Conv2d(3, 3, 1))
        self.register_buffer("floor", torch.tensor(-torch.inf))

    def forward(self, x):
        return self.scale * self.second(self.norm(self.first(x))).maximum(self.floor)


def test_a_network_built_by_hand_comes_back_as_it_was_or_not_at_all(data, tmp_path):
    module = seeded(Odd(0.3), optimizer={"average": 0.5}, model_args={"input_range": [-1, 1]})
    module.network.module.norm.eval()
    (ours := trainer(max_steps=2)).fit(module, data())
    assert not module.network.module.norm.running_mean.any()
    image, path = torch.rand(1, 3, 8, 8), ours.checkpoint_callback.best_model_path
    expected = module.eval()(image)
    assert DehazeModule.load_from_checkpoint(path, model=Odd(0.3)).eval()(image).equal(expected)
    module.save_weights(file := tmp_path / "odd.safetensors")
    with pytest.raises(UserError, match="other arguments"):
        dehazelab.load(file, engine="torch", model_class=Odd)
    dehazer = dehazelab.load(file, engine="torch", model_class=lambda: Odd(0.3))
    torch.testing.assert_close(dehazer(image), expected, atol=1e-4, rtol=0)


def test_frequent_validation_does_not_use_up_a_stages_patience(data):
    ours = trainer(max_steps=40, val_check_interval=1, limit_val_batches=1)
    ours.fit(seeded("aodnet", schedule="l1", optimizer={"lr": 0}), data())
    assert ours.global_step == 40


def test_the_tuner_sets_the_learning_rate(data):
    module, ours = seeded("aodnet"), trainer(max_steps=3)
    found = Tuner(ours).lr_find(module, datamodule=(images := data()), num_training=25)
    ours.fit(module, images)
    assert ours.global_step == 3
    assert ours.optimizers[0].defaults["lr"] == found.suggestion()


def test_a_trained_module_becomes_weights_that_dehaze_alike(data, tmp_path):
    module = DehazeModule(create_model("tglnet", activation="relu"))
    (ours := trainer(fast_dev_run=True)).fit(module, images := data())
    module.save_weights(tmp_path / "mine.safetensors")
    photo = torch.from_numpy(hazy_photo(40, 50)).permute(2, 0, 1)[None] / 255
    dehazer = dehazelab.load(tmp_path / "mine.safetensors", engine="torch")
    torch.testing.assert_close(dehazer(photo), module.eval()(photo), atol=1e-4, rtol=0)
    assert list(module.weights().trained_on) == ["ohaze"]
    assert ours.predict(module, images)[0].shape == (1, 3, 48, 64)


def test_the_data_takes_the_defaults_of_whichever_model_it_serves(data, tiny_root):
    images, watch = DehazeDataModule("ohaze", root=tiny_root, val_images=1), Watch()
    images.setup("fit")
    for model in ("tglnet", "aodnet"):
        trainer(fast_dev_run=True, callbacks=[watch]).fit(DehazeModule(model), images)
    assert [x.shape for x in watch.images] == [(16, 3, 240, 320), (8, 3, 128, 128)]


def test_workers_start_once_a_run(data, tmp_path, monkeypatch):
    monkeypatch.setattr(
        loaders, "_prepare_worker", lambda _: (tmp_path / f"{os.getpid()}.pid").touch()
    )
    ours = trainer(max_epochs=3, limit_train_batches=2)
    ours.fit(seeded("tglnet", schedule="l1_mse"), data(workers=1))
    assert len(list(tmp_path.glob("*.pid"))) == 1


@pytest.mark.parametrize(
    ("make", "named"),
    [
        (lambda: DehazeModule("gainet"), "Did you mean 'gainnet'"),
        (lambda: DehazeModule("tglnet", schedule="l1mse"), "Did you mean 'l1_mse'"),
        (lambda: DehazeModule("tglnet", optimizer={"rl": 1}), "optimizer.lr"),
        (lambda: DehazeModule("aodnet", schedule="double_error"), "transmission"),
        (lambda: DehazeDataModule("o-haze"), "Did you mean 'ohaze'"),
        (lambda: DehazeDataModule("ohaze", num_workers=2), "Did you mean 'data.workers'"),
    ],
)
def test_a_mistake_is_named(make, named):
    with pytest.raises(UserError, match=named):
        make()


def test_the_names_are_exported_without_importing_lightning():
    code = "import sys, dehazelab; dehazelab.create_model('tglnet'); dehazelab.load; "
    code += "sys.exit(bool({'pytorch_lightning', 'hydra', 'wandb'} & sys.modules.keys()))"
    subprocess.run([sys.executable, "-c", code], check=True)
