"""Where a store's bytes come from, in each format."""

import hashlib
import mmap
import os
import threading
from typing import Protocol

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.errors import DamagedIndexError
from headcount_service.native.hashing import PAGE_BYTES
from headcount_service.native.memory import Array, load64
from headcount_service.store.environments import Environment, open_lmdb
from headcount_service.store.files import (
    CHECKSUMS_FILE,
    DATA_FILE,
    FileStamp,
    IndexFiles,
    file_stamp,
)
from headcount_service.store.manifest import Contents
from headcount_service.store.reader import READER, Reader, at, check_page
from headcount_service.store.values import HEADER_KEY, VALUE_BYTES, Header

DIRECTORY = ("affixes", "folding", "locations", "segments", "shards", "text")
"""The parts that are read on opening; one that an index lacks is empty."""
_OPENING = threading.Lock()


class Source(Protocol):
    contents: Contents
    values: int

    def enter(self, stamp: FileStamp) -> int:
        """Make the bytes safe to read until `leave`.

        Returns a number that changes whenever they have moved.
        """

    def point(self, reader: Array) -> None:
        """Tell a reader where they are now."""

    def leave(self) -> None: ...

    def part(self, reader: Reader, name: str) -> Array: ...

    def release_pages(self) -> None: ...


class Values:
    """Format 2: all comes through LMDB's `get`."""

    def __init__(self, files: IndexFiles) -> None:
        self._environment = Environment.held_by(self, files.descriptors[0])
        self._environment.enter(file_stamp(files.descriptors[0]))
        try:
            self._header = Header.unpack(bytes(self._environment.get(HEADER_KEY)))
        finally:
            self.leave()
        self.contents, self.values = self._header.contents, self._header.values
        self._addresses, self._opening = np.zeros(0, np.int64), 0
        self._lock = threading.Lock()

    def enter(self, stamp: FileStamp) -> int:
        return self._environment.enter(stamp)

    def point(self, reader: Array) -> None:
        with self._lock:
            if self._opening != self._environment.opening:
                self._addresses = np.zeros(self.values, np.int64)
                self._opening = self._environment.opening
        reader["addresses"] = self._addresses.ctypes.data
        reader["finder"], reader["seed"] = self._environment.finder, self._header.seed

    def leave(self) -> None:
        self._environment.leave()

    def part(self, reader: Reader, name: str) -> Array:
        offset, size = self._header.parts.get(name, (0, 0))
        return read_numbers(reader, offset, size // 8)

    def release_pages(self) -> None:
        self._environment.close_if_idle()


class MappedFile:
    """Format 1: values of a megabyte, which `get` would fault in whole, read at noted offsets."""

    def __init__(self, files: IndexFiles) -> None:
        self._files, self._pages = files, files.manifest.data_bytes // PAGE_BYTES
        self._checksums_bytes = 8 * self._pages + 16
        self._check_sizes(stamp := file_stamp(files.descriptors[0]))
        self._data, self._checksums = (
            mmap.mmap(descriptor, 0, access=mmap.ACCESS_READ) for descriptor in files.descriptors
        )
        self._checksums_bytes = len(self._checksums)
        # Look-ups are scattered: reading ahead would fetch dozens of pages for each one used.
        self._data.madvise(mmap.MADV_RANDOM)
        self.values = -(-files.manifest.data_bytes // VALUE_BYTES)
        self._check_sizes(stamp)
        self.point(reader := np.zeros(1, READER))
        # After the checksums come the numbers of the pages that LMDB itself reads.
        numbers = np.frombuffer(self._checksums, np.int64, len(self._checksums) // 8)
        check_pages(reader[0], numbers[self._pages :].clip(0, self._pages - 1))
        with _OPENING, open_lmdb(files.descriptors[0], stamp.size) as lmdb, lmdb.begin() as reading:
            self.contents = Contents.model_validate_json(reading.get(b"contents", b"{}"))
            self._parts = {name: reading.get(name.encode(), b"") for name in DIRECTORY}

    def enter(self, stamp: FileStamp) -> int:
        self._check_sizes(stamp)
        return 0

    def point(self, reader: Array) -> None:
        reader["file"], reader["file_pages"] = _address(self._data), self._pages
        reader["page_checksums"] = _address(self._checksums)

    def leave(self) -> None:
        pass

    def part(self, reader: Reader, name: str) -> Array:
        return np.frombuffer(self._parts.pop(name, b""), np.int64)

    def release_pages(self) -> None:
        self._data.madvise(mmap.MADV_DONTNEED)

    def verify_checksums(self) -> None:
        if hashlib.sha256(self._checksums).hexdigest() != self._files.manifest.checksums_sha256:
            raise DamagedIndexError(f"the file {CHECKSUMS_FILE} differs from its checksum")

    def _check_sizes(self, stamp: FileStamp) -> None:
        """Reading past the end of a mapped file would kill the process."""
        if stamp.size != self._files.manifest.data_bytes:
            raise DamagedIndexError(
                f"{DATA_FILE} is truncated or overgrown, with {stamp.size:,} bytes where the "
                f"manifest says {self._files.manifest.data_bytes:,}"
            )
        if os.fstat(self._files.descriptors[1]).st_size < self._checksums_bytes:
            raise DamagedIndexError(f"the file {CHECKSUMS_FILE} is truncated")


def _address(mapped: mmap.mmap) -> int:
    return np.frombuffer(mapped, np.uint8, 1).ctypes.data


@kernel
def check_pages(reader: Reader, pages: Array) -> None:
    for page in pages:
        check_page(reader, page)


@kernel
def read_numbers(reader: Reader, offset: int, size: int) -> Array:
    numbers = np.empty(size, np.int64)
    for place in range(size):
        numbers[place] = load64(at(reader, offset + 8 * place))
    return numbers
