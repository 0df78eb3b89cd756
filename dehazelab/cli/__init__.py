"""The ``dehazelab`` command, and how ``train`` and ``evaluate`` start under Hydra."""


def main() -> None:
    """Run the ``dehazelab`` command, which ``train`` and ``evaluate`` need not import."""
    from dehazelab.cli import app

    app.main()
