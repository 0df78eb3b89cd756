import re
from pathlib import Path

import numpy as np
import torch
from networks import hazy_photo

from dehazelab.inference import threads

PAGE = Path(__file__).parents[2] / "docs" / "api.md"


def test_the_examples_run_one_after_another(monkeypatch):
    monkeypatch.setattr(threads, "_chosen", None)
    image, shown, detector = hazy_photo(40, 60), [], torch.nn.Conv2d(3, 1, 1)
    names = {"image": image, "camera_frames": [image] * 2, "show": shown.append}
    names["detector"] = detector
    for block in re.findall("```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.S):
        exec(block, names)
    assert len(shown) == 2 and detector.weight.grad.any()
    np.testing.assert_array_equal(names["in_a_worker"](image), names["dehazer"](image))
