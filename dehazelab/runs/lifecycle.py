"""A run folder's life: claimed, running, and then finished, failed or interrupted."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

from dehazelab.errors import UserError
from dehazelab.runs import provenance
from dehazelab.runs.folder import Run, Summary


def refuse_used(run: Run, advice: str = "") -> None:
    if run.folder.exists() and any(not f.name.startswith(".") for f in run.folder.iterdir()):
        raise UserError(f"{run.folder} is not empty. Choose another output_dir{advice}.")


@contextmanager
def _exit_on_sigterm() -> Iterator[None]:
    """Lightning's own answer to SIGTERM is to exit with code 0."""

    def stop(number: int, _: object) -> NoReturn:
        raise SystemExit(128 + number)

    if threading.current_thread() is not threading.main_thread():
        yield
        return
    before = signal.signal(signal.SIGTERM, stop)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)


@contextmanager
def recording(run: Run, config: dict[str, Any], summary: Summary) -> Iterator[None]:
    """Keep the summary of a run that this process holds true to how its work ends."""
    summary.status, summary.error = "running", None
    summary.versions, summary.commit = provenance.versions(), provenance.commit()
    run.write_config(config)
    run.write_summary(summary)
    try:
        with _exit_on_sigterm():
            yield
    except BaseException as error:
        if isinstance(error, Exception):
            summary.status, summary.error = "failed", str(error) or type(error).__name__
        else:
            summary.status = "interrupted"
        with suppress(OSError):  # on a full disk, the first error is the one to report
            run.write_summary(summary)
        raise
    summary.status = "finished"
    run.write_summary(summary)
