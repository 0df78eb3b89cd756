"""The table that ends a sweep. It ranks by validation, which is what may choose settings."""

import math
from collections import defaultdict
from collections.abc import Sequence

from dehazelab.io.console import print_table
from dehazelab.report import measures
from dehazelab.report.results import Problem, Result, read_results
from dehazelab.report.settings import differing, heading
from dehazelab.runs.folder import Run
from dehazelab.runs.identity import DATA


def print_ranking(runs: list[Run]) -> None:
    """One row a job. Jobs that were validated on different images are ranked apart."""
    results, problems = read_results(runs)
    by_data = defaultdict(list)
    for result in results:
        if result.summary.status == "finished":
            by_data[result.validated_on].append(result)
    keys = dict.fromkeys([DATA, *differing([dict(sorted(data)) for data in by_data])])
    for jobs in by_data.values():
        settings = jobs[0].settings
        data_named = " ".join(f"{heading(key)}={settings[key]}" for key in keys if key in settings)
        _print_jobs(jobs, f"{data_named}, ranked by validation PSNR")
    print_problems(problems)


def print_problems(problems: Sequence[Problem]) -> None:
    if problems:
        rows = ([each.name, each.status, each.reason, each.folder] for each in problems)
        print_table(["run", "status", "reason", "folder"], rows, "Not ranked")


def _print_jobs(jobs: list[Result], title: str) -> None:
    tests = dict.fromkeys(
        (test_set, metric)
        for job in jobs
        for test_set, scores in job.summary.test.items()
        # A terminal has no room for every metric of every set.
        for metric in [name for name in ("psnr", "ssim") if name in scores] or list(scores)[:1]
    )
    rows = []
    ranked = sorted(jobs, key=lambda job: measures.best_first(1, _validation(job)))
    for rank, job in enumerate(ranked, start=1):
        validation = _validation(job)
        rows.append(
            [
                measures.MISSING if math.isnan(validation) else str(rank),
                job.summary.name,
                measures.rounded("psnr", validation),
                *(_test_score(job, test_set, metric) for test_set, metric in tests),
                str(job.run.folder),
            ]
        )
    headings = [f"{test_set} {measures.title(metric)}" for test_set, metric in tests]
    print_table(["#", "run", "val PSNR", *headings, "saved in"], rows, title)


def _validation(job: Result) -> float:
    return job.summary.val.get("psnr", math.nan)


def _test_score(job: Result, test_set: str, metric: str) -> str:
    text = measures.rounded(metric, job.summary.test.get(test_set, {}).get(metric, math.nan))
    return f"{text} (seen)" if job.summary.test_sets.get(test_set, {}).get("seen") else text
