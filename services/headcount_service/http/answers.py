"""From a request's bytes to its reply's. This runs in a thread or a worker, never on the loop."""

from typing import NamedTuple

from headcount_service.errors import (
    DamagedIndexError,
    QueryError,
    UnusableIndexError,
    WorkLimitError,
)
from headcount_service.http.catalog import Stamp, Version, open_stamped
from headcount_service.http.documents import reply_to
from headcount_service.http.requests import read_request
from headcount_service.query import Index, Work, warm_up
from headcount_serving.bodies import Answer
from headcount_serving.jobs import Cancellation
from headcount_serving.problems import Problem
from headcount_serving.settings import Limits
from headcount_serving.tokens import Person


class Job(NamedTuple):
    route: str
    body_type: str
    reply_type: str
    person: Person
    versions: tuple[Version, ...]
    refused: frozenset[str]
    limits: Limits


class CountAnswerer:
    def __init__(self) -> None:
        self._indexes: dict[Stamp, Index] = {}

    def warm_up(self) -> None:
        warm_up()

    def lend(self, opened: dict[Version, Index]) -> None:
        """Use the front process's open indexes, some of which may have left the disk."""
        self._indexes = {version.stamp: index for version, index in opened.items()}

    def answer(self, job: Job, body: bytes, cancellation: Cancellation) -> Answer:
        request = read_request(job.route, body, job.body_type, job.limits)
        version = _choose(job, request.fields.index, request.fields.fingerprint)
        index = self._open(version, job.versions)
        work = Work(rows=job.limits.max_rows, fillers=job.limits.max_fillers)
        cancellation.on_cancel(work.cancel)
        try:
            reply = reply_to(request, index, version.name, job.reply_type, job.limits, work)
        except QueryError as error:
            over_limit = isinstance(error, WorkLimitError)
            raise Problem(
                "work_limit" if over_limit else "bad_query", error.cause, error.position
            ) from None
        except DamagedIndexError as error:
            raise Problem("damaged_index", str(error)) from None
        items = request.items
        logged = {"index": version.name, "fingerprint": version.fingerprint, "items": items}
        return Answer(job.reply_type, [reply], logged)

    def _open(self, version: Version, served: tuple[Version, ...]) -> Index:
        if index := self._indexes.get(version.stamp):
            return index
        try:
            index = open_stamped(version.folder, version.stamp)
        except (UnusableIndexError, OSError):
            raise Problem("index_moved", "the index is being replaced; ask again") from None
        known = self._indexes | {version.stamp: index}
        self._indexes = {v.stamp: known[v.stamp] for v in served if v.stamp in known}
        return index


def _choose(job: Job, name: str | None, fingerprint: str | None) -> Version:
    allowed = [version for version in job.versions if job.person.may_use(version.name)]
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
        raise Problem("index_needed", f'several indexes are served, so name an "index": {served}')
    for refused in filter(job.person.may_use, job.refused):
        if name == refused or not (name or allowed):
            cause = f"the index {refused} is truncated or damaged; the server's log says how"
            raise Problem("damaged_index", cause)
    named = "" if name is None else f" named {name[:80]!r}"
    marked = "" if fingerprint is None else f" with the fingerprint {fingerprint[:80]}"
    raise Problem("unknown_index", f"found no index{named}{marked}; served: {served}")
