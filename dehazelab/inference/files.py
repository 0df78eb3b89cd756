"""Dehazing files and folders: what ``dehazelab dehaze`` does."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import cv2

from dehazelab.errors import UserError
from dehazelab.images import read_picture, write_picture
from dehazelab.inference.dehazer import Dehazer, check_strength
from dehazelab.inference.targets import Job, Targets
from dehazelab.io import console

_IMAGES_IN_FLIGHT = 3  # one being decoded, one dehazed and one encoded


def dehaze_paths(
    dehazer: Dehazer, inputs: list[Path], output: Path, strength: float, overwrite: bool
) -> int:
    """Dehaze files and folders into ``output``. Name each file that fails, and count them."""
    check_strength(strength)
    plan = Targets(inputs, output)
    one_at_a_time = threading.Lock()  # the model uses every core, and most of the memory

    def attempt(job: Job) -> bool:
        try:
            plan.check_target(job.target, overwrite)
            if job.is_video:
                from dehazelab.inference.video.transcode import (
                    dehaze_video,  # photos do not wait for PyAV
                )

                dehaze_video(dehazer, job.source, job.target, strength)
            else:
                picture = read_picture(job.source)
                with one_at_a_time:
                    picture = replace(picture, pixels=dehazer(picture.pixels, strength))
                write_picture(job.target, picture)
        except UserError as error:
            console.fail(str(error))
        except (OSError, MemoryError, RuntimeError, cv2.error) as error:  # engines out of memory
            console.fail(f"Cannot dehaze {job.source}: {str(error) or 'out of memory'}")
        else:
            return True
        return False

    photos = [job for job in plan.jobs if not job.is_video]
    pool = ThreadPoolExecutor(_IMAGES_IN_FLIGHT)
    try:
        done = sum(console.progress(pool.map(attempt, photos), "Dehazing", len(photos)))
    finally:
        pool.shutdown(cancel_futures=True)  # Ctrl-C does not wait for the whole folder
    done += sum(attempt(job) for job in plan.jobs if job.is_video)
    console.err.print(f"Dehazed {done} of {len(plan.jobs)} into {output}")
    return len(plan.jobs) - done
