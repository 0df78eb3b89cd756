"""Plain config values to typed settings, with a short message for a wrong key or value."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from dehazelab.errors import UserError, require

# A wheel carries conf/ inside the package; a checkout has it beside the package.
_PACKAGE = Path(__file__).resolve().parents[1]
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parent / "conf"

OmegaConf.register_resolver("one_minus", lambda share: 1 - share, replace=True)


def plain(config: DictConfig) -> dict[str, Any]:
    """Plain containers, which W&B can filter on and which load without pickle."""
    return cast(dict[str, Any], OmegaConf.to_container(config, resolve=True, throw_on_missing=True))


def parse[T](kind: type[T], values: Mapping[str, Any], key: str) -> T:
    """Build the dataclass ``kind`` from the config's ``values`` at ``key``."""
    require(isinstance(values, Mapping), f"{key} is a section. Set one of its keys: {key}.KEY=...")
    try:
        return cast(T, OmegaConf.to_object(OmegaConf.merge(OmegaConf.structured(kind), values)))
    except OmegaConfBaseException as error:
        where = f"{key}.{error.full_key}" if error.full_key else key
        raise UserError(f"{where}: {str(error).splitlines()[0]}") from None


def as_list(value: Any) -> list[str]:
    """A setting that is nothing, one name or a list of names."""
    names = value if isinstance(value, list) else [] if value is None else [value]
    return list(dict.fromkeys(map(str, names)))
