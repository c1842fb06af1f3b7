"""A worker's indexes: the files that it was offered, each opened when it is first needed."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice

from headcount_common.serving.bearer_tokens import Person
from headcount_common.serving.problems import Problem
from headcount_service.errors import ChangedIndexError, UnusableIndexError
from headcount_service.http.offers import Offer, Stamp, Version, is_intact
from headcount_service.query import Index
from headcount_service.store.files import IndexFiles

log = logging.getLogger(__name__)


class HeldIndex:
    def __init__(self, files: IndexFiles, stamp: Stamp) -> None:
        self._files, self._stamp = files, stamp
        self._index: Index | None = None
        self._opening = threading.Lock()
        self._is_preloaded = False

    @contextmanager
    def reading(self) -> Iterator[Index]:
        """Whatever was read or raised in the block is void if the files were written to."""
        self._check()
        try:
            with self._opening:
                index = self._index = self._index or Index(self._files)
            yield index
        finally:
            self._check()

    def preload_in_background(self) -> None:
        if not self._is_preloaded:
            self._is_preloaded = True
            threading.Thread(target=self._preload, daemon=True).start()

    def _preload(self) -> None:
        fields = {"fingerprint": self._files.manifest.fingerprint}
        try:
            with self.reading() as index:
                index.preload()
        except (UnusableIndexError, OSError) as error:
            log.error("%s", str(error), extra={"fields": fields})
        else:
            log.info("preloaded", extra={"fields": fields})

    def _check(self) -> None:
        if not is_intact(self._files.descriptors, self._stamp):
            raise ChangedIndexError(f"the index {self._files.folder.name} is being overwritten")


class Holdings:
    """Of one offer. An index closes when the last holdings that have it, and their jobs, end."""

    def __init__(self, offer: Offer, descriptors: Sequence[int], before: "Holdings | None") -> None:
        self._offer = offer
        self._held: dict[Stamp, HeldIndex] = {}
        unclaimed = iter(descriptors)
        for stamp, (folder, manifest, count, preload) in offer.files.items():
            files = IndexFiles(folder, manifest, [*islice(unclaimed, count)])
            held = (before and before._held.get(stamp)) or HeldIndex(files, stamp)
            self._held[stamp] = held
            if preload:
                held.preload_in_background()

    def try_out(self, stamp: Stamp) -> None:
        try:
            with self._held[stamp].reading():
                pass
        except UnusableIndexError as error:
            raise Problem("damaged_index", str(error)) from None

    @contextmanager
    def reading(self, version: Version) -> Iterator[Index]:
        try:
            with self._held[version.stamp].reading() as index:
                yield index
        except ChangedIndexError:
            raise being_replaced(version.name) from None
        except UnusableIndexError as error:
            raise self._damage(version.name, str(error)) from None

    def current(self, person: Person) -> list[Version]:
        """By name."""
        found = [v for v in self._offer.versions if v.current and person.may_use(v.name)]
        return sorted(found, key=lambda v: v.name) or [self.choose(person, None, None)]

    def choose(self, person: Person, name: str | None, fingerprint: str | None) -> Version:
        allowed = [version for version in self._offer.versions if person.may_use(version.name)]
        found = [
            version
            for version in allowed
            if name in (None, version.name)
            and (version.current if fingerprint is None else version.fingerprint == fingerprint)
        ]
        if len(found) == 1 or (found and fingerprint):
            return found[0]
        served = ", ".join(f"{v.name} ({v.fingerprint})" for v in allowed if v.current) or "none"
        if found:
            cause = f'several indexes are served, so name an "index": {served}'
            raise Problem("index_needed", cause)
        for refused in filter(person.may_use, self._offer.refused):
            if name == refused or not (name or allowed):
                cause = f"the index {refused} is truncated or damaged; the server's log says how"
                raise self._damage(refused, cause)
        named = "" if name is None else f" named {name[:80]!r}"
        marked = "" if fingerprint is None else f" with the fingerprint {fingerprint[:80]}"
        raise Problem("unknown_index", f"found no index{named}{marked}; served: {served}")

    def _damage(self, name: str, cause: str) -> Problem:
        if name in self._offer.unsettled:
            return being_replaced(name)
        return Problem("damaged_index", cause)


def being_replaced(name: str) -> Problem:
    return Problem("index_moved", f"the index {name} is being overwritten; ask again")
