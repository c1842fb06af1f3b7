"""The versions that a server has, kept in step with its folders.

The front process holds their files open and never reads them. Workers are handed the descriptors,
so they answer even for a version that has left its folder.
"""

import asyncio
import logging
import os
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from headcount_common.serving.channels import WorkerLost
from headcount_common.serving.open_files import (
    open_file_limit,
    raise_open_file_limit,
    restore_open_file_limit,
)
from headcount_common.serving.problems import Problem
from headcount_common.serving.workers import Workers
from headcount_service.catalog.folders import Folders
from headcount_service.catalog.listing import (
    ListedFiles,
    Listing,
    Stamp,
    Trial,
    Version,
    is_intact,
    stamp_of,
    was_written,
)
from headcount_service.catalog.preloading import Preloading
from headcount_service.errors import UnusableIndexError
from headcount_service.library.places import Place
from headcount_service.store.files import IndexFiles

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LOOKS = 0.25
# A folder that is replaced by two renames is missing for a moment between them.
SECONDS_OF_GRACE = 2.0
# After the last write to an index's files, it is tried again, and later a fault counts as damage.
SECONDS_TO_TRY, SECONDS_TO_SETTLE = 0.25, 10.0
WORKERS_A_TRIAL = 3
# A look at each folder takes 10 microseconds, which a large library can't spend on every request.
MOST_FOLDERS_LOOKED_AT = 50
_SHARE_OF_TIME_LOOKING, _LONGEST_PAUSE = 0.05, 1.0
# A version's file is open for the catalog, and for the worker, its environment and LMDB.
_FILES_A_VERSION, _OTHER_FILES = 4, 96
_NEVER = float("-inf")


class Served(NamedTuple):
    place: Place
    files: IndexFiles


