"""A run folder's life: claimed, running, and then finished, failed or interrupted."""

import os
import signal
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

from dehazelab.errors import UserError
from dehazelab.io.atomic import remove_abandoned
from dehazelab.runs import provenance
from dehazelab.runs.folder import Run, Summary


class Paused(UserError):
    """A run that stopped as the user asked, and can be resumed."""


def resume_arguments(run: Run) -> list[str]:
    """The overrides that continue a run. A user's own network has to be named again."""
    model = run.read_config()["model"]
    named = [f"model.target={model['target']}"] if model["name"] == "custom" else []
    return [f"resume={run.folder}", *named]


def refuse_used(run: Run, advice: str = "") -> None:
    if run.folder.exists() and any(not f.name.startswith(".") for f in run.folder.iterdir()):
        raise UserError(f"{run.folder} is not empty. Choose another output_dir{advice}.")


@contextmanager
def exit_on_signals(requeues: bool = True) -> Iterator[None]:
    """End by an exception on SIGTERM and, in a Slurm job, on SIGUSR1, which also requeues it.

    Lightning's own answers are to exit with code 0, and to leave a checkpoint for any run to find.
    """
    job = os.environ.get("SLURM_JOB_ID")

    def stop(number: int, _: object) -> NoReturn:
        if number != signal.SIGTERM and requeues:
            with suppress(FileNotFoundError):
                subprocess.run(["scontrol", "requeue", str(job)], check=False)
        raise SystemExit(128 + number)

    numbers = [signal.SIGTERM, signal.SIGUSR1] if job else [signal.SIGTERM]
    is_main = threading.current_thread() is threading.main_thread()
    before = {number: signal.signal(number, stop) for number in numbers if is_main}
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def recording(run: Run, config: dict[str, Any], summary: Summary) -> Iterator[None]:
    """Keep the summary of a run that this process holds true to how its work ends."""
    summary.status, summary.error = "running", None
    summary.versions, summary.commit = provenance.versions(), provenance.commit()
    for folder, *_ in run.folder.walk():
        remove_abandoned(folder)
    run.write_config(config)
    run.write_summary(summary)
    try:
        with exit_on_signals():
            yield
    except BaseException as error:
        if isinstance(error, Exception) and not isinstance(error, Paused):
            summary.status, summary.error = "failed", str(error) or type(error).__name__
        else:
            summary.status = "interrupted"
        with suppress(OSError):  # on a full disk, the first error is the one to report
            run.write_summary(summary)
        raise
    summary.status = "finished"
    run.write_summary(summary)
