"""Each case has a process of its own, since the suite's is held to one thread."""

import os
import subprocess
import sys

import pytest

import dehazelab
from dehazelab.errors import UserError

WORKERS = """
import multiprocessing, os, sys
import numpy as np
import dehazelab

IMAGE = np.random.default_rng(0).integers(256, size=(500, 600, 3), dtype=np.uint8)

def agree(dehazers, expected):
    return all(np.allclose(d(IMAGE), e, atol=1) for d, e in zip(dehazers, expected, strict=True))

def inherited(_):
    return agree(dehazers, expected) and agree([dehazelab.load()], expected[:1])

if __name__ == "__main__":
    from torch.utils.data import DataLoader

    dehazers = [dehazelab.load(name, threads=2) for name in ("gainnet", "dcp", "fdcp")]
    expected = [dehazer(IMAGE) for dehazer in dehazers]
    for method in multiprocessing.get_all_start_methods():
        with multiprocessing.get_context(method).Pool(1) as pool:
            assert pool.apply(agree, (dehazers, expected)), method
    if sys.platform == "linux":
        loader = DataLoader(
            [0], num_workers=1, collate_fn=inherited, multiprocessing_context="fork"
        )
        assert list(loader) == [True]
        if not os.fork():
            sys.exit(not inherited(0))
        assert os.wait()[1] == 0
    assert agree(dehazers, expected)
"""

COUNT = """
import os, sys
import numpy as np
import dehazelab

for name in ("gainnet", "dcp"):
    dehazer = dehazelab.load(name, threads=eval(sys.argv[1]))
    dehazer(np.zeros((1000, 1700, 3), np.uint8))
print(len(os.listdir("/proc/self/task")))
"""


def run(*arguments, **environment):
    options = {"env": os.environ | environment, "text": True, "timeout": 300}
    return subprocess.check_output([sys.executable, *arguments], **options)


def test_a_dehazer_that_has_used_two_threads_works_in_every_kind_of_worker(tmp_path):
    (tmp_path / "workers.py").write_text(WORKERS)
    assert run(tmp_path / "workers.py", OMP_NUM_THREADS="2") == ""


@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
@pytest.mark.parametrize(
    ("variable", "argument", "is_single"), [("1", None, True), ("2", 1, True), ("1", 2, False)]
)
def test_no_library_starts_a_thread_beyond_the_limit(variable, argument, is_single):
    count = run("-c", COUNT, str(argument), OMP_NUM_THREADS=variable, OPENBLAS_NUM_THREADS="1")
    assert (int(count) == 1) == is_single


@pytest.mark.parametrize("threads", [0, -1, 1.5, 10**6])
def test_an_impossible_number_of_threads_is_refused(threads):
    with pytest.raises(UserError, match="threads"):
        dehazelab.load("dcp", threads=threads)
