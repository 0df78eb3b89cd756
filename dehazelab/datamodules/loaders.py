"""Data loaders whose batches do not depend on the number of workers or of devices."""

import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any

import cv2
from torch.utils.data import DataLoader, Dataset, DistributedSampler, IterableDataset


class Positions(DistributedSampler[Any]):
    """An epoch of ``batches`` ranges of positions in the run, from wherever ``start`` then says.

    Each process takes its share of every batch. Lightning leaves a ``DistributedSampler`` alone.
    """

    def __init__(
        self, start: Callable[[], int], batches: int, batch_size: int, rank: int, processes: int
    ) -> None:
        self.start, self.batches, self.batch_size = start, batches, batch_size
        self.rank, self.num_replicas, self.shuffle = rank, processes, False

    def __len__(self) -> int:
        return self.batches

    def __iter__(self) -> Iterator[range]:
        start, size = self.start(), self.batch_size
        for first in range(start, start + self.batches * size, size):
            yield range(first + self.rank, first + size, self.num_replicas)


class TrainingLoader(DataLoader[Any]):
    """Serves ``positions``, with workers that start once a run."""

    def __init__(
        self, batches: Dataset[Any], positions: Positions, workers: int, pin: bool
    ) -> None:
        super().__init__(
            batches,
            batch_size=None,
            sampler=positions,
            num_workers=workers,
            persistent_workers=workers > 0,
            worker_init_fn=_prepare_worker,
            pin_memory=pin,
            # Python's default, forkserver, would import torch and run the user's script again.
            multiprocessing_context="fork" if workers and sys.platform == "linux" else None,
        )

    # These tell Lightning that it resumes mid-epoch. The position is the data module's state.
    def state_dict(self) -> dict[str, Any]:
        return {}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        pass


def whole_images(images: Dataset[Any]) -> DataLoader[Any]:
    """Every process gets every image, since padding the shares to one length would skew means."""
    if isinstance(images, IterableDataset):
        return DataLoader(images, batch_size=None)
    return DataLoader(images, None, sampler=DistributedSampler(images, 1, 0, shuffle=False))


def _prepare_worker(_: int) -> None:
    cv2.setNumThreads(0)
    if sys.platform == "linux":
        # Slurm signals all of a job's processes. Workers must last until the run has saved.
        signals = {signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2}
        signal.pthread_sigmask(signal.SIG_BLOCK, signals)

        def obey_parent() -> None:
            while signal.sigwaitinfo(signals).si_pid != os.getppid():
                pass
            os._exit(0)

        threading.Thread(target=obey_parent, daemon=True).start()
