"""From a request's bytes to its reply's. This runs in a worker, never on the event loop."""

from collections.abc import Sequence
from typing import NamedTuple

from headcount_common.serving.bearer_tokens import Person
from headcount_common.serving.bodies import Answer
from headcount_common.serving.jobs import Cancellation
from headcount_common.serving.problems import Problem
from headcount_common.serving.settings import Limits
from headcount_service.errors import QueryError, WorkLimitError
from headcount_service.http.documents import reply_to
from headcount_service.http.holdings import Holdings
from headcount_service.http.offers import Offer, Trial
from headcount_service.http.requests import read_request
from headcount_service.query import Work, warm_up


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
        self._holdings = Holdings(Offer((), {}, frozenset(), frozenset()), [], None)

    def warm_up(self) -> None:
        warm_up()

    def take(self, shared: Offer, descriptors: Sequence[int]) -> None:
        self._holdings = Holdings(shared, descriptors, self._holdings)

    def answer(self, job: Job | Trial, body: bytes, cancellation: Cancellation) -> Answer:
        holdings = self._holdings
        if isinstance(job, Trial):
            holdings.try_out(job.stamp)
            return Answer("", [], {})
        request = read_request(job.route, body, job.body_type, self._limits)
        version = holdings.choose(job.person, request.fields.index, request.fields.fingerprint)
        work = Work(job.rows, job.fillers, job.threads)
        cancellation.on_cancel(work.cancel)
        try:
            with holdings.reading(version) as index:
                reply = reply_to(request, index, version.name, job.reply_type, self._limits, work)
        except QueryError as error:
            over_limit = isinstance(error, WorkLimitError)
            raise Problem(
                "work_limit" if over_limit else "bad_query", error.cause, error.position
            ) from None
        items = request.items
        logged = {"index": version.name, "fingerprint": version.fingerprint, "items": items}
        return Answer(job.reply_type, [reply], logged)
