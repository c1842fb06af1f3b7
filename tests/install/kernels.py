"""The kernels that Python calls. The rest are compiled only as parts of these."""

import ast
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path

from headcount_common.kernels.dispatch import Kernel

ROOT = Path(__file__).parents[2]
# Their modules need PyTorch, which the image lacks.
_NEED_PYTORCH = "import torch"


def called_from_python() -> set[str]:
    """Each as `module.name`, with which its files in the cache start."""
    found = set()
    for folder in (ROOT / "parser", ROOT / "services"):
        for file in folder.rglob("*.py"):
            source = file.read_text("utf-8")
            if _NEED_PYTORCH in source or file.stem == "__main__":
                continue
            name = ".".join(file.relative_to(folder).with_suffix("").parts)
            names = vars(import_module(name.removesuffix(".__init__")))
            for node in _outside_kernels(ast.parse(source), names):
                if isinstance(named := _value(node, names), Kernel):
                    found.add(f"{named.py_func.__module__}.{named.py_func.__name__}")
    return found


def _outside_kernels(node: ast.AST, names: dict) -> Iterator[ast.AST]:
    if isinstance(node, ast.FunctionDef) and isinstance(names.get(node.name), Kernel):
        return
    yield node
    for child in ast.iter_child_nodes(node):
        yield from _outside_kernels(child, names)


def _value(node: ast.AST, names: dict) -> object:
    match node:
        case ast.Name(name, ast.Load()):
            return names.get(name)
        case ast.Attribute(ast.Name(module), name):
            return getattr(names.get(module), "__dict__", {}).get(name)
    return None
