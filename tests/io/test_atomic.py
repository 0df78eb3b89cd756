import subprocess
import sys

from dehazelab.io.atomic import atomic_path, remove_abandoned, write_text

KILLED = """
import os, pathlib, sys
from dehazelab.io.atomic import atomic_path
with atomic_path(pathlib.Path(sys.argv[1])) as partial:
    partial.write_text("half")
    os._exit(9)
"""


def names(folder):
    return sorted(file.name for file in folder.iterdir())


def test_what_a_kill_leaves_is_removed_by_the_next_write(tmp_path):
    (tmp_path / "old.txt").write_text("whole")
    (tmp_path / ".partial-notes.txt").write_text("a user's own")
    subprocess.run([sys.executable, "-c", KILLED, tmp_path / "old.txt"])
    assert (tmp_path / "old.txt").read_text() == "whole" and len(names(tmp_path)) > 2
    write_text(tmp_path / "new.txt", "text")
    assert names(tmp_path) == [".partial-notes.txt", "new.txt", "old.txt"]


def test_a_write_that_is_under_way_is_left_alone(tmp_path):
    with atomic_path(tmp_path / "slow.txt") as partial:
        partial.write_text("text")
        remove_abandoned(tmp_path)
    assert names(tmp_path) == ["slow.txt"]
