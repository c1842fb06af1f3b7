"""A worker's indexes: the files of its listing, each opened when it is first needed."""

import logging
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from headcount_common.serving.bearer_tokens import Person
from headcount_common.serving.problems import Problem
from headcount_service.catalog.listing import Listing, Stamp, Version, is_intact
from headcount_service.errors import ChangedIndexError, UnusableIndexError
from headcount_service.questions.index import Index
from headcount_service.store.files import IndexFiles

log = logging.getLogger(__name__)

_MOST_NAMES_LISTED = 20
_preloader = ThreadPoolExecutor(1, "preloading")


class LazyIndex:
    def __init__(self, files: IndexFiles, stamp: Stamp) -> None:
        self._files, self._stamp = files, stamp
        self._index: Index | None = None
        self._opening = threading.Lock()
        self._is_preloaded = False

    def __enter__(self) -> Index:
        """Whatever is read or raised in the block is void if the files were written to."""
        self._check()
        return self._index or self._open()

    def __exit__(self, *exception: object) -> None:
        self._check()

    def _open(self) -> Index:
        with self._opening:
            try:
                self._index = self._index or Index(self._files)
            finally:
                self._check()
            return self._index

    def try_out(self) -> None:
        """It is not kept open, since most of a large library may never be asked."""
        self._check()
        Index(self._files)
        self._check()

    def preload_in_background(self) -> None:
        if not self._is_preloaded:
            self._is_preloaded = True
            _preloader.submit(self._preload)

    def _preload(self) -> None:
        fields = {"fingerprint": self._files.manifest.fingerprint}
        try:
            with self as index:
                index.preload()
        except (UnusableIndexError, OSError) as error:
            log.error("%s", str(error), extra={"fields": fields})
        else:
            log.info("preloaded", extra={"fields": fields})

    def _check(self) -> None:
        if not is_intact(self._files.descriptors, self._stamp):
            raise ChangedIndexError(f"the index {self._files.folder.name} is being overwritten")


class OpenIndexes:
    """Of one listing. An index closes when the last of these that has it, and their jobs, end."""

    def __init__(
        self,
        listing: Listing,
        new_files: Mapping[Stamp, Sequence[int]],
        before: "OpenIndexes | None",
    ) -> None:
        self._listing = listing
        self._named: dict[str, list[Version]] = {}
        for version in listing.versions:
            self._named.setdefault(version.name, []).append(version)
        self._held: dict[Stamp, LazyIndex] = {}
        for stamp, (folder, manifest, preload) in listing.files.items():
            if before and stamp not in new_files:
                self._held[stamp] = before._held[stamp]
            else:
                self._held[stamp] = LazyIndex(IndexFiles(folder, manifest, new_files[stamp]), stamp)
            if preload:
                self._held[stamp].preload_in_background()

    def try_out(self, stamp: Stamp) -> None:
        try:
            self._held[stamp].try_out()
        except (UnusableIndexError, OSError) as error:
            raise Problem("damaged_index", str(error)) from None
        except Exception as error:  # Whatever one index does, the others must be served.
            raise Problem("damaged_index", f"opening it failed with {error!r}") from None

    @contextmanager
    def reading(self, version: Version) -> Iterator[Index]:
        try:
            with self._held[version.stamp] as index:
                yield index
        except ChangedIndexError:
            raise being_replaced(version.name) from None
        except UnusableIndexError as error:
            raise self._damage(version.name, str(error)) from None

    def current(self, person: Person) -> list[Version]:
        """By name."""
        found = [v for v in self._listing.versions if v.current and person.may_use(v.name)]
        return sorted(found, key=lambda v: v.name) or [self.choose(person, None, None)]

    def refused(self, person: Person) -> dict[str, str]:
        """The names that have no current version, each with the cause."""
        return {
            name: cause
            for name, cause in self._listing.refused.items()
            if person.may_use(name) and not any(v.current for v in self._named.get(name, []))
        }

    def choose(
        self, person: Person, name: str | None, fingerprint: str | None, default: str | None = None
    ) -> Version:
        if name is None and fingerprint is None and default and person.may_use(default):
            name = default
        found = [
            version
            for version in (self._listing.versions if name is None else self._named.get(name, []))
            if person.may_use(version.name)
            and (version.current if fingerprint is None else version.fingerprint == fingerprint)
        ]
        if len(found) == 1 or (found and fingerprint):
            return found[0]
        allowed = [version for version in self._listing.versions if person.may_use(version.name)]
        if found:
            cause = (
                f'several indexes are served, so name an "index": {_listed(v.name for v in found)}'
            )
            raise Problem("index_needed", cause)
        for refused, cause in self._listing.refused.items():
            if person.may_use(refused) and (name == refused or not (name or allowed)):
                raise self._damage(refused, cause)
        served = _listed(f"{v.name} ({v.fingerprint})" for v in allowed if v.current) or "none"
        named = "" if name is None else f" named {name[:80]!r}"
        marked = "" if fingerprint is None else f" with the fingerprint {fingerprint[:80]}"
        raise Problem("unknown_index", f"found no index{named}{marked}; served: {served}")

    def _damage(self, name: str, cause: str) -> Problem:
        if name in self._listing.unsettled:
            return being_replaced(name)
        return Problem("damaged_index", cause)


def _listed(names: Iterable[str]) -> str:
    listed = sorted(names)
    more = len(listed) - _MOST_NAMES_LISTED
    ending = f" and {more:,} more, which /v1/indexes lists" if more > 0 else ""
    return ", ".join(listed[:_MOST_NAMES_LISTED]) + ending


def being_replaced(name: str) -> Problem:
    return Problem("index_moved", f"the index {name} is being overwritten; ask again")
