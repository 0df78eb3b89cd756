"""Running a command's jobs, with the failures and the warnings of each reported."""

import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial

import cv2
import numpy as np

from dehazelab.errors import UserError
from dehazelab.inference import threads
from dehazelab.inference.dehazer import Dehazer, check_strength
from dehazelab.inference.files.options import Options
from dehazelab.inference.files.photos import dehaze_photo
from dehazelab.inference.files.targets import Job, Targets
from dehazelab.io import console

_MOST_IMAGES_IN_FLIGHT = 8  # each takes several times its pixels in memory


def dehaze_paths(
    load: Callable[[], Dehazer], inputs: list[str], output: str, options: Options
) -> int:
    """Dehaze the inputs into ``output``. Name each that fails, and count them.

    Args:
        load: Gives the dehazer. It is called once, while the first images are being decoded.
        inputs: Files, folders, addresses, cameras, or "-" for standard input.
        output: A file, a folder, or "-" for standard output.
    """
    check_strength(options.strength)
    batch = _Batch(Targets(inputs, output, options), options)
    done = batch.run(load)
    batch.summarise_warnings()
    total = len(batch.plan.jobs)
    if output != "-":
        console.err.print(f"Dehazed {done} of {total} into {output}")
    return total - done


class _Batch:
    def __init__(self, plan: Targets, options: Options) -> None:
        self.plan, self._options = plan, options
        self._dehazer: Future[Dehazer] = Future()
        self._one_at_a_time = threading.Lock()  # the model uses every core, and most of the memory
        self._warned: dict[str, list[Job]] = defaultdict(list)
        _ = options.masked  # an unreadable mask is one mistake, not one for each file

    def run(self, load: Callable[[], Dehazer]) -> int:
        photos = [job for job in self.plan.jobs if not job.is_video]
        cores = threads.count()
        # The spare thread has an image ready whenever another waits for the model or the disk.
        pool = ThreadPoolExecutor(min(cores + 1, _MOST_IMAGES_IN_FLIGHT) if cores > 1 else 1)
        try:
            outcomes = pool.map(self._attempt, photos)
            self._dehazer.set_result(load())
            done = sum(console.progress(outcomes, "Dehazing", len(photos)) if photos else ())
        finally:
            pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C does not wait for the folder
            self._dehazer.cancel()
            pool.shutdown()
        return done + sum(self._attempt(job) for job in self.plan.jobs if job.is_video)

    def summarise_warnings(self) -> None:
        for message, jobs in self._warned.items():
            if len(jobs) > 1:
                console.warn(f"{len(jobs) - 1} more like {jobs[0].source}: {message}")

    def _attempt(self, job: Job) -> bool:
        warn = partial(self._warn, job)
        try:
            self.plan.check(job)
            if job.is_video:
                from dehazelab.inference.video.transcode import dehaze_video  # imports PyAV

                dehaze_video(self._dehazer.result(), job, self._options, warn)
            else:
                dehaze_photo(self._dehaze, job, self._options, warn)
        except BrokenPipeError:
            raise
        except UserError as error:
            console.fail(str(error))
        except (OSError, MemoryError, RuntimeError, cv2.error) as error:  # engines out of memory
            console.fail(f"Cannot dehaze {job.source}: {str(error) or 'out of memory'}")
        else:
            return True
        return False

    def _dehaze(self, pixels: np.ndarray) -> np.ndarray:
        dehazer = self._dehazer.result()
        with self._one_at_a_time:
            return dehazer(pixels, self._options.strength)

    def _warn(self, job: Job, message: str) -> None:
        """A folder's files are mostly alike, so each message is shown once and then counted."""
        jobs = self._warned[message]
        jobs.append(job)
        if jobs[0] is job:
            console.warn(f"{job.source}: {message}")
