"""``dehazelab benchmark --training``: our training beside a plain loop that does the same job."""

import itertools
import multiprocessing
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from hydra import compose, initialize_config_dir

from dehazelab.benchmark.as_published import graphs
from dehazelab.benchmark.table import print_rows
from dehazelab.cli.train import offer_added_models
from dehazelab.datamodules.batches import Collate, TrainingBatches
from dehazelab.datamodules.cache import Prepared, Pyramid
from dehazelab.errors import choose
from dehazelab.io.config import CONF, plain
from dehazelab.models.registry import factories
from dehazelab.runs.folder import Run
from dehazelab.training.checkpoint import Progress
from dehazelab.training.config import settle
from dehazelab.training.plan import Plan

_WARM_UP_STEPS, _LEAST_STEPS = 2, 10


def _plan(model: str, device: str, *overrides: str) -> Plan:
    fixed = [f"model={model}", "data=mix", "data.val_images=1", "++model.pretrained=false"]
    offer_added_models()
    with initialize_config_dir(str(CONF)):
        config = settle(
            plain(compose("config", [*fixed, f"trainer.accelerator={device}", *overrides]))
        )
    config["schedule"]["stages"] = config["schedule"]["stages"][-1:]
    return Plan(config, Progress())


def _plain_steps(plan: Plan) -> Iterator[None]:
    """Float32 and channels-first, in one process. Each draw decodes its image, makes its haze and
    computes the guide of its crop at full size."""
    data, task, size = plan.data, plan.tasks[0], plan.config["batch_size"]
    pyramid = Pyramid(tuple(plan.recipe.sides), guide=None, rehazed=False)
    sets = {
        name: [Prepared(e, pyramid, None) for e in found] for name, found in data.examples.items()
    }
    guided = {"guide"} if plan.schedule.targets - {"clear"} else set()
    collate = Collate(guided, replace(data.collate.guide, shrink=1))
    batches = TrainingBatches(sets, plan.recipe, collate, plan.config["seed"])
    task.to(plan.device, memory_format=torch.contiguous_format).train()
    network = graphs(task.network)["plain"]
    optimizer = torch.optim.Adam(network.parameters())
    for step in itertools.count():
        drawn = data.on_after_batch_transfer(batches[range(step * size, (step + 1) * size)], 0)
        batch = {name: x.to(plan.device) for name, x in drawn.items()}
        if "guide" in batch:
            batch["transmission"] = batch["guide"]
        optimizer.zero_grad()
        loss = task.loss(network(batch["hazy"]), batch)["loss"]
        loss.backward()
        optimizer.step()
        loss.item()
        yield


def _time_plain(model: str, device: str, seconds: float) -> tuple[int, float]:
    """How many steps it timed, and their samples a second."""
    plan = _plan(model, device)
    steps = _plain_steps(plan)
    for _ in range(_WARM_UP_STEPS):
        next(steps)
    start, count = time.perf_counter(), 0
    while count < _LEAST_STEPS or time.perf_counter() - start < seconds:
        next(steps)
        count += 1
    return count, count * plan.config["batch_size"] / (time.perf_counter() - start)


def benchmark_training(models: list[str], device: str, seconds: float, as_json: bool) -> None:
    rows: list[dict[str, Any]] = []
    for model in models:
        choose(factories(), model, "model")
        # In a process of its own, the plain loop gets none of our settings.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            steps, plain_rate = pool.submit(_time_plain, model, device, seconds).result()
        plan = _plan(model, device, f"steps={9 * steps}", f"val_every={3 * steps}")
        with tempfile.TemporaryDirectory() as scratch:
            plan.train(Run(Path(scratch)), lambda row: None)
        warm = plan.progress.rows[1:]
        rate = float(np.mean([row["samples_per_second"] for row in warm]))
        rows.append(
            {
                "model": model,
                "data": plan.recipe.name,
                "batch": "x".join(map(str, (plan.config["batch_size"], *plan.recipe.crop))),
                "plain_samples_per_second": plain_rate,
                "our_samples_per_second": rate,
                "speed_up": rate / plain_rate,
                "data_wait": float(np.mean([row["data_wait"] for row in warm])),
            }
        )
    print_rows(rows, plan.device, as_json)
