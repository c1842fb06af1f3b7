"""The versions that a server offers, kept in step with its folders.

The front process holds their files open and never reads them. Workers are handed the descriptors,
so they answer even for a version that has left its folder.
"""

import asyncio
import logging
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from headcount_common.serving.channels import WorkerLost
from headcount_common.serving.problems import Problem
from headcount_common.serving.workers import Workers
from headcount_service.errors import UnusableIndexError
from headcount_service.http.folders import Folders
from headcount_service.http.offers import (
    Offer,
    OfferedFiles,
    Stamp,
    Trial,
    Version,
    is_intact,
    stamp_of,
    was_written,
)
from headcount_service.http.preloading import Preloading
from headcount_service.library.places import Place
from headcount_service.store.files import DATA_FILE, IndexFiles

log = logging.getLogger(__name__)

SECONDS_BETWEEN_LOOKS = 0.25
# A folder that is replaced by two renames is missing for a moment between them.
SECONDS_OF_GRACE = 2.0
# After the last write to an index's files, it is tried again, and later a fault counts as damage.
SECONDS_TO_TRY, SECONDS_TO_SETTLE = 0.25, 10.0
WORKERS_A_TRIAL = 3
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
        # The workers that start later need these to stay open.
        self._offered: dict[Stamp, IndexFiles] = {}
        self._offer: Offer | None = None
        self.versions: dict[Version, Served] = {}

    @property
    def unsettled(self) -> frozenset[str]:
        lately = (p for p in self._written_at if self._was_written_within(SECONDS_TO_SETTLE, p))
        return frozenset(place.name for place in lately)

    def close(self) -> None:
        """FastAPI's caches keep a finished app alive, which must not keep the files open."""
        self.versions = {}
        self._share({})

    def intact(self) -> set[Version]:
        """The versions whose files have not been written to."""
        return {v for v, s in self.versions.items() if is_intact(s.files.descriptors, v.stamp)}

    async def look(self) -> None:
        """Before every request. It costs microseconds, and needs no signal."""
        if self._updating.locked() or self._folders.stamps() != self._stamps:
            await self._update()

    async def keep_looking(self) -> None:
        """So that an idle server too lets go of a retired version."""
        while True:
            with suppress(Problem, OSError):
                await self._update()
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS)

    async def _update(self) -> None:
        async with self._updating:
            # Before the stamps are taken, so that they show any write that this finds.
            intact = self.intact()
            stamps = self._note(self._folders.stamps())
            opened = {version.stamp: served.files for version, served in self.versions.items()}
            found: dict[tuple[str, str], tuple[Version, Served]] = {}
            for place, stamp in sorted(stamps.items(), key=lambda item: not item[0].current):
                try:
                    files = opened.get(stamp) or await self._admit(place, stamp, opened)
                except (UnusableIndexError, OSError) as error:
                    self._refuse(place, str(error))
                else:
                    self._refused.pop(place, None)
                    version = Version(place.name, files.manifest.fingerprint, place.current, stamp)
                    found.setdefault(version[:2], (version, Served(place, files)))
            named = {version.name for version, _ in found.values() if version.current}
            for version, served in self.versions.items():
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
        self._failed_trials = {
            tried: why for tried, why in self._failed_trials.items() if tried[0] in stamps.values()
        }
        return stamps

    def _was_written_within(self, seconds: float, place: Place) -> bool:
        return time.monotonic() - self._written_at.get(place, _NEVER) < seconds

    async def _admit(
        self, place: Place, stamp: Stamp, opened: dict[Stamp, IndexFiles]
    ) -> IndexFiles:
        """Add a place's files to the opened ones, if a worker finds them whole."""
        if self._was_written_within(SECONDS_TO_TRY, place):
            raise UnusableIndexError("its files are being written")
        # A repair by `cp -p` leaves the stamp as it was.
        tried = stamp, Path(place.folder, DATA_FILE).stat().st_ctime_ns
        if tried not in self._failed_trials:
            files = IndexFiles.open(Path(place.folder).resolve())
            if stamp_of(str(files.folder)) != stamp:
                raise UnusableIndexError("it changed while it was being opened")
            self._share(opened | {stamp: files})
            if not (cause := await self._fault_in(stamp)):
                return opened.setdefault(stamp, files)
            self._failed_trials[tried] = cause
        raise UnusableIndexError(self._failed_trials[tried])

    async def _fault_in(self, stamp: Stamp) -> str | None:
        for _ in range(WORKERS_A_TRIAL):
            try:
                await self._workers.run(Trial(stamp), [], is_small=True)
            except WorkerLost:
                await asyncio.sleep(SECONDS_BETWEEN_LOOKS)
            except Problem as problem:
                if problem.code == "unavailable":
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
        offer = Offer(
            tuple(self.versions),
            {
                stamp: OfferedFiles(f.folder, f.manifest, len(f.descriptors), stamp in preloaded)
                for stamp, f in files.items()
            },
            frozenset(place.name for place in self._refused),
            self.unsettled,
        )
        if offer != self._offer:
            self._workers.share(offer, [number for f in files.values() for number in f.descriptors])
            self._offer, self._offered = offer, files


def _log_changes(before: Iterable[Version], after: Iterable[Version]) -> None:
    old, new = ({v[:2]: v.current for v in versions} for versions in (before, after))
    for key in sorted(old | new):
        if old.get(key) != new.get(key):
            state = {True: "current", False: "kept", None: "retired"}[new.get(key)]
            fields = {"index": key[0], "fingerprint": key[1], "state": state}
            log.info("index", extra={"fields": fields})
