import argparse
import os
import pickle

import numpy as np
import pytest
import torch
from torch import nn

from dehazelab.models.torch_files import read_torch_file

FORMATS = pytest.mark.parametrize("zipped", [True, False], ids=["zip", "before 1.6"])


@FORMATS
def test_tensors_come_back_whatever_a_script_saved_beside_them(tmp_path, zipped):
    shared = torch.rand(4, 6)
    state = nn.Sequential(nn.Conv2d(3, 2, 3), nn.BatchNorm2d(2)).state_dict()
    state |= {"view": shared[1:, ::2].T, "whole": nn.Parameter(shared), "half": shared.half()}
    beside = {"psnr": np.float64(30), "losses": np.ones(3), "args": argparse.Namespace(to=tmp_path)}
    saved = {"model": state, "step": 7} | beside
    torch.save(saved, tmp_path / "a.pth", _use_new_zipfile_serialization=zipped)
    read = read_torch_file(tmp_path / "a.pth")
    torch.testing.assert_close(read["model"], state, rtol=0, atol=0)
    assert read["step"] == 7


@FORMATS
def test_nothing_that_a_file_names_is_called(tmp_path, zipped):
    class Marker:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"x": Marker()}, tmp_path / "a.pth", _use_new_zipfile_serialization=zipped)
    with pytest.raises(pickle.UnpicklingError):
        read_torch_file(tmp_path / "a.pth")
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("lost", [1, 3000])
def test_an_old_file_that_is_cut_short_is_refused(tmp_path, lost):
    torch.save(
        {"x": torch.ones(1000)}, path := tmp_path / "a", _use_new_zipfile_serialization=False
    )
    path.write_bytes(path.read_bytes()[:-lost])
    with pytest.raises(ValueError, match="cut short"):
        read_torch_file(path)
