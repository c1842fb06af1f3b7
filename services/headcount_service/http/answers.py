"""From a request's bytes to its reply's. This runs in a worker, never on the event loop."""

from collections.abc import Mapping, Sequence
from functools import partial
from operator import attrgetter
from typing import NamedTuple

from headcount_client import columns
from headcount_common.cores import core_count
from headcount_common.serving.bearer_tokens import Person
from headcount_common.serving.bodies import Answer
from headcount_common.serving.jobs import Cancellation
from headcount_common.serving.problems import Code, Problem
from headcount_common.serving.settings import Limits
from headcount_service.catalog.listing import Listing, Stamp, Trial
from headcount_service.catalog.open_indexes import OpenIndexes
from headcount_service.errors import QueryError, WorkLimitError
from headcount_service.http.replies import JSON, encode
from headcount_service.http.requests import read_request
from headcount_service.questions import warm_up
from headcount_service.questions.question import Context, NamedIndex
from headcount_service.work import Work


class Job(NamedTuple):
    route: str
    body_type: str
    reply_type: str
    person: Person
    threads: int
    rows: int
    fillers: int


class CountAnswerer:
    def __init__(self, limits: Limits, default_index: str | None) -> None:
        self._limits, self._default = limits, default_index
        self._indexes = OpenIndexes(Listing((), {}, {}, frozenset()), {}, None)

    def warm_up(self) -> None:
        warm_up()
        core_count()

    def take(self, shared: Listing, new_files: Mapping[Stamp, Sequence[int]]) -> None:
        self._indexes = OpenIndexes(shared, new_files, self._indexes)

    def answer(self, job: Job | Trial, body: bytes, cancellation: Cancellation) -> Answer:
        indexes = self._indexes
        if isinstance(job, Trial):
            indexes.try_out(job.stamp)
            return Answer("", b"", {})
        request = read_request(job.route, body, job.body_type, self._limits)
        question, reply_type = request.question, job.reply_type
        if reply_type == columns.MEDIA_TYPE and not question.IN_COLUMNS:
            reply_type = JSON
        is_binary = job.body_type == reply_type == columns.MEDIA_TYPE
        work = Work(job.rows, job.fillers, job.threads)
        versions = [
            indexes.choose(job.person, *choice, self._default) for choice in question.wanted()
        ]
        versions = versions or indexes.current(job.person)
        named = [NamedIndex(one.name, partial(indexes.reading, one)) for one in versions]
        context = Context(named, partial(indexes.refused, job.person), work, is_binary)
        cancellation.on_cancel(work.cancel)
        try:
            answer = question.answer(context)
        except QueryError as error:
            code: Code = "work_limit" if isinstance(error, WorkLimitError) else "bad_query"
            raise Problem(code, error.cause, error.position) from None
        if vars(question).get("errors") == "report":
            answer.report(request.malformed)
        reply = encode(answer, reply_type, self._limits.max_reply_bytes)
        names = ",".join(map(attrgetter("name"), versions))
        fingerprints = ",".join(map(attrgetter("fingerprint"), versions))
        logged = {"index": names, "fingerprint": fingerprints, "items": request.items}
        return Answer(reply_type, reply, logged)
