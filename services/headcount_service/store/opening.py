"""An index folder, opened for reading."""

import hashlib
import mmap
import os
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import lmdb
import numpy as np

from headcount_service.errors import DamagedIndexError, UnusableIndexError
from headcount_service.hashing import PAGE_BYTES
from headcount_service.memory import Array
from headcount_service.store import segment
from headcount_service.store.files import IndexFiles
from headcount_service.store.folding import folding_table
from headcount_service.store.manifest import MANIFEST_FILE, Contents
from headcount_service.store.reader import READER, Reader, verify_page
from headcount_service.store.tables import TABLES
from headcount_service.store.writer import CHECKSUMS_FILE, DATA_FILE, page_checksums
from headcount_text.kernels import kernel
from headcount_text.progress import Progress, silent

# A page that left the cache may come back changed, so no check is trusted for long.
_TRUST_SECONDS = 60
_PRELOAD_PAGES = 512
# A process can open an LMDB environment only once at a time.
_OPENING = threading.Lock()


class Store:
    """Holds the files open, so it keeps working after its folder is replaced or removed."""

    def __init__(self, source: Path | IndexFiles) -> None:
        self._files = files = IndexFiles.open(source) if isinstance(source, Path) else source
        self.folder, self.manifest = files.folder, files.manifest
        self._pages = self.manifest.data_bytes // PAGE_BYTES
        self._data = _MappedFile(Path(f"/dev/fd/{files.descriptors[0]}"))
        self._checksums = _MappedFile(Path(f"/dev/fd/{files.descriptors[1]}"))
        self._trust: tuple[object, Array] = (None, np.zeros(0, np.uint8))
        self._template = np.zeros(1, READER)
        self._template["data"] = self._data.bytes.ctypes.data
        self._template["checksums"] = self._checksums.bytes.ctypes.data
        with self.reader() as reader:
            tree_pages = np.frombuffer(self._checksums.map, np.int64, self._checksums.size // 8)
            _verify_pages(reader, tree_pages[self._pages :].clip(0, self._pages - 1))
        self._read_directory()

    @contextmanager
    def reader(self) -> Iterator[Reader]:
        """A reader for one thread."""
        try:
            verified = self._verified_pages()
            record = self._template.copy()
            record["verified"] = verified.ctypes.data
            yield record[0]
        except DamagedIndexError as error:
            raise DamagedIndexError(
                f"the index {self.folder.name} is damaged: {error}. Restore or rebuild it"
            ) from None

    def preload(self) -> None:
        """Read, check and map every page, so that first queries don't each wait for the disk."""
        for first in range(0, self._pages, _PRELOAD_PAGES):
            pages = np.arange(first, min(first + _PRELOAD_PAGES, self._pages))
            # One large read is many times faster than a fault for each page.
            os.pread(self._data.descriptor, len(pages) * PAGE_BYTES, first * PAGE_BYTES)
            with self.reader() as reader:
                _verify_pages(reader, pages)

    def release_pages(self) -> None:
        """Give back the memory of the pages read so far; they stay in the system's cache."""
        self._data.map.madvise(mmap.MADV_DONTNEED)

    def verify(self, progress: Progress = silent) -> None:
        """Check every stored byte."""
        if hashlib.sha256(self._checksums.map).hexdigest() != self.manifest.checksums_sha256:
            raise DamagedIndexError(f"{self.folder / CHECKSUMS_FILE} differs from its checksum")
        expected = np.frombuffer(self._checksums.map, np.int64, self._pages)
        done = 0
        for found in page_checksums(self.folder / DATA_FILE):
            if len(wrong := np.flatnonzero(found != expected[done : done + len(found)])):
                raise DamagedIndexError(
                    f"{self.folder / DATA_FILE} is damaged: the page at byte "
                    f"{(done + wrong[0]) * PAGE_BYTES:,} differs from its checksum. "
                    "Restore or rebuild the index"
                )
            done += len(found)
            progress("Checking pages", done, self._pages)

    def _verified_pages(self) -> Array:
        data, checksums = self._data.status(), self._checksums.status()
        # Reading past the end of a mapped file would kill the process.
        if data.st_size != self.manifest.data_bytes:
            raise DamagedIndexError(
                f"{DATA_FILE} is truncated or overgrown, with {data.st_size:,} bytes where the "
                f"manifest says {self.manifest.data_bytes:,}"
            )
        if checksums.st_size < max(self._checksums.size, 8 * self._pages + 16):
            raise DamagedIndexError(f"{CHECKSUMS_FILE} is truncated")
        epoch = (data.st_mtime_ns, time.monotonic() // _TRUST_SECONDS)
        if self._trust[0] != epoch:
            self._trust = epoch, np.zeros(self._pages, np.uint8)
        return self._trust[1]

    def _read_directory(self) -> None:
        with (
            _OPENING,
            lmdb.open(
                f"/dev/fd/{self._data.descriptor}", subdir=False, readonly=True, lock=False
            ) as environment,
            environment.begin() as transaction,
        ):
            contents = Contents.model_validate_json(transaction.get(b"contents", b"{}"))
            arrays = {
                name: np.frombuffer(transaction.get(name.encode(), b""), np.int64)
                for name in ("folding", "locations", "segments", "shards")
            }
        if any(getattr(self.manifest, name) != value for name, value in contents):
            raise DamagedIndexError(
                f"{self.folder / MANIFEST_FILE} was edited, or belongs to another index"
            )
        self.segments = arrays["segments"].reshape(-1, segment.ENTRY_FIELDS)
        arrays["folding"] = folding_table(arrays["folding"].reshape(-1, 2))
        arrays["tables"] = np.searchsorted(self.segments[:, segment.TABLE], np.arange(TABLES + 1))
        self._arrays = arrays
        for name, array in arrays.items():
            self._template[name] = array.ctypes.data
        self._template["shard_count"] = len(arrays["shards"])


class _MappedFile:
    def __init__(self, path: Path) -> None:
        try:
            self.descriptor = os.open(path, os.O_RDONLY)
            weakref.finalize(self, os.close, self.descriptor)
            self.map = mmap.mmap(self.descriptor, 0, access=mmap.ACCESS_READ)
        except (FileNotFoundError, ValueError):
            raise UnusableIndexError(f"{path} is missing or truncated to nothing") from None
        # Look-ups are scattered: reading ahead would fetch dozens of pages for each one used.
        self.map.madvise(mmap.MADV_RANDOM)
        self.bytes = np.frombuffer(self.map, np.uint8)
        self.size = len(self.bytes)

    def status(self) -> os.stat_result:
        return os.fstat(self.descriptor)


@kernel
def _verify_pages(reader: Reader, pages: Array) -> None:
    for page in pages:
        verify_page(reader, page)
