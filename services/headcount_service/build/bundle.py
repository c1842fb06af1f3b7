"""Scratch files: named arrays and notes in one file, which appears whole or not at all."""

import bisect
import math
import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import orjson

from headcount_service.errors import DamagedScratchError
from headcount_service.memory import Array

Notes = dict[str, Any]
_END = b"bundle end"


@contextmanager
def _appearing_whole(path: Path) -> Iterator[BinaryIO]:
    # A cluster may run one task twice at once, so each attempt has a name of its own.
    attempt = path.with_name(f"{uuid.uuid4().hex}.partial")
    try:
        with attempt.open("wb") as file:
            yield file
            # Without this, a power cut could leave zeros in a file that looks finished.
            file.flush()
            os.fsync(file.fileno())
        attempt.replace(path)
    finally:
        attempt.unlink(missing_ok=True)


def write_bundle(path: Path, notes: Notes | None = None, **arrays: Array) -> None:
    with _appearing_whole(path) as file:
        places = {}
        for name, array in arrays.items():
            places[name] = file.tell(), array.dtype.str, array.shape
            file.write(np.ascontiguousarray(array).data)
        footer = orjson.dumps([notes or {}, places])
        file.write(footer + len(footer).to_bytes(8, "little") + _END)


class Bundle:
    def __init__(self, path: Path) -> None:
        self.path = path
        with path.open("rb") as file:
            end = file.seek(max(0, file.seek(0, os.SEEK_END) - 8 - len(_END)))
            size = int.from_bytes(file.read(8), "little")
            if file.read() != _END:
                raise DamagedScratchError(f"{path} is cut short")
            notes, self._places = orjson.loads(os.pread(file.fileno(), size, end - size))
        self.notes: Notes = notes

    def size(self, name: str) -> int:
        size: int = self._places[name][2][0]
        return size

    def read(self, name: str, start: int = 0, stop: int | None = None) -> Array:
        _, dtype, shape = self._places[name]
        array = np.empty(((shape[0] if stop is None else stop) - start, *shape[1:]), dtype)
        self.read_into(array, name, start)
        return array

    def read_into(self, target: Array, name: str, start: int) -> None:
        with self.path.open("rb") as file:
            file.seek(self._offset(name, start))
            file.readinto(target.reshape(-1).view(np.uint8).data)

    @contextmanager
    def items(self, name: str) -> Iterator[Callable[[int], Any]]:
        """A function from a position to the element or row there, as Python values."""
        _, dtype, shape = self._places[name]
        size = self._offset(name, 1) - self._offset(name, 0)
        with self.path.open("rb", buffering=0) as file:

            def item(position: int) -> Any:
                data = os.pread(file.fileno(), size, self._offset(name, position))
                return np.frombuffer(data, dtype).reshape(shape[1:]).tolist()

            yield item

    def search(self, name: str, value: Any) -> int:
        """The first position of a sorted array at which the element reaches `value`."""
        with self.items(name) as item:
            return bisect.bisect_left(range(self.size(name)), value, key=item)

    def _offset(self, name: str, position: int) -> int:
        start, dtype, shape = self._places[name]
        return int(start + position * np.dtype(dtype).itemsize * math.prod(shape[1:]))
