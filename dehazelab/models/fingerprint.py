"""What tells one network from another: its layers and its code."""

import ast
import hashlib
import inspect
import sysconfig
from pathlib import Path
from types import ModuleType

from torch import nn

_LIBRARY_FOLDERS = [Path(sysconfig.get_path(name)).resolve() for name in ("stdlib", "purelib")]


def source_files(network: nn.Module) -> list[Path]:
    """The files that define the network's layers, and the user's files that those import."""
    classes = {base for layer in network.modules() for base in type(layer).__mro__}
    pending = [inspect.getmodule(layer) for layer in classes]
    found: dict[Path, None] = {}
    while pending:
        module = pending.pop()
        if module is None or (file := _file(module)) is None or file in found:
            continue
        if _package(module) != "torch":
            found[file] = None
        if _is_users(module):
            used = (inspect.getmodule(value) for value in list(vars(module).values()))
            pending += [each for each in used if each and _is_users(each)]
    return sorted(found)


def own_source_files(network: nn.Module) -> list[Path]:
    """Those of ``source_files`` that are not dehazelab's."""
    return [f for f in source_files(network) if not f.is_relative_to(Path(__file__).parents[1])]


def network_fingerprint(network: nn.Module, with_weights: bool = False) -> str:
    """A digest that changes with the layers and the code, but not with comments or layout."""
    digest = hashlib.sha256()
    for name, tensor in network.state_dict().items():
        digest.update(f"{name}{tuple(tensor.shape)}".encode())
        if with_weights:
            digest.update(tensor.detach().cpu().double().contiguous().numpy().tobytes())
    for code in sorted(map(_code, source_files(network))):
        digest.update(code.encode())
    return digest.hexdigest()[:16]


def _code(file: Path) -> str:
    tree = ast.parse(file.read_bytes())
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


def _is_users(module: ModuleType) -> bool:
    if (file := _file(module)) is None or _package(module) == "dehazelab":
        return False
    return not any(file.is_relative_to(folder) for folder in _LIBRARY_FOLDERS)
