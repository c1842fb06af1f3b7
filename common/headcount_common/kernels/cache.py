"""Compiled kernels on disk, one file each, named by everything that their machine code depends on.

A kernel holds copies of the kernels that it calls and the constants that it reads. numba's own
cache watches only the kernel's file, and so runs old code after an edit or upgrade of another.
"""

import hashlib
import os
import pickle
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import llvmlite
import numba
import numpy as np
from llvmlite import binding as llvm
from numba.core import caching, compiler, serialize, sigutils
from numba.core.runtime import _nrt_python

from headcount_common.cache_folders import cache_folders
from headcount_common.kernels.processors import Processor, processor_of, runnable_on
from headcount_common.kernels.sources import sources_digest

# Room for about ten versions of every kernel.
MAX_BYTES = 200 << 20
FOLDERS = cache_folders("kernels", os.environ.get("NUMBA_CACHE_DIR"))
_TOOLS = sys.implementation.cache_tag, numba.__version__, llvmlite.__version__, np.__version__
_CHECKSUM_BYTES = hashlib.sha256().digest_size


class KernelCache(caching.NullCache):  # type: ignore[misc]
    """A file that is missing, damaged or can't be written costs only the time to compile."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        package = function.__globals__.get("__package__") or ""
        self._sources = sources_digest(Path(function.__code__.co_filename), package.split(".")[0])

    def load_overload(self, signature: Any, context: Any) -> Any:
        processors = runnable_on(processor_of(context.codegen()))
        names = (self._file_name(signature, processor) for processor in processors)
        for path in (folder / name for name in names for folder in FOLDERS):
            if stored := _load(path):
                arguments, symbols, compiled = pickle.loads(stored)
                # Two types can have one name.
                if arguments == _arguments(signature):
                    _provide(symbols, context)
                    return compiler.CompileResult._rebuild(context, *compiled)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # Such code holds addresses in this process.
        if compiled.library.has_dynamic_globals:
            return
        for library in compiled.library, *compiled.library.for_other_processors:
            # The annotation is a listing of the source with its types, which nobody reads.
            reduced = compiled._replace(library=library, type_annotation=None)._reduce()
            stored = serialize.dumps((_arguments(signature), library.outer_symbols(), reduced))
            name = self._file_name(signature, processor_of(library.codegen))
            with suppress(OSError):
                _make_room(FOLDERS[-1])
                _save(FOLDERS[-1] / name, stored)

    def _file_name(self, signature: Any, processor: Processor) -> str:
        function = self._function
        captured = [serialize.dumps(cell.cell_contents) for cell in function.__closure__ or ()]
        code = self._sources, function.__code__.co_firstlineno, captured
        target = _TOOLS, processor, numba.config.BOUNDSCHECK, numba.config.OPT
        key = ascii((code, list(map(str, _arguments(signature))), target))
        digest = hashlib.sha256(key.encode()).hexdigest()[:32]
        return f"{function.__module__}.{function.__name__}-{digest}"


def _arguments(signature: Any) -> tuple[Any, ...]:
    return tuple(sigutils.normalize_signature(signature)[0])


def _provide(symbols: list[str], context: Any) -> None:
    """numba's own cache loads the whole compiler, and scipy with it. Few kernels need any of it."""
    _provide_allocation()
    if not all(map(llvm.address_of_symbol, symbols)):
        context.refresh()


@cache
def _provide_allocation() -> None:
    for name, address in _nrt_python.c_helpers.items():
        llvm.add_symbol(name if name.startswith("_") else f"NRT_{name}", address)


def _load(path: Path) -> bytes | None:
    try:
        data = path.read_bytes()
    except OSError:
        return None
    with suppress(OSError):
        os.utime(path)
    checksum, stored = data[:_CHECKSUM_BYTES], data[_CHECKSUM_BYTES:]
    return stored if hashlib.sha256(stored).digest() == checksum else None


def _save(path: Path, stored: bytes) -> None:
    attempt = path.with_name(f"{uuid.uuid4().hex}.partial")
    try:
        attempt.write_bytes(hashlib.sha256(stored).digest() + stored)
        attempt.replace(path)
    finally:
        attempt.unlink(missing_ok=True)


@cache
def _make_room(folder: Path) -> None:
    """Delete the files that were used longest ago, once in each process that compiles."""
    files = []
    for path in folder.iterdir():
        with suppress(FileNotFoundError):
            status = path.stat()
            files.append((status.st_mtime, status.st_size, path))
    held = 0
    for _, size, path in sorted(files, reverse=True):
        held += size
        if held > MAX_BYTES:
            with suppress(OSError):
                path.unlink()
