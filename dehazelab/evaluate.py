"""``python -m dehazelab.evaluate``: score weights or priors on test sets."""

import re
import sys

from omegaconf import DictConfig

from dehazelab.launch import plain, quote_paths, run_hydra, with_output_dir


def _task(config: DictConfig) -> None:
    from dehazelab.evaluation.job import evaluate  # torch loads only once the arguments parse

    evaluate(plain(config))


def main() -> None:
    # Lists take the place of a multirun, and data=NAME reads as it does in training.
    typed = [
        re.sub("^data=", "data.sets=", x) for x in sys.argv[1:] if x not in ("-m", "--multirun")
    ]
    lists = ("weights", "data.sets", "metrics")
    run_hydra("evaluate", _task, [quote_paths(x, lists) for x in with_output_dir(typed)])


if __name__ == "__main__":
    main()
