"""An index, opened for reading."""

import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import DTypeLike

from headcount_common.kernels import kernel
from headcount_common.progress import Progress, silent
from headcount_service.errors import ChangedIndexError, DamagedIndexError
from headcount_service.native.memory import Array
from headcount_service.store import segment
from headcount_service.store.exactness import Exact
from headcount_service.store.files import IndexFiles, file_stamp
from headcount_service.store.folding import folding_table
from headcount_service.store.frequent_pairs import (
    MOST_BYTES,
    fill_cells,
    has_room,
    new_cells,
    span_for,
)
from headcount_service.store.manifest import MANIFEST_FILE
from headcount_service.store.reader import READER, SPARE_BYTES, SPARES, Reader, trust
from headcount_service.store.sources import (
    DIRECTORY,
    MappedFile,
    Source,
    Values,
    check_pages,
    read_numbers,
)
from headcount_service.store.tables import GAP_TABLE, TABLES
from headcount_service.store.text import ARRAYS, GAP_ORDER, TOKENS
from headcount_service.store.tree import nodes_fit
from headcount_service.store.values import VALUE_BYTES
from headcount_service.store.vocabulary import REMEMBERED_WORDS

# A page that left the cache may come back changed, so no check is trusted for long.
_TRUST_SECONDS = 60
_FEWEST_SEARCHES = 10_000
_BYTES_A_READ = 2 << 20
_VALUES_A_STEP = 512
_VALUES_BETWEEN_RELEASES = 64 * _VALUES_A_STEP


class _Epoch(NamedTuple):
    """A time during which the file lies still, and a value that has been checked is trusted."""

    key: object
    trusted: Array
    first_bytes: Array
    idle: list[tuple[Reader, Array]]
    """Readers for its further uses, each with its spare buffers."""

    @classmethod
    def new(cls, key: object, values: int, words: int) -> "_Epoch":
        remembered = min(words, REMEMBERED_WORDS)
        return cls(key, np.zeros(values, np.int64), np.zeros(remembered, np.int64), [])


