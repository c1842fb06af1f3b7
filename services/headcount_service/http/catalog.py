"""The indexes that a server holds open, kept in step with its folders."""

import logging
import os
import threading
import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from headcount_service.errors import UnusableIndexError
from headcount_service.http.preloading import preload_in_background
from headcount_service.library.places import Place, index_name, places
from headcount_service.query import Index
from headcount_service.store.files import CHECKSUMS_FILE, DATA_FILE
from headcount_service.store.manifest import MANIFEST_FILE, read_manifest
from headcount_text.errors import HeadcountError

log = logging.getLogger(__name__)

# A folder that is replaced by two renames is missing for a moment between them.
SECONDS_OF_GRACE = 2.0
LOOKS_TO_SETTLE = 5

Stamp = tuple[tuple[int, int, int, int] | None, ...]
"""Device, inode, size and time of each file of an index, the data file first."""


class Version(NamedTuple):
    name: str
    fingerprint: str
    current: bool
    folder: str
    stamp: Stamp


def stamp_of(folder: str) -> Stamp:
    def one(file: str) -> tuple[int, int, int, int] | None:
        try:
            status = os.stat(f"{folder}/{file}")  # noqa: PTH116 - pathlib would treble the time
        except OSError:
            return None
        return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns

    return tuple(map(one, (DATA_FILE, CHECKSUMS_FILE, MANIFEST_FILE)))


def open_stamped(folder: str, stamp: Stamp) -> Index:
    """Open the very files that were stamped, and not half of their replacement."""
    index = Index(Path(folder).resolve())
    if stamp_of(str(index.folder)) != stamp:
        raise UnusableIndexError(f"{folder} changed while it was being opened")
    return index


class Catalog:
    """Looks at the folders on every request, which costs microseconds and needs no signal."""

    def __init__(self, folders: Iterable[Path], preload_bytes: int) -> None:
        self._preload_bytes = preload_bytes
        self._lock = threading.Lock()
        self._libraries: list[Path] = []
        self._fixed: list[Place] = []
        self._seen: dict[Place, Stamp] = {}
        self._open: dict[Version, Index] = {}
        self._missing_since: dict[str, float] = {}
        self._refused: dict[Place, str] = {}
        for folder in folders:
            if folder.is_dir() and not (folder / MANIFEST_FILE).exists() and places(folder):
                self._libraries.append(folder.absolute())
            else:
                read_manifest(folder)
                self._fixed.append(Place(index_name(folder), True, str(folder.absolute())))
        names = Counter(place.name for place in self._places() if place.current)
        if twice := [name for name, times in names.items() if times > 1]:
            raise HeadcountError(f"two indexes are named {twice[0]}; rename one's folder")
        self.look()
        for place, cause in self._refused.items():
            # One bad index in a library must not keep the lab from the others.
            if place in self._fixed or not self._open:
                raise UnusableIndexError(cause)

    def look(self) -> dict[Version, Index]:
        with self._lock:
            seen = self._stamps()
            if seen != self._seen or self._missing_since:
                # A folder swapped in mid-look gives a stamp of two halves, so look twice.
                for _ in range(LOOKS_TO_SETTLE):
                    if seen == (seen := self._stamps()):
                        self._update(seen)
                        break
            return self._open

    def refused(self) -> frozenset[str]:
        """The names whose folders could not be opened at the last look."""
        with self._lock:
            return frozenset(place.name for place in self._refused)

    def _stamps(self) -> dict[Place, Stamp]:
        return {place: stamp_of(place.folder) for place in self._places()}

    def _places(self) -> list[Place]:
        found = list(self._fixed)
        for library in self._libraries:
            with suppress(OSError):
                found += places(library)
        return found

    def _update(self, seen: dict[Place, Stamp]) -> None:
        by_stamp = {version.stamp: index for version, index in self._open.items()}
        opened: dict[tuple[str, str], tuple[Version, Index]] = {}
        self._seen = dict(seen)
        self._refused = {place: cause for place, cause in self._refused.items() if place in seen}
        for place, stamp in sorted(seen.items(), key=lambda item: not item[0].current):
            if index := by_stamp.get(stamp) or self._try_to_open(place, stamp):
                by_stamp[stamp] = index
                name, fingerprint = place.name, index.manifest.fingerprint
                version = Version(name, fingerprint, place.current, place.folder, stamp)
                opened.setdefault((name, fingerprint), (version, index))
        named = {version.name for version, _ in opened.values() if version.current}
        self._missing_since = {
            version.folder: self._missing_since.get(version.folder, time.monotonic())
            for version in self._open
            if Place(version.name, True, version.folder) not in seen and version.current
        }
        for version, index in self._open.items():
            key = version.name, version.fingerprint
            if self._outlives_its_folder(version, seen):
                if version.current and version.name not in named:
                    opened[key] = version, index
                opened.setdefault(key, (version._replace(current=False), index))
        before, self._open = self._open, dict(opened.values())
        self._log_changes(before, self._open)
        self._preload(before)

    def _preload(self, before: dict[Version, Index]) -> None:
        """Each newly current version, while the current ones fit the allowance together."""
        room = self._preload_bytes
        for version, index in self._open.items():
            if version.current and index.manifest.data_bytes <= room:
                room -= index.manifest.data_bytes
                if version not in before:
                    preload_in_background(version.name, index)

    def _try_to_open(self, place: Place, stamp: Stamp) -> Index | None:
        try:
            index = open_stamped(place.folder, stamp)
        except (UnusableIndexError, OSError) as error:
            if self._refused.get(place) != str(error):
                log.warning("refused the index %s: %s", place.name, error)
            self._refused[place] = str(error)
            if isinstance(error, OSError):
                del self._seen[place]  # Such a fault can pass with no change to the files.
            return None
        self._refused.pop(place, None)
        return index

    def _outlives_its_folder(self, version: Version, seen: dict[Place, Stamp]) -> bool:
        """A version that was replaced where it lay is still whole in our open files."""
        if version.folder in self._missing_since:
            return time.monotonic() - self._missing_since[version.folder] < SECONDS_OF_GRACE
        stamp = seen.get(Place(version.name, True, version.folder))
        if stamp is None:
            return False
        new, old = stamp[0], version.stamp[0]
        return new is None or old is None or new[:2] != old[:2]

    def _log_changes(self, before: Iterable[Version], after: Iterable[Version]) -> None:
        old, new = ({v[:2]: v.current for v in versions} for versions in (before, after))
        for key in sorted(old | new):
            if old.get(key) != new.get(key):
                state = {True: "current", False: "kept", None: "retired"}[new.get(key)]
                fields = {"index": key[0], "fingerprint": key[1], "state": state}
                log.info("index", extra={"fields": fields})
