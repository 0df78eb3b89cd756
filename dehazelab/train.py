"""``python -m dehazelab.train``: one run or, with ``-m``, a sweep."""

import sys

from dehazelab.cli.train import run_command


def main() -> None:
    if jobs := run_command(sys.argv[1:]):
        from dehazelab.report.ranking import print_ranking

        # A job that was refused its folder must not be ranked by the earlier run that is in it.
        print_ranking([run for run, ok in jobs.items() if ok or not run.scores_file.exists()])
        if failed := [run.folder.name for run, succeeded in jobs.items() if not succeeded]:
            sys.exit(f"Error: {len(failed)} of {len(jobs)} jobs failed: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
