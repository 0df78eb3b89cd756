"""``python -m dehazelab.evaluate``: score weights or priors on test sets."""

import re
import sys
from functools import partial

from omegaconf import DictConfig

from dehazelab.cli.launch import run_hydra, short_errors
from dehazelab.cli.overrides import prepare
from dehazelab.io.config import plain
from dehazelab.io.formats import as_typed


def _task(command: str, config: DictConfig) -> None:
    from dehazelab.evaluation.evaluate import evaluate  # torch loads only once the arguments parse

    evaluate(plain(config), command)


def main() -> None:
    # Lists take the place of a multirun, and data=NAME reads as it does in training.
    typed = [
        re.sub("^data=", "data.sets=", x) for x in sys.argv[1:] if x not in ("-m", "--multirun")
    ]
    with short_errors():
        arguments, _ = prepare(typed, lists=("weights", "data.sets", "metrics"))
        run_hydra("evaluate", partial(_task, as_typed("evaluate", sys.argv[1:])), arguments)


if __name__ == "__main__":
    main()
