"""From a request's bytes to its reply's. This runs in a worker, never on the event loop."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import NamedTuple

from headcount_common.cores import core_count
from headcount_common.serving.bearer_tokens import Person
from headcount_common.serving.bodies import Answer
from headcount_common.serving.jobs import Cancellation
from headcount_common.serving.problems import Problem
from headcount_common.serving.settings import Limits
from headcount_service.catalog.holdings import Holdings
from headcount_service.catalog.offers import Offer, Stamp, Trial, Version
from headcount_service.errors import QueryError, WorkLimitError
from headcount_service.http.contrasts import compared, keywords
from headcount_service.http.documents import Served, document_for
from headcount_service.http.models import CompareRequest, KeywordsRequest
from headcount_service.http.replies import IN_COLUMNS, JSON, encode
from headcount_service.http.requests import Fields, read_request
from headcount_service.questions import Work, warm_up


class Job(NamedTuple):
    route: str
    body_type: str
    reply_type: str
    person: Person
    rows: int
    fillers: int
    threads: int


class CountAnswerer:
    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._holdings = Holdings(Offer((), {}, {}, frozenset()), {}, None)

    def warm_up(self) -> None:
        warm_up()
        core_count()

    def take(self, shared: Offer, new_files: Mapping[Stamp, Sequence[int]]) -> None:
        self._holdings = Holdings(shared, new_files, self._holdings)

    def answer(self, job: Job | Trial, body: bytes, cancellation: Cancellation) -> Answer:
        holdings = self._holdings
        if isinstance(job, Trial):
            holdings.try_out(job.stamp)
            return Answer("", [], {})
        request = read_request(job.route, body, job.body_type, self._limits)
        fields, work = request.fields, Work(job.rows, job.fillers, job.threads)
        versions = _versions(holdings, job.person, fields)
        openings = [partial(_serving, holdings, version) for version in versions]
        reply_type = job.reply_type if job.route in IN_COLUMNS else JSON
        cancellation.on_cancel(work.cancel)
        try:
            if isinstance(fields, CompareRequest):
                document = compared(fields, openings, work)
                document["refused"] = holdings.refused(job.person)
            elif isinstance(fields, KeywordsRequest):
                with openings[0]() as served, openings[1]() as reference:
                    document = keywords(fields, served, reference, work)
            else:
                with openings[0]() as served:
                    document = document_for(request, served, reply_type, self._limits, work)
        except QueryError as error:
            over_limit = isinstance(error, WorkLimitError)
            raise Problem(
                "work_limit" if over_limit else "bad_query", error.cause, error.position
            ) from None
        queries = getattr(fields, "queries", None)
        reply = encode(document, queries, reply_type, self._limits.max_reply_bytes)
        names = ",".join(version.name for version in versions)
        fingerprints = ",".join(version.fingerprint for version in versions)
        logged = {"index": names, "fingerprint": fingerprints, "items": request.items}
        return Answer(reply_type, [reply], logged)


def _versions(holdings: Holdings, person: Person, fields: Fields) -> list[Version]:
    def named(name: str) -> Version:
        name, _, fingerprint = name.partition("@")
        return holdings.choose(person, name, fingerprint or None)

    if isinstance(fields, CompareRequest):
        return list(map(named, fields.indexes)) if fields.indexes else holdings.current(person)
    version = holdings.choose(person, fields.index, fields.fingerprint)
    return [version, named(fields.reference)] if isinstance(fields, KeywordsRequest) else [version]


@contextmanager
def _serving(holdings: Holdings, version: Version) -> Iterator[Served]:
    with holdings.reading(version) as index:
        yield Served(version.name, index)