class Catalog:
    def __init__(self, folders: Folders, workers: Workers, preload_bytes: int) -> None:
        self._folders, self._workers = folders, workers
        self._preloading = Preloading(preload_bytes)
        self._updating = asyncio.Lock()
        self._stamps: dict[Place, Stamp] | None = None
        self._seen_at: dict[Place, float] = {}
        self._written_at: dict[Place, float] = {}
        self._failed_trials: dict[tuple[Stamp, int], str] = {}
        self._refused: dict[Place, str] = {}
        self._library_stamps: list[int] = []
        self._listing: Listing | None = None
        self.versions: dict[Version, Served] = {}

    @property
    def unsettled(self) -> frozenset[str]:
        lately = (p for p in self._written_at if self._was_written_within(SECONDS_TO_SETTLE, p))
        return frozenset(place.name for place in lately)

    @property
    def refused(self) -> dict[str, str]:
        """The cause for each name, which is its current version's if that is refused."""
        places = sorted(self._refused, key=lambda place: place.current)
        return {
            _printable(place.name): _for_clients(place, self._refused[place]) for place in places
        }

    def close(self) -> None:
        """FastAPI's caches keep a finished app alive, which must not keep the files open."""
        self.versions = {}
        self._share({})
        restore_open_file_limit(self)

    def intact(self) -> set[Version]:
        """The versions whose files have not been written to."""
        return {v for v, s in self.versions.items() if is_intact(s.files.descriptors, v.stamp)}

    async def look(self) -> None:
        """Before every request. It costs microseconds, and needs no signal."""
        if self._updating.locked():
            await self._workers.await_a_worker()
            async with self._updating:
                pass
        if self._has_changed():
            await self._update()

    async def keep_looking(self) -> None:
        """So that an idle server too lets go of a retired version."""
        while True:
            started = time.thread_time()
            with suppress(Problem, OSError):
                await self._update()
            pause = (time.thread_time() - started) / _SHARE_OF_TIME_LOOKING
            await asyncio.sleep(min(max(SECONDS_BETWEEN_LOOKS, pause), _LONGEST_PAUSE))

    def _has_changed(self) -> bool:
        if self._stamps and len(self._stamps) > MOST_FOLDERS_LOOKED_AT:
            return self._folders.library_stamps() != self._library_stamps
        return self._folders.stamps() != self._stamps

    async def _update(self) -> None:
        async with self._updating:
            # Before the stamps are taken, so that they show any write that this finds.
            intact = self.intact()
            self._library_stamps = self._folders.library_stamps()
            stamps = self._note(self._folders.stamps())
            opened = await self._admit(stamps)
            found: dict[tuple[str, str], tuple[Version, Served]] = {}
            for place, (stamp, files) in opened.items():
                self._refused.pop(place, None)
                version = Version(place.name, files.manifest.fingerprint, place.current, stamp)
                found.setdefault(version[:2], (version, Served(place, files)))
            named = {version.name for version, _ in found.values() if version.current}
            for version, served in self.versions.items():
                if version[:2] in found and version.name in named:
                    continue
                if self._outlives_its_folder(
                    version, served, served.place in stamps, version in intact
                ):
                    if version.current and version.name not in named:
                        found[version[:2]] = version, served
                    found.setdefault(version[:2], (version._replace(current=False), served))
            before, self.versions = self.versions, dict(found.values())
            _log_changes(before, self.versions)
            self._share({version.stamp: served.files for version, served in self.versions.items()})

    def _note(self, stamps: dict[Place, Stamp]) -> dict[Place, Stamp]:
        now, before, self._stamps = time.monotonic(), self._stamps or {}, stamps
        self._seen_at = {s.place: self._seen_at[s.place] for s in self.versions.values()}
        self._seen_at |= dict.fromkeys(stamps, now)
        self._written_at = {
            place: now
            if was_written(before.get(place, stamp), stamp)
            else self._written_at.get(place, _NEVER)
            for place, stamp in stamps.items()
        }
        self._refused = {place: why for place, why in self._refused.items() if place in stamps}
        there = set(stamps.values())
        self._failed_trials = {
            tried: why for tried, why in self._failed_trials.items() if tried[0] in there
        }
        return stamps

    def _was_written_within(self, seconds: float, place: Place) -> bool:
        return time.monotonic() - self._written_at.get(place, _NEVER) < seconds

    async def _admit(self, stamps: dict[Place, Stamp]) -> dict[Place, tuple[Stamp, IndexFiles]]:
        """The places that a worker finds whole, with the current ones first. Others are refused."""
        opened = {version.stamp: served.files for version, served in self.versions.items()}
        room = self._room_for(len({*opened, *stamps.values()}))
        places: list[Place] = []
        trials: dict[Stamp, tuple[Stamp, int]] = {}
        for place in sorted(stamps, key=lambda place: not place.current):
            try:
                _check_name(place)
                if (stamp := stamps[place]) not in opened:
                    _check_room(len(opened), room)
                    opened[stamp], trials[stamp] = self._open(place, stamp)
                places.append(place)
            except (UnusableIndexError, OSError) as error:
                self._refuse(place, str(error))
        # All at once, since each listing names every index.
        if trials:
            self._share(opened)
        faults: dict[Stamp, str] = {}
        for stamp, trial in trials.items():
            if cause := await self._fault_in(stamp):
                faults[stamp] = self._failed_trials[trial] = cause
        for place in places:
            if stamps[place] in faults:
                self._refuse(place, faults[stamps[place]])
        return {p: (stamps[p], opened[stamps[p]]) for p in places if stamps[p] not in faults}

    def _room_for(self, versions: int) -> int:
        """How many may be open. A program's own limit is raised only if it has to be."""
        if 2 * (_FILES_A_VERSION * versions + _OTHER_FILES) > open_file_limit():
            raise_open_file_limit(self)
        return max(1, (open_file_limit() - _OTHER_FILES) // _FILES_A_VERSION)

    def _open(self, place: Place, stamp: Stamp) -> tuple[IndexFiles, tuple[Stamp, int]]:
        """Its files, and the mark by which a failed trial of them is remembered."""
        if self._was_written_within(SECONDS_TO_TRY, place):
            raise UnusableIndexError("its files are being written")
        files = IndexFiles.open(Path(place.folder).resolve())
        if stamp_of(str(files.folder)) != stamp:
            raise UnusableIndexError("it changed while it was being opened")
        # A repair by `cp -p` leaves the stamp as it was.
        trial = stamp, os.fstat(files.descriptors[0]).st_ctime_ns
        if trial in self._failed_trials:
            raise UnusableIndexError(self._failed_trials[trial])
        return files, trial

    async def _fault_in(self, stamp: Stamp) -> str | None:
        for _ in range(WORKERS_A_TRIAL):
            try:
                await self._workers.run(Trial(stamp), [], is_small=True)
            except WorkerLost:
                await asyncio.sleep(SECONDS_BETWEEN_LOOKS)
            except Problem as problem:
                if problem.code in ("busy", "unavailable"):
                    self._stamps = None
                    raise
                return problem.message
            else:
                return None
        return "each worker that opened it died"

    def _refuse(self, place: Place, cause: str) -> None:
        if self._refused.get(place) != cause:
            log.warning("refused the index %s: %s", place.name, cause)
        self._refused[place] = cause

    def _outlives_its_folder(
        self, version: Version, served: Served, is_there: bool, is_whole: bool
    ) -> bool:
        place, files = served
        if not is_there:
            is_recent = time.monotonic() - self._seen_at[place] < SECONDS_OF_GRACE
            # rsync moves a link before it has copied what the link leads to.
            return version.current and (is_recent or Path(place.folder).is_symlink())
        is_replaced = place not in self._refused
        if not is_whole:
            # It stays listed, so that its clients wait: the copy may be of this very version.
            return not is_replaced and self._was_written_within(SECONDS_TO_SETTLE, place)
        # A library keeps its own old versions, so one that it lacks was retired.
        return not (is_replaced and self._folders.has_moved_on(place, files.folder))

    def _share(self, files: dict[Stamp, IndexFiles]) -> None:
        sizes = {
            v.stamp: s.files.manifest.data_bytes for v, s in self.versions.items() if v.current
        }
        preloaded = self._preloading.choose(sizes, self._workers.lost)
        listing = Listing(
            tuple(self.versions),
            {
                stamp: ListedFiles(f.folder, f.manifest, stamp in preloaded)
                for stamp, f in files.items()
            },
            self.refused,
            self.unsettled,
        )
        if listing != self._listing:
            self._workers.share(listing, files)
            self._listing = listing


def _check_name(place: Place) -> None:
    if _printable(place.name) != place.name:
        raise UnusableIndexError("its name is not UTF-8; rename its folder")


def _check_room(opened: int, room: int) -> None:
    if opened >= room:
        raise UnusableIndexError(
            f"the system allows {open_file_limit():,} open files, which hold {room:,} indexes; "
            f"start it with a hard limit (`ulimit -Hn`) that has {_FILES_A_VERSION} more for each"
        )


def _for_clients(place: Place, cause: str) -> str:
    """It names the index, and not where the server keeps it."""
    for folder in Path(place.folder).resolve(), Path(place.folder):
        cause = cause.replace(str(folder), folder.name)
    if not cause.startswith("the index "):
        cause = f"the index {place.name} is not served: {cause}"
    return _printable(cause)


def _printable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _log_changes(before: Iterable[Version], after: Iterable[Version]) -> None:
    old, new = ({v[:2]: v.current for v in versions} for versions in (before, after))
    for key in sorted(old | new):
        if old.get(key) != new.get(key):
            state = {True: "current", False: "kept", None: "retired"}[new.get(key)]
            fields = {"index": key[0], "fingerprint": key[1], "state": state}
            log.info("index", extra={"fields": fields})
