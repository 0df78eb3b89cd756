"""Networks by name: those in this folder, those that installed packages add, and a user's own."""

import importlib
import inspect
import pkgutil
from collections.abc import Callable
from functools import cache
from importlib.metadata import entry_points
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from torch import nn

from dehazelab.errors import UserError, choose, flag, require, suggest
from dehazelab.models import ENTRY_POINT_GROUP
from dehazelab.models.custom import CUSTOM, CustomNetwork, dotted_path, import_target
from dehazelab.network import Network

type Factory = Callable[..., nn.Module]

ADAPTER_KEYS = tuple(inspect.signature(CustomNetwork).parameters)[1:]
"""The arguments that go to ``CustomNetwork``, and not to the class that it wraps."""

_built_in: dict[str, Factory] = {}
_sections: WeakKeyDictionary[nn.Module, dict[str, Any]] = WeakKeyDictionary()
_made_by: WeakKeyDictionary[nn.Module, Factory] = WeakKeyDictionary()


def register[F: Factory](name: str) -> Callable[[F], F]:
    """A decorator that makes a class or a factory the model ``name``."""

    def add(factory: F) -> F:
        _built_in[name] = factory
        return factory

    return add


@cache
def _installed() -> dict[str, Factory]:
    for module in pkgutil.iter_modules([str(Path(__file__).parent)]):
        importlib.import_module(f"{__package__}.{module.name}")
    return {entry.name: entry.load() for entry in entry_points(group=ENTRY_POINT_GROUP)}


def factories() -> dict[str, Factory]:
    return dict(sorted((_installed() | _built_in).items()))


def with_defaults(section: dict[str, Any]) -> dict[str, Any]:
    """A ``model`` section that was stored before an argument existed has its default."""
    name = section["name"]
    factory = CustomNetwork if name == CUSTOM else choose(factories(), name, "model")
    parameters = inspect.signature(factory).parameters
    defaults = {p.name: p.default for p in parameters.values() if p.default is not p.empty}
    return {k: list(v) if isinstance(v, tuple) else v for k, v in (defaults | section).items()}


def section_of(network: nn.Module) -> dict[str, Any]:
    """The model's name and arguments, as far as they are known, as a config holds them."""
    return _sections.get(network) or {"name": CUSTOM, "target": dotted_path(type(network))}


def factory_of(network: nn.Module) -> Factory | None:
    """What ``create_model`` made it with. A network that was built by hand has none."""
    return _made_by.get(network)


def adapt(module: nn.Module, **options: Any) -> Network:
    """Any module as a ``Network``. The ``options`` are those of ``CustomNetwork``."""
    for key in options:
        is_its_own = section_of(module).get(key) == options[key]
        is_option = key in ADAPTER_KEYS and (is_its_own or not isinstance(module, Network))
        require(is_option, f"This network takes no option '{key}'.{suggest(key, ADAPTER_KEYS)}")
    if isinstance(module, Network):
        return module
    network = CustomNetwork(module, **options)
    _sections[network] = section_of(module) | options
    return network


def create_model(name: str, **arguments: Any) -> Network:
    """Build a network with random weights. Nothing is downloaded.

    Args:
        name: A model such as ``"gainnet"`` or ``"tglnet"``, or ``"custom"`` for any class.
        **arguments: Those of its constructor. ``"custom"`` also takes ``target``, which is the
            class or its dotted path, and the options of ``CustomNetwork``.

    Returns:
        A module that maps N×3×H×W images in [0, 1] to a ``Prediction``.
    """
    section = {"name": name} | arguments
    if name == CUSTOM:
        target = arguments.pop("target", None)
        require(bool(target), "Name your network's class: model.target=my_net.MyNet")
        factory = import_target(target) if isinstance(target, str) else target
        section["target"] = dotted_path(target)
    else:
        factory = choose(factories(), name, "model")
    is_adapted = name == CUSTOM or not _makes_network(factory)
    options = {key: arguments.pop(key) for key in ADAPTER_KEYS if is_adapted and key in arguments}
    module = _construct(factory, arguments)
    network = module if isinstance(module, Network) else CustomNetwork(module, **options)
    _sections[network], _made_by[network] = section, factory
    return network


def _makes_network(factory: Factory) -> bool:
    made = getattr(factory, "func", factory)  # that of a functools.partial
    return isinstance(made, type) and issubclass(made, Network)


def _construct(factory: Factory, arguments: dict[str, Any]) -> nn.Module:
    require(callable(factory), "model.target names a module. Add its class: my_net.MyNet")
    signature = inspect.signature(factory)
    takes_any = any(p.kind is p.VAR_KEYWORD for p in signature.parameters.values())
    for key, value in arguments.items():
        if key not in signature.parameters:
            near = suggest(f"model.{key}", (f"model.{name}" for name in signature.parameters))
            require(takes_any, f"The model takes no argument model.{key}.{near}")
        elif isinstance(signature.parameters[key].default, bool):
            flag(value, f"model.{key}")
    try:
        return factory(**arguments)
    except UserError:
        raise
    except Exception as error:  # a user's constructor can raise anything
        hint = " +model.KEY=VALUE adds an argument." * isinstance(error, TypeError)
        cause = f"{type(error).__name__}: {str(error).partition('\n')[0]}"
        raise UserError(f"The model cannot be built from {arguments} ({cause}).{hint}") from error
