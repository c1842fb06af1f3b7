"""From a request's bytes to its reply's. This runs in a worker, never on the event loop."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from headcount_client import columns
from headcount_common.cores import core_count
from headcount_common.serving.bearer_tokens import Person
from headcount_common.serving.bodies import Answer
from headcount_common.serving.jobs import Cancellation
from headcount_common.serving.problems import Code, Problem
from headcount_common.serving.settings import Limits
from headcount_service.catalog.holdings import Holdings
from headcount_service.catalog.offers import Offer, Stamp, Trial, Version
from headcount_service.errors import QueryError, WorkLimitError
from headcount_service.http.replies import JSON, encode
from headcount_service.http.requests import read_request
from headcount_service.questions import warm_up
from headcount_service.questions.question import Served
from headcount_service.work import Work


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
        question, reply_type = request.question, job.reply_type
        if reply_type == columns.MEDIA_TYPE and not question.IN_COLUMNS:
            reply_type = JSON
        is_binary = job.body_type == reply_type == columns.MEDIA_TYPE
        work = Work(job.rows, job.fillers, job.threads)
        context = _Context(holdings, job.person, work, is_binary)
        cancellation.on_cancel(work.cancel)
        try:
            answer = question.answer(context)
        except QueryError as error:
            code: Code = "work_limit" if isinstance(error, WorkLimitError) else "bad_query"
            raise Problem(code, error.cause, error.position) from None
        if getattr(question, "errors", None) == "report":
            answer.report(request.malformed)
        reply = encode(answer, reply_type, self._limits.max_reply_bytes)
        names = ",".join(version.name for version in context.used)
        fingerprints = ",".join(version.fingerprint for version in context.used)
        logged = {"index": names, "fingerprint": fingerprints, "items": request.items}
        return Answer(reply_type, [reply], logged)


@dataclass
class _Context:
    holdings: Holdings
    person: Person
    work: Work
    is_binary: bool
    used: list[Version] = field(default_factory=list)

    def choose(self, name: str | None, fingerprint: str | None) -> Served:
        return self._serve(self.holdings.choose(self.person, name, fingerprint))

    def named(self, version: str) -> Served:
        name, _, fingerprint = version.partition("@")
        return self.choose(name, fingerprint or None)

    def current(self) -> list[Served]:
        return list(map(self._serve, self.holdings.current(self.person)))

    def refused(self) -> dict[str, str]:
        return self.holdings.refused(self.person)

    def _serve(self, version: Version) -> Served:
        self.used.append(version)
        return Served(version.name, partial(self.holdings.reading, version))