class Store:
    """Holds the files open, so it keeps working after its folder is replaced or removed."""

    def __init__(self, source: Path | IndexFiles) -> None:
        self._files = files = IndexFiles.open(source) if isinstance(source, Path) else source
        self.folder, self.manifest = files.folder, files.manifest
        self._epoch = _Epoch.new(None, 0, 0)
        self._template = np.zeros(1, READER)
        try:
            opening = MappedFile if self.manifest.format_version == 1 else Values
            self._source: Source = opening(files)
        except DamagedIndexError as error:
            raise self._damage(error) from None
        if any(getattr(self.manifest, name) != value for name, value in self._source.contents):
            raise DamagedIndexError(
                f"{self.folder / MANIFEST_FILE} was edited, or belongs to another index. "
                "Restore or rebuild the index"
            )
        self._read_directory()
        gap_rows = self.segments[self.segments[:, segment.TABLE] == GAP_TABLE, segment.ROWS].sum()
        self._span, self._pairs_lock = span_for(int(gap_rows)), threading.Lock()
        self._searches_left = max(_FEWEST_SEARCHES, 4 * self._span)

    @contextmanager
    def reader(self) -> Iterator[Reader]:
        """A reader for one thread. Nothing read with it is sure until the block has ended."""
        stamp = file_stamp(descriptor := self._files.descriptors[0])
        try:
            now = stamp, self._source.enter(stamp), time.monotonic() // _TRUST_SECONDS
            try:
                epoch = self._epoch
                if epoch.key != now:
                    self._epoch = epoch = _Epoch.new(now, self._source.values, self.manifest.words)
                try:
                    held = epoch.idle.pop()
                except IndexError:
                    held = self._new_reader(epoch)
                yield held[0]
                epoch.idle.append(held)
            finally:
                self._source.leave()
        except DamagedIndexError as error:
            raise self._damage(error) from None
        except InterruptedError:
            raise KeyboardInterrupt from None
        finally:
            if file_stamp(descriptor) != stamp:
                raise ChangedIndexError(f"the index {self.folder.name} is being overwritten")

    def _new_reader(self, epoch: _Epoch) -> tuple[Reader, Array]:
        record, spare = self._template.copy(), np.empty(len(SPARES) * SPARE_BYTES, np.uint8)
        record["trusted"], record["spare"] = epoch.trusted.ctypes.data, spare.ctypes.data
        record["first_bytes"] = epoch.first_bytes.ctypes.data
        self._source.point(record)
        return record[0], spare

    def _tell_readers(self, **fields: int) -> None:
        """Those that are handed out from now on."""
        for name, value in fields.items():
            self._template[name] = value
        self._epoch = self._epoch._replace(idle=[])

    @staticmethod
    def more_readers(reader: Reader, number: int) -> tuple[Array, Array]:
        """Copies that move by themselves, and their spare buffers, which must outlive them."""
        readers = np.array([reader] * number, READER)
        spares = np.empty((number, len(SPARES) * SPARE_BYTES), np.uint8)
        readers["spare"] = [spare.ctypes.data for spare in spares]
        return readers, spares

    def places(self, name: str) -> Array:
        """The offset and length of each array in one of the further parts, which may be missing."""
        with self.reader() as reader:
            return self._source.part(reader, name).reshape(-1, 2)

    def read(self, place: Array, dtype: DTypeLike = np.uint8) -> Array:
        """A copy of the array with this offset and length."""
        offset, length = place.tolist()
        if (size := length * np.dtype(dtype).itemsize) > _BYTES_A_READ:
            self.read_ahead(offset, size)
        with self.reader() as reader:
            numbers = read_numbers(reader, offset, -(-size // 8))
        return numbers.view(dtype)[:length]

    def keep_word_counts(self, counts: Array) -> None:
        self._arrays["word_counts"] = counts
        self._tell_readers(word_counts=counts.ctypes.data, counted_words=len(counts))

    def expect_searches(self, number: int) -> None:
        """The frequent pairs are read once searches have cost about as much as that does."""
        self._searches_left -= number
        if self._searches_left <= 0 and not self._pairs_lock.locked():
            self._read_frequent_pairs(MOST_BYTES)

    def _read_frequent_pairs(self, most_bytes: int) -> None:
        # It is never released: one thread reads them, once, and the others go on without.
        if has_room(self._span, most_bytes) and self._pairs_lock.acquire(blocking=False):
            self._arrays["frequent_pairs"] = cells = new_cells(self._span)
            self._tell_readers(frequent_pairs=cells.ctypes.data)
            with self.reader() as reader:
                fill_cells(reader, self._span)
            self._tell_readers(pair_span=self._span)

    def preload(self) -> None:
        """Read, find and check every value, so that first queries don't each wait for the disk."""
        for _ in self._checking():
            pass
        self._read_frequent_pairs(MOST_BYTES // 2)  # The rest is for indexes that prove busy.

    def verify(self, progress: Progress = silent) -> None:
        """Check every stored byte."""
        if isinstance(self._source, MappedFile):
            self._source.verify_checksums()
        for done in self._checking():
            progress("Checking", done, self._source.values)
            if done % _VALUES_BETWEEN_RELEASES == 0:
                self.release_pages()

    def release_pages(self) -> None:
        """Give back the memory of the pages read so far; they stay in the system's cache."""
        self._source.release_pages()

    def read_ahead(self, offset: int, size: int) -> None:
        """Values lie in their order in the file, and large reads beat a fault for each by far."""
        descriptor = self._files.descriptors[0]
        scale = file_stamp(descriptor).size / (self._source.values * VALUE_BYTES)
        start, end = int(offset * scale), int((offset + size) * scale)
        for first in range(start, end, _BYTES_A_READ):
            os.pread(descriptor, min(_BYTES_A_READ, end - first), first)

    def _checking(self) -> Iterator[int]:
        values = self._source.values
        for first in range(0, values, _VALUES_A_STEP):
            self.read_ahead(first * VALUE_BYTES, _VALUES_A_STEP * VALUE_BYTES)
            with self.reader() as reader:
                _check_values(reader, first, last := min(first + _VALUES_A_STEP, values))
            yield last

    def _damage(self, error: DamagedIndexError) -> DamagedIndexError:
        return DamagedIndexError(
            f"the index {self.folder.name} is damaged: {error}. Restore or rebuild it"
        )

    def _read_directory(self) -> None:
        with self.reader() as reader:
            arrays = {name: self._source.part(reader, name) for name in DIRECTORY}
        self.segments = arrays["segments"].reshape(-1, segment.ENTRY_FIELDS)
        arrays["folding"] = _shared_folding_table(arrays["folding"].tobytes())
        arrays["tables"] = np.searchsorted(self.segments[:, segment.TABLE], np.arange(TABLES + 1))
        self._arrays = arrays
        self.text_places = arrays["text"].reshape(-1, len(ARRAYS), 2)
        self.text_sizes = self.text_places[:, TOKENS, 1].tolist()
        orders, has_text = self.manifest.orders, bool(self.text_sizes)
        used = (n for n, order in orders.items() if not has_text or order.exact is Exact.ALL)
        self._tell_readers(
            **{name: array.ctypes.data if len(array) else 0 for name, array in arrays.items()},
            shard_count=len(arrays["shards"]),
            words=self.manifest.words,
            text_shards=len(self.text_sizes),
            text_tokens=sum(self.text_sizes),
            orders=sum(1 << n for n in used),
            gap_order=max(*orders, GAP_ORDER * has_text),
        )


@cache
def _shared_folding_table(pairs: bytes) -> Array:
    """It takes half a megabyte, and a library's indexes mostly have the same."""
    return folding_table(np.frombuffer(pairs, np.int64).reshape(-1, 2))


def warm_up_opening(reader: Reader) -> None:
    """Compile or load the kernels that opening an index needs."""
    _check_values(reader, 0, 0)
    fill_cells(reader, 0)
    nodes_fit(np.frombuffer(bytes(16), np.uint8), 0)
    check_pages(reader, read_numbers(reader, 0, 0))


@kernel
def _check_values(reader: Reader, first: int, last: int) -> None:
    for number in range(first, last):
        trust(reader, number)
