"""From what a user typed or passed to the complete settings that a run is trained with."""

from collections.abc import Callable, Mapping
from typing import Any

from omegaconf import OmegaConf
from torch import nn

from dehazelab.datamodules.recipe import locate_data
from dehazelab.errors import UserError, choose, flag, require
from dehazelab.inference.sources import SHIPPED, weights_file
from dehazelab.io.config import default_config, plain
from dehazelab.io.locations import absolute
from dehazelab.models.custom import CUSTOM
from dehazelab.models.registry import (
    ADAPTER_KEYS,
    adapt,
    create_model,
    factories,
    section_of,
    with_defaults,
)
from dehazelab.models.weights import Weights, trusted_arguments
from dehazelab.network import Network


def resolve_arguments(
    model: str | nn.Module | Mapping[str, Any],
    schedule: str | Mapping[str, Any] | None,
    optimizer: Mapping[str, Any] | None,
    model_args: Mapping[str, Any] | None,
    model_class: Callable[..., nn.Module] | None,
) -> tuple[Network, dict[str, Any]]:
    """``DehazeModule``'s network, and its model, schedule and optimizer sections in full.

    These arguments may come from a checkpoint, so a class that they name is never imported.
    """
    choices = {"schedule": schedule} if isinstance(schedule, str) else {}
    arguments = dict(model_args or {})
    if isinstance(model, nn.Module):
        network = adapt(model, **arguments)
        defaults = default_config(section_of(network)["name"], choices)
    else:
        name = model if isinstance(model, str) else model["name"]
        defaults = default_config(name, choices)
        if isinstance(model, str):
            choose(dict.fromkeys([*factories(), CUSTOM]), name, "model")
            model = plain(defaults.model) if "model" in defaults and name != CUSTOM else {}
        arguments = {key: value for key, value in model.items() if key != "name"} | arguments
        named = model_class if callable(model_class) else None
        network = new_network(name, trusted_arguments("The checkpoint", name, arguments, named))
    sections = {
        "model": section_of(network),
        # Apart, so that they also reach an instance that is passed to load_from_checkpoint.
        "model_args": {k: v for k, v in section_of(network).items() if k in ADAPTER_KEYS},
        "schedule": schedule if isinstance(schedule, Mapping) else plain(defaults.schedule),
        "optimizer": plain(defaults.optimizer) | dict(optimizer or {}),
    }
    return network, plain(OmegaConf.create(sections))


def new_network(name: str, arguments: dict[str, Any], download: bool = True) -> Network:
    """A network from its ``model`` section, with its encoders pretrained if that asks."""
    arguments = dict(arguments)
    pretrained = name != CUSTOM and flag(arguments.pop("pretrained", False), "model.pretrained")
    network = create_model(name, **arguments)
    if pretrained and download:
        network.load_pretrained()
    return network


def initial_weights(config: dict[str, Any], is_resumed: bool) -> Weights:
    """What a run starts from. A resumed one needs neither ``init`` nor a download."""
    arguments, init = dict(config["model"]), None if is_resumed else config["init"]
    name = arguments.pop("name")
    network = new_network(name, arguments, download=not (init or is_resumed))
    if not init:
        return Weights(network, name)
    start = Weights.load(weights_file(init), arguments.get("target"))
    held, asked = (with_defaults(section_of(each)) for each in (start.network, network))
    if held != asked:
        raise UserError(f"init={init} holds the model {held}, but this run trains {asked}.")
    return start


def settle(config: dict[str, Any]) -> dict[str, Any]:
    """Check the run's own keys, and fix all that depends on the folder and the environment."""
    for key, least in {"seed": 0, "steps": 1, "batch_size": 1, "val_every": 1}.items():
        value = least if key == "val_every" and config[key] is None else config[key]
        holds = isinstance(value, int) and value >= least
        require(holds, f"{key}={value} must be a whole number, {least} or more.")
    init = config["init"] if config["init"] in (None, *SHIPPED) else absolute(config["init"])
    return config | {"data": locate_data(config["data"]), "init": init}
