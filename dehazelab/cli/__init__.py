"""The ``dehazelab`` command, and how ``train`` and ``evaluate`` start under Hydra."""
