import io

import numpy as np
import pytest
from PIL import Image

from dehazelab.io.formats import to_csv
from dehazelab.report.experiments import gather
from dehazelab.report.leaderboard import leaderboards
from dehazelab.report.results import read_results
from dehazelab.runs.folder import Run, Summary, find_runs


def jpeg(seed, size=(48, 32)):
    pixels = np.random.default_rng(seed).integers(0, 256, (size[1], size[0], 3), np.uint8)
    buffer = io.BytesIO()
    Image.fromarray(pixels).save(buffer, "JPEG")
    return buffer.getvalue()


def write_run(
    folder,
    psnr=(20, 21, 22, 23, 24),
    *,
    model="tglnet",
    data="ohaze",
    seed=0,
    config=None,
    facts=None,
    test_set="ohaze",
    pictures=None,
    draws=1,
    ciede2000=None,
    **summary,
):
    """A run whose images score ``psnr``. The hazy input scores 10, 11, 12 and so on."""
    run = Run(folder)
    rows = [
        {"set": test_set, "image": f"{index}.png", "width": 48, "height": 32}
        | {"scene": f"scene{index // draws}"}
        | {"psnr": score, "ciede2000": ciede2000[index] if ciede2000 else 40 - score}
        | {"hazy/psnr": 10 + index, "hazy/ciede2000": 30 - index}
        for index, score in enumerate(psnr)
    ]

    def means(prefix):
        return {m: float(np.mean([row[prefix + m] for row in rows])) for m in ("psnr", "ciede2000")}

    described = {"split": "test", "images": len(rows), "size": "48x32", "protocol": "v1"}
    described |= {"fingerprint": "f00d", "seen": 0} | (facts or {})
    fields = {
        "status": "finished",
        "name": folder.name,
        "model": model,
        "data": data,
        "seed": seed,
        "parameters": 1000,
        "trained_on": [data],
        "val": {"psnr": 20.0},
        "test": {test_set: means("")},
        "baselines": {"hazy": {test_set: means("hazy/")}},
        "test_sets": {test_set: described},
        "latency": {"ms": 5.0, "size": "640x480", "engine": "openvino"},
        "hardware": {"cpu": "Laptop", "threads": 2},
        "stages": [
            {"name": "coarse", "first_step": 0, "last_step": 20, "best_step": 20},
            {"name": "refine", "first_step": 21, "last_step": 40, "best_step": 40},
        ],
    } | summary
    run.write_summary(Summary(**fields))
    run.scores_file.write_text(to_csv(rows), encoding="utf-8")
    if fields.get("kind") == "evaluate":
        run.write_config({"weights": model, "data": {"name": data}} | (config or {}))
    else:
        settings = {"model": {"name": model}, "data": {"name": data}, "seed": seed, "steps": 40}
        run.write_config(settings | {"output_dir": str(folder)} | (config or {}))
        steps = (10, 20, 30, 40)
        history = [{"step": s, "stage": "any", "val/psnr": 15 + seed + s / 8} for s in steps]
        run.curves_file.write_text(to_csv(history), encoding="utf-8")
    for row in rows if pictures else []:
        samples = run.sample_folder(test_set, row["image"])
        samples.mkdir(parents=True)
        for kind in pictures:
            key = f"{row['image']} {kind} {'' if kind in ('hazy', 'clear') else folder.name}"
            (samples / f"{kind}.jpg").write_bytes(jpeg(list(key.encode())))
    return run


def write_quoted(folder, label, psnr, test_set="ohaze", **summary):
    run = Run(folder)
    fields = {"kind": "quoted", "label": label, "source": "Table 2 of its paper"} | summary
    fields |= {"test": {test_set: {"psnr": psnr}}, "test_sets": {test_set: {"split": "quoted"}}}
    run.write_summary(Summary("finished", label, label, test_set, **fields))
    run.write_config({"quoted": {"psnr": psnr}, "data": {"sets": [test_set]}})
    return run


@pytest.fixture(scope="session")
def make_quoted():
    return write_quoted


@pytest.fixture(scope="session")
def make_run():
    return write_run


@pytest.fixture(scope="session")
def boards_in():
    return lambda folder: leaderboards(gather(read_results(find_runs([folder]))[0]))
