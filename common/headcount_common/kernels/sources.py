"""A digest of a module's source, and of all of our source that it imports."""

import hashlib
import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path

# Parsing every file would slow each command's start. ruff keeps imports in these forms.
_IMPORT = re.compile(rb"\n *(?:from ([\w.]+) import (\([^)]*|.*)|import ([\w.]+))")
_NAME = re.compile(r"\w+")


@cache
def sources_digest(file: Path, package: str) -> str:
    """It holds no path or time, so that equal installs have equal digests."""
    digests = sorted(_read(source)[0] for source in imported_files(file, package))
    return hashlib.sha256(_read(file)[0] + b"".join(digests)).hexdigest()


def imported_files(file: Path, package: str) -> set[Path]:
    """The file, and what it reaches by imports from Headcount or from its own package."""
    found, waiting = {file}, [file]
    while waiting:
        new = _direct_imports(waiting.pop(), package) - found
        found |= new
        waiting += new
    return found


@cache
def _direct_imports(file: Path, package: str) -> set[Path]:
    files: set[Path] = set()
    for module, names in _read(file)[1]:
        top = module.partition(".")[0]
        if top == package or top.startswith("headcount"):
            files |= _module_file(module) or _package_files(module, names)
    return files


@cache
def _module_file(module: str) -> set[Path]:
    files = (stem.with_suffix(".py") for stem in _stems(module))
    return set(filter(Path.is_file, files))


@cache
def _package_files(package: str, names: str) -> set[Path]:
    """Its own file, and those of the names that are modules."""
    files = set()
    for stem in _stems(package):
        files |= {stem / f"{name}.py" for name in ("__init__", *_NAME.findall(names))}
        files |= {stem / name / "__init__.py" for name in _NAME.findall(names)}
    return set(filter(Path.is_file, files))


def _stems(module: str) -> list[Path]:
    top, *below = module.split(".")
    return [root.joinpath(*below) for root in _package_folders(top)]


@cache
def _package_folders(name: str) -> list[Path]:
    spec = find_spec(name)
    return list(map(Path, spec.submodule_search_locations or [])) if spec else []


@cache
def _read(file: Path) -> tuple[bytes, list[tuple[str, str]]]:
    """Read once, so that an upgrade on disk can't rename the code that this process runs."""
    source = b"\n" + file.read_bytes()
    imports = [((a or b).decode(), names.decode()) for a, names, b in _IMPORT.findall(source)]
    return hashlib.sha256(source).digest(), imports
