"""A package's public names, each imported on first use, so that a command loads only its own."""

from collections.abc import Callable, Mapping
from importlib import import_module
from typing import Any

from headcount_common.garbage import making_lasting_objects


def importer(package: str, homes: Mapping[str, str]) -> Callable[[str], Any]:
    """A `__getattr__` for the package. `homes` has each name's module, which may be relative."""

    def find(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        with making_lasting_objects():
            return getattr(import_module(homes[name], package), name)

    return find
