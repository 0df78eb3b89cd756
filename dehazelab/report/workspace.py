"""``dehazelab workspace``: the Weights & Biases saved view that matches the comparison page."""

from typing import TYPE_CHECKING

import wandb

from dehazelab.errors import UserError

if TYPE_CHECKING:
    from wandb_workspaces.workspaces import Workspace

_STEP = "trainer/global_step"
_CURVES = ("val/psnr", "val/ssim", "val/loss", "train/loss", "val/transmission_spread", "lr")
_TEST_SETS = ("nyu", "ntire18", "ohaze", "ihaze", "dense_haze", "nh_haze", "reside", "folder")
_SETTINGS = ("model.name", "data.name", "schedule.name", "optimizer.lr", "batch_size", "steps")


def build_workspace(entity: str, project: str) -> Workspace:
    """Describe the view. This contacts no server."""
    try:
        import wandb_workspaces.reports.v2 as panels
        import wandb_workspaces.workspaces as views
    except ModuleNotFoundError:
        raise UserError(
            "This needs wandb-workspaces. Install it with: pip install 'dehazelab[workspaces]'"
        ) from None

    quality = panels.SummaryMetric("val/psnr")
    axes: list = [*map(panels.Config, _SETTINGS), quality]
    sections: dict[str, list] = {
        "Curves": [panels.LinePlot(title=name, x=_STEP, y=[name]) for name in _CURVES],
        "Test scores": [
            panels.BarPlot(title=f"PSNR on {name}", metrics=[f"test/{name}/psnr"])
            for name in _TEST_SETS
        ],
        "Settings": [
            panels.ParallelCoordinatesPlot(
                columns=[panels.ParallelCoordinatesPlotColumn(metric=axis) for axis in axes]
            ),
            panels.RunComparer(diff_only=True),
        ],
        "Cost": [
            panels.ScatterPlot(
                title=f"val/psnr against {cost}",
                x=panels.SummaryMetric(cost),
                y=quality,
                log_x=True,
            )
            for cost in ("latency_ms", "parameters")
        ],
        "Pictures": [panels.MediaBrowser(media_keys=["pictures"])],
    }
    return views.Workspace(
        entity=entity,
        project=project,
        name="dehazelab",
        sections=[
            views.Section(name=name, panels=contents, is_open=True)
            for name, contents in sections.items()
        ],
        settings=views.WorkspaceSettings(x_axis=_STEP),
        runset_settings=views.RunsetSettings(
            order=[views.Ordering(views.Summary("val/psnr"), ascending=False)],
            pinned_columns=["run:group", "summary:val/psnr", "summary:parameters"],
        ),
    )


def save_workspace(entity: str, project: str) -> None:
    """Add the view to the project, beside those that it has. W&B prints its address."""
    view = build_workspace(entity, project)
    try:
        view.save()
    except wandb.Error as error:
        raise UserError(
            f"W&B did not save the view in {entity}/{project}: {error}\n"
            "Check both names, and that `wandb login` has been run."
        ) from error
