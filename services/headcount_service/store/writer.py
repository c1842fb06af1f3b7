"""Writing an index folder: values into LMDB, then the header, then the manifest."""

import hashlib
import os
import time
from collections.abc import Iterable, Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import lmdb
import numpy as np

from headcount_common.kernels import kernel
from headcount_service.native.memory import Array, signed
from headcount_service.store import segment
from headcount_service.store.files import DATA_FILE
from headcount_service.store.folding import folding_pairs
from headcount_service.store.manifest import MANIFEST_FILE, Contents, Manifest, written_time
from headcount_service.store.values import (
    HEADER_KEY,
    VALUE_BYTES,
    Header,
    value_checksum,
    value_key,
)

_BATCH_BYTES = 4096 * VALUE_BYTES


def write_index(
    folder: Path,
    contents: Contents,
    *,
    shards: Iterable[Array],
    affixes: Iterable[Array],
    locations: Iterable[Array],
    entries: Array,
    segments: Iterable[Array],
    text: Iterable[Iterable[Iterable[Array]]],
    lists: Mapping[str, Iterable[Iterable[Array]]],
) -> Manifest:
    """`entries` and `segments` come in order of table, then of key.

    `text` has each shard's arrays, in pieces. So has each of `lists`, which are further parts.
    """
    folder.mkdir()
    digest = hashlib.sha256(contents.model_dump_json().encode() + entries.tobytes()).digest()
    with ThreadPoolExecutor(1) as flusher:
        run = _Run(folder, seed=int.from_bytes(digest[:6]), flusher=flusher)
        directory = {
            "folding": folding_pairs(contents.turkic),
            "shards": np.array([*map(run.append, shards)], np.int64),
            "affixes": np.array([(run.append(own), own.shape[1]) for own in affixes], np.int64),
            "locations": np.array([*map(run.append, locations)], np.int64),
        }
        entries[:, segment.OFFSET] = [*map(run.append, segments)]
        directory["segments"] = _with_running_totals(entries)
        directory["text"] = np.array([[*map(run.extend, shard)] for shard in text], np.int64)
        for name, arrays in lists.items():
            directory[name] = np.array([*map(run.extend, arrays)], np.int64)
        parts = {name: (run.append(array), array.nbytes) for name, array in directory.items()}
        header = Header(contents=contents, values=run.finish(), seed=run.seed, parts=parts)
    with _transaction(folder) as transaction:
        transaction.put(HEADER_KEY, header.packed())
    size, made = (folder / DATA_FILE).stat().st_size, written_time(time.time())
    manifest = Manifest(**dict(contents), data_bytes=size, made=made)
    fields = manifest.model_dump_json(indent=2, exclude={"checksums_sha256"})
    (folder / MANIFEST_FILE).write_text(fields + "\n", "utf-8")
    for path in [*folder.iterdir(), folder]:
        flush_to_disk(path)
    return manifest


def flush_to_disk(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


class _Run:
    """The index's bytes, which go into LMDB a batch of values at a time."""

    def __init__(self, folder: Path, seed: int, flusher: Executor) -> None:
        self._folder, self.seed = folder, seed
        self._values, self._waiting = 0, bytearray()
        self._batch = np.empty((_BATCH_BYTES // VALUE_BYTES, VALUE_BYTES // 8 + 1), np.int64)
        self._flusher, self._flushing = flusher, flusher.submit(flush_to_disk, folder)

    def append(self, array: Array) -> int:
        """Returns its offset, which is a multiple of 8."""
        offset = self._values * VALUE_BYTES + len(self._waiting)
        self._waiting += np.ascontiguousarray(array).data
        self._waiting += bytes(-array.nbytes % 8)
        while len(self._waiting) >= _BATCH_BYTES:
            self._store(_BATCH_BYTES)
        return offset

    def extend(self, pieces: Iterable[Array]) -> tuple[int, int]:
        """The offset and length of one array. All pieces but the last fill multiples of 8 bytes."""
        offset, length = self.append(np.zeros(0)), 0
        for piece in pieces:
            self.append(piece)
            length += len(piece)
        return offset, length

    def finish(self) -> int:
        """Returns the number of values."""
        self._waiting += bytes(-len(self._waiting) % VALUE_BYTES)
        self._store(len(self._waiting))
        self._flushing.result()
        return self._values

    def _store(self, size: int) -> None:
        values = self._batch[: size // VALUE_BYTES]
        values[:, :-1] = np.frombuffer(self._waiting, np.int64, size // 8).reshape(
            -1, VALUE_BYTES // 8
        )
        del self._waiting[:size]
        _add_checksums(values, self.seed, self._values)
        with _transaction(self._folder) as transaction:
            for number, value in enumerate(values, self._values):
                if not transaction.put(value_key(number), value.data.cast("B"), append=True):
                    raise OSError(f"LMDB did not take value {number}")
        self._values += len(values)
        # The disk works meanwhile, so that little is left for the last flush.
        if self._flushing.done():
            self._flushing.result()
            self._flushing = self._flusher.submit(flush_to_disk, self._folder / DATA_FILE)


@contextmanager
def _transaction(folder: Path) -> Iterator[lmdb.Transaction]:
    """Opened anew each time, so that mapped pages never add up in this process."""
    data = folder / DATA_FILE
    room = (data.stat().st_size if data.exists() else 0) + (256 << 20)
    try:
        with lmdb.open(
            str(folder), map_size=room, lock=False, sync=False, mode=0o777, lib_version=0
        ) as environment:
            with environment.begin(write=True) as transaction:
                yield transaction
            # LMDB leaves free pages at the end unwritten, and a reader takes that for truncation.
            size = (environment.info()["last_pgno"] + 1) * environment.stat()["psize"]
            os.truncate(data, max(size, data.stat().st_size))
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


@kernel
def _add_checksums(values: Array, seed: int, first: int) -> None:
    for place in range(len(values)):
        address = values.ctypes.data + place * values.strides[0]
        values[place, -1] = value_checksum(signed(address), seed, first + place)
