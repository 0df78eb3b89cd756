"""What tells one network from another: its layers and its code."""

import ast
import hashlib
import inspect
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType

from torch import nn

from dehazelab.models.registry import factory_of

_LIBRARY_FOLDERS = [Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib")]
_read: dict[Path, tuple[object, bytes]] = {}


def sources(network: nn.Module, helpers: Iterable[object] = ()) -> dict[Path, bytes]:
    """The files that define the network's layers, and the user's files that those import.

    ``helpers`` are other classes, such as a loss, which count if they are the user's own.
    """
    classes = {base for layer in network.modules() for base in type(layer).__mro__}
    pending = [inspect.getmodule(layer) for layer in classes]
    pending += filter(_is_users, map(inspect.getmodule, [factory_of(network), *helpers]))
    found: dict[Path, bytes] = {}
    while pending:
        module = pending.pop()
        if module and (file := _file(module)) and file not in found and _package(module) != "torch":
            found[file] = _as_imported(module, file)
            if _is_users(module):
                pending += filter(_is_users, _imports(module, found[file]))
    return dict(sorted(found.items()))


def own_sources(network: nn.Module, helpers: Iterable[object] = ()) -> dict[Path, bytes]:
    """Those of ``sources`` that are not dehazelab's."""
    ours = Path(__file__).resolve().parents[1]
    return {f: text for f, text in sources(network, helpers).items() if not f.is_relative_to(ours)}


def code_digests(network: nn.Module) -> dict[str, str]:
    """A digest of the code in each of the user's own files, by its name."""
    codes = {file.name: _code(text) for file, text in own_sources(network).items()}
    return {name: hashlib.sha256(code.encode()).hexdigest()[:16] for name, code in codes.items()}


def network_fingerprint(
    network: nn.Module, with_weights: bool = False, helpers: Iterable[object] = ()
) -> str:
    """A digest that changes with the layers and the code, but not with comments or layout."""
    digest = hashlib.sha256(repr([type(x).__name__ for x in network.modules()]).encode())
    for name, tensor in network.state_dict().items():
        digest.update(f"{name}{tuple(tensor.shape)}".encode())
        if with_weights:
            digest.update(tensor.detach().cpu().double().contiguous().numpy().tobytes())
    for code in sorted(map(_code, sources(network, helpers).values())):
        digest.update(code.encode())
    return digest.hexdigest()[:16]


def _as_imported(module: ModuleType, file: Path) -> bytes:
    """A sweep's later jobs still run the code that its first imported, whatever the file says."""
    if file not in _read or _read[file][0] is not module.__spec__:
        _read[file] = module.__spec__, file.read_bytes()
    return _read[file][1]


def _imports(module: ModuleType, text: bytes) -> Iterator[ModuleType | None]:
    for node in ast.walk(ast.parse(text)):
        if isinstance(node, ast.Import):
            yield from (sys.modules.get(alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and (module.__package__ or not node.level):
            base = resolve_name("." * node.level + (node.module or ""), module.__package__)
            yield from map(sys.modules.get, [base, *(f"{base}.{x.name}" for x in node.names)])


def _code(text: bytes) -> str:
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(body := getattr(node, "body", None), list):
            body[:] = [statement for statement in body if not _is_docstring(statement)]
    return ast.unparse(tree)


def _is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)


def _file(module: ModuleType) -> Path | None:
    file = Path(getattr(module, "__file__", None) or "")
    return file.resolve() if file.suffix == ".py" and file.is_file() else None


def _package(module: ModuleType) -> str:
    return module.__name__.partition(".")[0]


def _is_users(module: ModuleType | None) -> bool:
    if module is None or (file := _file(module)) is None or _package(module) == "dehazelab":
        return False
    return not any(file.is_relative_to(folder) for folder in _LIBRARY_FOLDERS)
