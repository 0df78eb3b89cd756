"""The ``dehazelab`` command, and how ``train`` and ``evaluate`` start under Hydra."""

from dehazelab.io.process import collect_garbage_rarely


def main() -> None:
    """Run the ``dehazelab`` command, which ``train`` and ``evaluate`` need not import."""
    collect_garbage_rarely()
    from dehazelab.cli import app

    app.main()
