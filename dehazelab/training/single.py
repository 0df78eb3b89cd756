"""``python -m dehazelab.train`` without ``-m``: one new run, or one that is resumed."""

from pathlib import Path
from typing import Any

from dehazelab.evaluation.evaluator import print_scores
from dehazelab.io.config import parse
from dehazelab.io.console import err, out
from dehazelab.runs.folder import Run
from dehazelab.runs.lifecycle import recording, refuse_used
from dehazelab.training.job import Job, is_first_process, new_summary
from dehazelab.training.tracking import Logging, track


def train(config: dict[str, Any], command: str) -> None:
    run = Run(Path(config["output_dir"]))
    if not is_first_process():
        Job(config, run).follow()
        return
    summary = new_summary(config, command)
    if not config["resume"]:
        refuse_used(run, f", or continue it with resume={run.folder}")
    elif run.summary_file.exists():
        summary = run.read_summary()
    if summary.status != "finished":
        logging, job = parse(Logging, config["logger"], "logger"), Job(config, run)
        with run.hold():
            if not config["resume"]:
                refuse_used(run)  # another command may have taken it while the data was prepared
            try:
                with (
                    recording(run, config | {"resume": None}, summary),
                    track(logging, config, summary, run.folder) as tracker,
                ):
                    job.lead(summary, tracker)
            except KeyboardInterrupt, SystemExit:
                err.print(f"Interrupted. To continue: {run.resume_command}")
                raise
    print_scores([summary])
    out.print(f"Weights: {run.weights_file}")
