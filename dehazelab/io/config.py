"""Hydra's configs as plain values and typed settings, with a short message for a wrong key."""

import re
import warnings
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, cast

from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from hydra.errors import MissingConfigException
from hydra.utils import instantiate
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from dehazelab.errors import UserError, require, suggest, unknown_choice
from dehazelab.io.locations import search_working_folder

# A wheel carries conf/ inside the package; a checkout has it beside the package.
_PACKAGE = Path(__file__).resolve().parents[1]
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"

OmegaConf.register_resolver("one_minus", lambda share: 1 - share, replace=True)


def plain(config: DictConfig) -> dict[str, Any]:
    """Plain containers, which W&B can filter on and which load without pickle."""
    return cast(dict[str, Any], OmegaConf.to_container(config, resolve=True, throw_on_missing=True))


def compose_config(
    overrides: Iterable[str] = (), name: str = "config", with_hydra: bool = False
) -> DictConfig:
    """Compose conf/NAME.yaml as the command line would, also inside a user's own Hydra app."""
    outer = GlobalHydra.instance().hydra
    GlobalHydra.instance().clear()
    try:
        with initialize_config_dir(str(CONF)):
            return compose(name, list(overrides), return_hydra_config=with_hydra)
    except MissingConfigException as error:
        group, _, option = str(error.missing_cfg_file).rpartition("/")
        raise UserError(unknown_choice(error.options or (), option, group)) from None
    finally:
        GlobalHydra.instance().clear()
        if outer:
            GlobalHydra.instance().initialize(outer)


def default_config(model: str | None, choices: Mapping[str, str] | None = None) -> DictConfig:
    """What the command line gives for ``model=`` and the other groups' ``choices``.

    A model that has no YAML of its own gets the general defaults.
    """
    has_yaml = any(file.stem == model for file in CONF.glob("model/*.yaml"))
    overrides = [f"{group}={option}" for group, option in (choices or {}).items()]
    return compose_config([f"model={model}" if has_yaml else "~model", *overrides])


def parse[T](kind: type[T], values: Mapping[str, Any], key: str) -> T:
    """Build the dataclass ``kind`` from the config's ``values`` at ``key``."""
    require(isinstance(values, Mapping), f"{key} is a section. Set one of its keys: {key}.KEY=...")
    refuse_unknown(values, [field.name for field in fields(cast(Any, kind))], f"{key}.")
    try:
        return cast(T, OmegaConf.to_object(OmegaConf.merge(OmegaConf.structured(kind), values)))
    except OmegaConfBaseException as error:
        where = f"{key}.{error.full_key}" if error.full_key else key
        raise UserError(f"{where}: {str(error).splitlines()[0]}") from None


def refuse_unknown(keys: Iterable[str], known: Collection[str], prefix: str = "") -> None:
    for key in keys:
        if key not in known:
            raise UserError(unknown_key(f"{prefix}{key}", [prefix + name for name in known]))


def unknown_key(key: str, known: Collection[str]) -> str:
    """The message for a key that nothing reads. ``lr`` is nearest to ``optimizer.lr``."""
    moved = [name for name in known if name.rpartition(".")[2] == key.rpartition(".")[2]]
    nearest = suggest(key, known) if not moved else f" Did you mean '{min(moved, key=len)}'?"
    return f"Unknown key '{key}'.{nearest or ' --help lists the keys.'}"


def dotted_keys(section: Mapping[Any, Any], prefix: str = "") -> Iterator[str]:
    for key, value in section.items():
        yield f"{prefix}{key}"
        if isinstance(value, Mapping):
            yield from dotted_keys(value, f"{prefix}{key}.")


def build(section: Any, key: str, **arguments: Any) -> Any:
    """Instantiate every ``_target_`` in the config's ``section`` at ``key``.

    This runs whatever the section names, so it is for a config that the user chose to run.
    """
    search_working_folder()
    try:
        with warnings.catch_warnings():
            # albumentations only warns of an argument that it does not know, and ignores it.
            warnings.filterwarnings("error", "Argument.* not valid")
            packages = [f"{str(name).partition('.')[0]}.*" for name in named_targets(section)]
            return instantiate(
                section, _convert_="all", _execution_whitelist_=packages, **arguments
            )
    except Exception as error:  # a target's constructor can raise anything
        cause = re.sub(r"\s*\n\s*", " ", str(error).strip())[:300]
        raise UserError(f"{key}: {cause}") from error


def named_targets(section: Any) -> Iterator[str]:
    if isinstance(section, Mapping):
        if "_target_" in section:
            yield section["_target_"]
        section = list(section.values())
    if isinstance(section, list):
        for item in section:
            yield from named_targets(item)


def as_list(value: Any) -> list[str]:
    """A setting that is nothing, one name or a list of names."""
    names = value if isinstance(value, list) else [] if value is None else [value]
    return list(dict.fromkeys(map(str, names)))
