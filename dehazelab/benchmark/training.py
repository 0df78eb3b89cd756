"""``dehazelab benchmark --training``: our training beside a plain loop that does the same job."""

import itertools
import multiprocessing
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import torch

from dehazelab.benchmark.as_published import graphs
from dehazelab.benchmark.table import print_rows
from dehazelab.datamodules.batches import Collate, TrainingBatches
from dehazelab.datamodules.cache import Prepared, Pyramid
from dehazelab.errors import choose
from dehazelab.io.config import default_config, plain
from dehazelab.models.registry import factories
from dehazelab.training.callbacks.history import History
from dehazelab.training.config import settle
from dehazelab.training.fit import Training

_WARM_UP_STEPS, _LEAST_STEPS = 2, 10


def _training(model: str, device: str, **settings: Any) -> Training:
    """The last stage of the model's default run on data=mix."""
    config = plain(default_config(model)) | settings
    config["model"] = config.get("model", {"name": model}) | {"pretrained": False}
    config["data"]["val_images"], config["trainer"]["accelerator"] = 1, device
    config["schedule"]["stages"] = config["schedule"]["stages"][-1:]
    return Training(settle(config))


def _plain_steps(training: Training) -> Iterator[None]:
    """Float32 and channels-first, in one process. Each draw decodes its image, makes its haze and
    computes the guide of its crop at full size."""
    data, module, size = training.data, training.module, training.data.batch_size
    pyramid = Pyramid(tuple(data.recipe.sides), guide=None)
    sets = {
        name: [Prepared(e, pyramid, None) for e in found] for name, found in data.examples.items()
    }
    guided = {"guide"} if module.schedule.targets - {"clear"} else set()
    collate = Collate(guided, replace(module.schedule.prior, shrink=1))
    batches = TrainingBatches(sets, data.recipe, collate, data.seed)
    module.to(training.device, memory_format=torch.contiguous_format).train()
    network = graphs(module.network)["plain"]
    optimizer = torch.optim.Adam(network.parameters())
    for step in itertools.count():
        drawn = data.on_after_batch_transfer(batches[range(step * size, (step + 1) * size)], 0)
        batch = {name: x.to(training.device) for name, x in drawn.items()}
        if "guide" in batch:
            batch["transmission"] = batch["guide"]
        optimizer.zero_grad()
        loss = module.stage_loss(network(batch["hazy"]), batch, 0)["loss"]
        loss.backward()
        optimizer.step()
        loss.item()
        yield


def _time_plain(model: str, device: str, seconds: float) -> tuple[int, float]:
    """How many steps it timed, and their samples a second."""
    training = _training(model, device)
    steps = _plain_steps(training)
    for _ in range(_WARM_UP_STEPS):
        next(steps)
    start, count = time.perf_counter(), 0
    while count < _LEAST_STEPS or time.perf_counter() - start < seconds:
        next(steps)
        count += 1
    return count, count * training.data.batch_size / (time.perf_counter() - start)


def benchmark_training(models: list[str], device: str, seconds: float, as_json: bool) -> None:
    rows: list[dict[str, Any]] = []
    for model in models:
        choose(factories(), model, "model")
        # In a process of its own, the plain loop gets none of our settings.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            steps, plain_rate = pool.submit(_time_plain, model, device, seconds).result()
        training = _training(model, device, steps=9 * steps, val_every=3 * steps)
        callbacks = training.fit(None, []).callbacks  # type: ignore[attr-defined]
        warm = next(each for each in callbacks if isinstance(each, History)).rows[1:]
        rate, data = float(np.mean([row["samples_per_second"] for row in warm])), training.data
        rows.append(
            {
                "model": model,
                "data": data.recipe.name,
                "batch": "x".join(map(str, (data.batch_size, *data.recipe.crop))),
                "plain_samples_per_second": plain_rate,
                "our_samples_per_second": rate,
                "speed_up": rate / plain_rate,
                "data_wait": float(np.mean([row["data_wait"] for row in warm])),
            }
        )
    print_rows(rows, training.device, as_json)
