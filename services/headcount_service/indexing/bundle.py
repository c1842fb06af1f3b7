"""Scratch files: named arrays and notes in one file, which appears whole or not at all."""

import bisect
import math
import os
import struct
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import orjson
import xxhash

from headcount_service.errors import DamagedScratchError
from headcount_service.native.memory import Array

Notes = dict[str, Any]
# After the arrays and the footer: the footer's size and checksum.
_END = struct.Struct("<QQ")
_BLOCK_BYTES = 1 << 20


@contextmanager
def _appearing_whole(path: Path) -> Iterator[BinaryIO]:
    # A cluster may run one task twice at once, so each attempt has a name of its own.
    attempt = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with attempt.open("wb") as file:
            yield file
            # Without this, a power cut could leave zeros in a file that looks finished.
            file.flush()
            os.fsync(file.fileno())
        attempt.replace(path)
    finally:
        attempt.unlink(missing_ok=True)


def _footer_checksum(path: Path, footer: bytes) -> int:
    """It covers the name, since a sound file in another's place is damage too."""
    return xxhash.xxh3_64_intdigest(os.fsencode(f"{path.parent.name}/{path.name}") + footer)


def write_bundle(path: Path, notes: Notes | None = None, **arrays: Array | Iterator[Array]) -> None:
    """An array may come in pieces. The arrays after it are read once those have come."""
    with _appearing_whole(path) as file:
        places, checksum = dict[str, tuple[int, str, tuple[int, ...]]](), xxhash.xxh3_64()
        for name, array in arrays.items():
            start, size = file.tell(), 0
            piece: Array = np.zeros(0, np.uint8)
            for piece in array if isinstance(array, Iterator) else [array]:
                data = np.ascontiguousarray(piece).data
                file.write(data)
                checksum.update(data)
                size += len(piece)
            places[name] = start, piece.dtype.str, (size, *piece.shape[1:])
        footer = orjson.dumps([notes or {}, places, checksum.hexdigest()])
        file.write(footer + _END.pack(len(footer), _footer_checksum(path, footer)))


class Bundle:
    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open() as file:
            end = file.seek(max(0, file.seek(0, os.SEEK_END) - _END.size))
            size, checksum = _END.unpack(file.read().ljust(_END.size))
            self._array_bytes = end - size
            footer = os.pread(file.fileno(), size, end - size) if size <= end else b""
        if checksum != _footer_checksum(path, footer):
            raise DamagedScratchError(f"{path} is cut short or changed")
        notes, self._places, self._checksum = orjson.loads(footer)
        self.notes: Notes = notes

    def verify(self) -> None:
        """Read every array. Other reads trust them, since they take only slices."""
        checksum = xxhash.xxh3_64()
        with self._open() as file:
            for start in range(0, self._array_bytes, _BLOCK_BYTES):
                checksum.update(file.read(min(_BLOCK_BYTES, self._array_bytes - start)))
        if checksum.hexdigest() != self._checksum:
            raise DamagedScratchError(f"{self.path} has changed")

    def size(self, name: str) -> int:
        size: int = self._places[name][2][0]
        return size

    def read(self, name: str, start: int = 0, stop: int | None = None) -> Array:
        _, dtype, shape = self._places[name]
        array = np.empty(((shape[0] if stop is None else stop) - start, *shape[1:]), dtype)
        self.read_into(array, name, start)
        return array

    def read_into(self, target: Array, name: str, start: int) -> None:
        with self._open() as file:
            file.seek(self._offset(name, start))
            if file.readinto(target.reshape(-1).view(np.uint8).data) < target.nbytes:
                raise DamagedScratchError(f"{self.path} is cut short")

    @contextmanager
    def items(self, name: str) -> Iterator[Callable[[int], Any]]:
        """A function from a position to the element or row there, as Python values."""
        _, dtype, shape = self._places[name]
        size = self._offset(name, 1) - self._offset(name, 0)
        with self._open() as file:

            def item(position: int) -> Any:
                data = os.pread(file.fileno(), size, self._offset(name, position))
                return np.frombuffer(data, dtype).reshape(shape[1:]).tolist()

            yield item

    def search(self, name: str, value: Any, within: range | None = None) -> int:
        """The first position of a sorted array, or part of one, that reaches `value`."""
        positions = range(self.size(name)) if within is None else within
        with self.items(name) as item:
            return positions.start + bisect.bisect_left(positions, value, key=item)

    def _open(self) -> BufferedReader:
        try:
            return self.path.open("rb")
        except FileNotFoundError:
            raise DamagedScratchError(f"{self.path} is gone") from None

    def _offset(self, name: str, position: int) -> int:
        start, dtype, shape = self._places[name]
        return int(start + position * np.dtype(dtype).itemsize * math.prod(shape[1:]))
