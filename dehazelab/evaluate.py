"""``python -m dehazelab.evaluate``: score weights, priors or other tools' results on test sets."""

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


def _as_override(argument: str) -> str:
    """``data=NAME`` and ``model=NAME`` read as they do in training."""
    argument = re.sub(r"^metrics=(?!\[)(.*\{.*)", r"metrics=[\1]", argument)
    return re.sub("^model=", "model.name=", re.sub("^data=", "data.sets=", argument))


def main() -> None:
    # Lists take the place of a multirun.
    typed = [_as_override(x) for x in sys.argv[1:] if x not in ("-m", "--multirun")]
    # A class and its arguments are in Hydra's own grammar, which quoting would hide.
    has_class = any(re.match(r"metrics=.*\{", x) for x in typed)
    lists = ("weights", "results", "data.sets", *(() if has_class else ("metrics",)))
    with short_errors("evaluate"):
        arguments, _ = prepare(typed, lists)
        run_hydra("evaluate", partial(_task, as_typed("evaluate", sys.argv[1:])), arguments)


if __name__ == "__main__":
    main()
