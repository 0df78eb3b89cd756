"""Networks by name: those in this folder, and those that installed packages add."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any, TypeVar

from dehazelab.errors import UserError, choose
from dehazelab.models import ENTRY_POINT_GROUP
from dehazelab.network import Network
from dehazelab.settings import flag

Factory = Callable[..., Network]
F = TypeVar("F", bound=Factory)

_built_in: dict[str, Factory] = {}


def register(name: str) -> Callable[[F], F]:
    def add(factory: F) -> F:
        _built_in[name] = factory
        return factory

    return add


@cache
def factories() -> dict[str, Factory]:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f"{__package__}.{module.name}")
    added = {entry.name: entry.load() for entry in entry_points(group=ENTRY_POINT_GROUP)}
    return dict(sorted({**added, **_built_in}.items()))


def with_defaults(name: str, arguments: dict[str, Any]) -> dict[str, Any]:
    """Weights that were stored before an argument existed have its default."""
    parameters = inspect.signature(choose(factories(), name, "model")).parameters.values()
    return {p.name: p.default for p in parameters if p.default is not p.empty} | arguments


def create_model(name: str, **arguments: Any) -> Network:
    """A network with random weights. Nothing is downloaded."""
    factory = choose(factories(), name, "model")
    signature = inspect.signature(factory)
    for key, parameter in signature.parameters.items():
        if isinstance(parameter.default, bool) and key in arguments:
            flag(arguments[key], f"model.{key}")
    try:
        signature.bind(**arguments)
        return factory(**arguments)
    except TypeError as error:
        raise UserError(f"Model '{name}' with {arguments}: {str(error).splitlines()[0]}.") from None
