"""From a request to a job. A small one goes to the express worker, and any other takes its turn."""

import os
import re

from starlette.requests import Request

from headcount_client import columns
from headcount_common.cores import core_count
from headcount_common.serving.bodies import Answer
from headcount_common.serving.problems import Problem
from headcount_common.serving.settings import Settings
from headcount_common.serving.workers import Workers
from headcount_service.http.answers import CountAnswerer, Job
from headcount_service.http.replies import ARROW, JSON, MEDIA_TYPES

# These keep the GIL for about a millisecond. A request that outgrows them starts again as large.
SMALL_BODY_BYTES = 48_000
SMALL_ROWS = 1_000_000
SMALL_FILLERS = {JSON: 1_000, ARROW: 1_000, columns.MEDIA_TYPE: 25_000}
# More globs or windows than this seldom fit, and the attempt would be wasted.
_FEW_DEAR_QUERIES = 24
_GLOB = re.compile(rb'\*(?:[^ "]|(?<=[^ "]\*))')


class Dispatcher:
    def __init__(self, settings: Settings, processes: int, *, express: bool) -> None:
        self._settings, self._express = settings, express
        self.workers = Workers(CountAnswerer(settings.limits), processes, express=express)

    async def answer(self, request: Request, route: str, body: list[bytes]) -> Answer:
        settings, headers = self._settings, request.headers
        # Any other body is taken for JSON, since curl and others call it a form unless told.
        is_binary = request.method == "POST" and columns.MEDIA_TYPE in headers.get(
            "content-type", ""
        )
        job = Job(
            route,
            body_type=columns.MEDIA_TYPE if is_binary else JSON,
            reply_type=_reply_type(headers.get("accept", "")),
            person=request.scope["person"],
            rows=settings.max_rows,
            fillers=settings.max_fillers,
            threads=self._threads(),
        )
        if self._express and _may_be_small(route, body):
            rows, fillers = SMALL_ROWS, SMALL_FILLERS[job.reply_type]
            small = job._replace(rows=min(rows, job.rows), fillers=min(fillers, job.fillers))
            try:
                return await self.workers.answer_small(request, small, body)
            except Problem as problem:
                if problem.code != "work_limit":
                    raise
        return await self.workers.answer(request, job, body)

    def _threads(self) -> int:
        """At most; a batch never takes more than the cores."""
        most = self._settings.threads or os.cpu_count() or 1
        if self.workers.jobs:
            return max(1, min(most, core_count() - self.workers.jobs))
        return most


def _may_be_small(route: str, body: list[bytes]) -> bool:
    if sum(map(len, body)) > SMALL_BODY_BYTES:
        return False
    text = b"".join(body)
    dear = text.count(b",") if route == "collocates" else len(_GLOB.findall(text))
    return dear <= _FEW_DEAR_QUERIES


def _reply_type(accept: str) -> str:
    return next((media_type for media_type in MEDIA_TYPES if media_type in accept), JSON)
