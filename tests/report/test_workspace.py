import socket
import sys

import pytest
import wandb

from dehazelab.errors import UserError
from dehazelab.report.workspace import build_workspace, save_workspace


@pytest.fixture(autouse=True)
def no_server(monkeypatch):
    """Every request of wandb-workspaces goes through ``wandb.Api``."""

    def refuse(*args, **kwargs):
        raise wandb.errors.UsageError("No API key configured")

    monkeypatch.setattr(wandb, "Api", refuse)
    monkeypatch.setattr(socket.socket, "connect", refuse)


def test_the_view_plots_what_training_logs():
    view = build_workspace("team", "haze")
    assert (view.entity, view.project) == ("team", "haze")
    curves = view.sections[0].panels
    assert {panel.x for panel in curves} == {"trainer/global_step"}
    assert {"train/loss", "val/psnr", "lr"} <= {panel.y[0] for panel in curves}
    sent = view._to_model().spec.model_dump_json(by_alias=True, exclude_none=True)
    for key in ("test/ohaze/psnr", "summary:latency_ms", "config:optimizer.value.lr", "pictures"):
        assert f'"{key}"' in sent


def test_a_refused_save_says_what_to_check():
    with pytest.raises(UserError, match="wandb login"):
        save_workspace("team", "haze")


def test_the_missing_extra_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "wandb_workspaces.reports.v2", None)
    with pytest.raises(UserError, match=r"dehazelab\[workspaces\]"):
        build_workspace("team", "haze")
