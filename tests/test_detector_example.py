"""The detector example's own counting, with a stand-in for the detector."""

import runpy
import sys
from pathlib import Path

import numpy as np
from networks import hazy_photo

from dehazelab.images import write_rgb

EXAMPLE = runpy.run_path(Path(__file__).parents[1] / "examples" / "detector.py")


def detection(label, *box):
    return EXAMPLE["Detection"](label, np.array(box, float))


def test_a_match_needs_the_label_and_half_the_area_and_is_used_once():
    truth = [detection(1, 0, 0, 10, 10), detection(1, 1, 0, 11, 10)]
    for found, matches in [
        (detection(1, 0, 0, 10, 6), 1),
        (detection(1, 0, 0, 10, 4), 0),
        (detection(2, 0, 0, 10, 10), 0),
        (detection(1, 20, 20, 30, 30), 0),
    ]:
        assert EXAMPLE["count_matches"]([found], truth) == matches


def test_what_fog_hides_is_counted_as_lost(tmp_path, monkeypatch, capsys):
    def detect(rgb):
        return [detection(1, 0, 0, 5, 5)] * bool(rgb[:10].min() < 100)

    write_rgb(tmp_path / "street.png", hazy_photo(40, 60) // 8)
    monkeypatch.setitem(EXAMPLE["main"].__globals__, "load_detector", lambda: detect)
    monkeypatch.setattr(sys, "argv", ["detector", str(tmp_path), "--models", "constant"])
    EXAMPLE["main"]()
    rows = {" ".join(line.split()) for line in capsys.readouterr().out.splitlines()}
    assert {"none none 1 0", "light none 0 0", "light constant 1 0"} <= rows
