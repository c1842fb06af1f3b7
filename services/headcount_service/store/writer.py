"""Writing an index folder: values into LMDB, then the checksums, then the manifest.

py-lmdb's `get` faults in every page of a value, which for a segment is a megabyte. So the writer
notes where LMDB put each value, and kernels read just the bytes they need from the mapped file.
"""

import ctypes
import hashlib
import os
import struct
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import lmdb
import numpy as np

from headcount_service.hashing import PAGE_BYTES, hash_page
from headcount_service.memory import Array
from headcount_service.store import segment
from headcount_service.store.folding import folding_pairs
from headcount_service.store.manifest import MANIFEST_FILE, Contents, Manifest
from headcount_text.kernels import kernel

DATA_FILE = "data.mdb"
CHECKSUMS_FILE = "checksums"
"""An int64 for each 4,096 bytes of data, then the numbers of the pages that LMDB itself reads."""

_BATCH_BYTES = 16 << 20
_LMDB_PAGE_HEADER = 16


def write_index(
    folder: Path,
    contents: Contents,
    *,
    shards: Iterable[Array],
    locations: Iterable[Array],
    entries: Array,
    segments: Iterable[Array],
) -> Manifest:
    """`entries` and `segments` come in order of table, then of key."""
    folder.mkdir()
    values = _Values(folder)
    shard_offsets = values.append(b"1 words ", shards)
    location_offsets = values.append(b"2 locations ", locations)
    entries[:, segment.OFFSET] = values.append(b"3 segments ", segments)
    with _transaction(folder, entries.nbytes) as transaction:
        transaction.put(b"contents", contents.model_dump_json().encode())
        transaction.put(b"folding", folding_pairs().tobytes())
        transaction.put(b"locations", location_offsets.tobytes())
        transaction.put(b"segments", _with_running_totals(entries).tobytes())
        transaction.put(b"shards", shard_offsets.tobytes())
    checksums = _write_checksums(folder, values.extents)
    manifest = Manifest(
        **dict(contents), data_bytes=(folder / DATA_FILE).stat().st_size, checksums_sha256=checksums
    )
    (folder / MANIFEST_FILE).write_text(manifest.model_dump_json(indent=2) + "\n", "utf-8")
    for path in [*folder.iterdir(), folder]:
        flush_to_disk(path)
    return manifest


def flush_to_disk(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def page_checksums(data: Path) -> Iterator[Array]:
    with data.open("rb") as file:
        while len(pages := np.fromfile(file, np.uint8, _BATCH_BYTES)):
            yield _hash_pages(pages.ctypes.data, len(pages) // PAGE_BYTES)


class _Values:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.extents: list[tuple[int, int]] = []

    def append(self, prefix: bytes, values: Iterable[Array]) -> Array:
        """Store the values under numbered keys, and return their offsets in the data file."""
        first = len(self.extents)
        batch: dict[bytes, bytes] = {}
        for number, value in enumerate(values):
            # A value that fills a page gets pages of its own, which LMDB never moves.
            batch[prefix + b"%010d" % number] = value.tobytes().ljust(os.sysconf("SC_PAGE_SIZE"))
            if sum(map(len, batch.values())) >= _BATCH_BYTES:
                self._store(batch)
                batch = {}
        self._store(batch)
        return np.array([offset for offset, _ in self.extents[first:]], np.int64)

    def _store(self, batch: dict[bytes, bytes]) -> None:
        with _transaction(self._folder, sum(map(len, batch.values()))) as transaction:
            for key, value in batch.items():
                transaction.put(key, value)
        with (
            lmdb.open(str(self._folder), readonly=True, lock=False) as environment,
            environment.begin(buffers=True) as reading,
            (self._folder / DATA_FILE).open("rb") as file,
        ):
            for key, value in batch.items():
                # An overflow page starts with its own number, and the value follows the header.
                address = np.frombuffer(reading.get(key, b""), np.uint8).ctypes.data
                (page,) = struct.unpack("Q", ctypes.string_at(address - _LMDB_PAGE_HEADER, 8))
                offset = page * environment.stat()["psize"] + _LMDB_PAGE_HEADER
                if os.pread(file.fileno(), PAGE_BYTES, offset) != value[:PAGE_BYTES]:
                    raise OSError(f"LMDB did not store {key!r} where its page header says")
                self.extents.append((offset, len(value)))


@contextmanager
def _transaction(folder: Path, size: int) -> Iterator[lmdb.Transaction]:
    """Opened anew each time, so that mapped pages never add up in this process."""
    data = folder / DATA_FILE
    room = (data.stat().st_size if data.exists() else 0) + 2 * size + (256 << 20)
    try:
        with (
            lmdb.open(
                str(folder), map_size=room, lock=False, sync=False, mode=0o777, lib_version=0
            ) as environment,
            environment.begin(write=True) as transaction,
        ):
            yield transaction
    except lmdb.Error as error:
        raise OSError(f"can't write {data}: {error}") from None


def _with_running_totals(entries: Array) -> Array:
    for table in np.unique(entries[:, segment.TABLE]):
        chosen = entries[:, segment.TABLE] == table
        for own, before in (
            (segment.ROWS, segment.ROWS_BEFORE),
            (segment.TOTAL, segment.TOTAL_BEFORE),
        ):
            entries[chosen, before] = np.cumsum(entries[chosen, own]) - entries[chosen, own]
    return entries


def _write_checksums(folder: Path, extents: list[tuple[int, int]]) -> str:
    read_by_lmdb = np.ones((folder / DATA_FILE).stat().st_size // PAGE_BYTES, np.bool_)
    for offset, size in extents:
        read_by_lmdb[offset // PAGE_BYTES : (offset + size - 1) // PAGE_BYTES + 1] = False
    with (folder / CHECKSUMS_FILE).open("w+b") as file:
        for checksums in page_checksums(folder / DATA_FILE):
            file.write(checksums.tobytes())
        file.write(np.flatnonzero(read_by_lmdb).tobytes())
        file.seek(0)
        return hashlib.file_digest(file, "sha256").hexdigest()


@kernel
def _hash_pages(address: int, pages: int) -> Array:
    checksums = np.empty(pages, np.int64)
    for page in range(pages):
        checksums[page] = hash_page(address + page * PAGE_BYTES)
    return checksums
