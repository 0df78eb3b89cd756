"""Plain config values to typed settings, with a short message for a wrong key or value."""

from collections.abc import Mapping
from typing import Any, TypeVar, cast

from omegaconf import OmegaConf
from omegaconf.errors import OmegaConfBaseException

from dehazelab.errors import UserError

T = TypeVar("T")


def parse(kind: type[T], values: Mapping[str, Any], key: str) -> T:
    """Build the dataclass ``kind`` from the config's ``values`` at ``key``."""
    require(isinstance(values, Mapping), f"{key} is a section. Set one of its keys: {key}.KEY=...")
    try:
        return cast(T, OmegaConf.to_object(OmegaConf.merge(OmegaConf.structured(kind), values)))
    except OmegaConfBaseException as error:
        where = f"{key}.{error.full_key}" if error.full_key else key
        raise UserError(f"{where}: {str(error).splitlines()[0]}") from None


def require(holds: bool, message: str) -> None:
    if not holds:
        raise UserError(message)


def flag(value: Any, key: str) -> bool:
    """Hydra passes "no" and "off" as text, which Python would take for true."""
    require(isinstance(value, bool), f"{key} is true or false, not '{value}'.")
    return value


def as_list(value: Any) -> list[str]:
    """A setting that is nothing, one name or a list of names."""
    names = value if isinstance(value, list) else [] if value is None else [value]
    return list(dict.fromkeys(map(str, names)))
