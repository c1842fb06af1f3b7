"""From a request to a job. A small one goes to the express worker, and any other takes its turn."""

import os
import re
from functools import lru_cache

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
# A first question about layers or documents waits for them to be read.
_SIGNS_OF_THE_TEXT = (b'=\\"', b'"where":', b'"by":', b'"documents":', b'"layers":')
_GLOB = re.compile(rb'\*(?:[^ "]|(?<=[^ "]\*))')


class Dispatcher:
    def __init__(self, settings: Settings, processes: int, *, express: bool) -> None:
        self._settings, self._express = settings, express
        self._most_threads = settings.threads or os.cpu_count() or 1
        # The first count is slow, and would hold up the event loop. Only workers' jobs need it.
        self._cores = core_count() if processes else 1
        self.workers = Workers(
            CountAnswerer(settings.limits, settings.default_index), processes, express=express
        )

    async def answer(self, request: Request, route: str, body: list[bytes]) -> Answer:
        scope, settings = request.scope, self._settings
        content_type = (
            scope["header"].get(b"content-type", b"") if scope["method"] == "POST" else b""
        )
        body_type, reply_type = _media_types(content_type, scope["header"].get(b"accept", b""))
        asked = route, body_type, reply_type, scope["person"], self._threads()
        if self._express and _may_be_small(route, body):
            rows = min(SMALL_ROWS, settings.max_rows)
            fillers = min(SMALL_FILLERS[reply_type], settings.max_fillers)
            try:
                return await self.workers.answer_small(request, Job(*asked, rows, fillers), body)
            except Problem as problem:
                if problem.code != "work_limit":
                    raise
        job = Job(*asked, settings.max_rows, settings.max_fillers)
        return await self.workers.answer(request, job, body)

    def _threads(self) -> int:
        """At most; a batch never takes more than the cores."""
        if jobs := self.workers.jobs:
            return max(1, min(self._most_threads, self._cores - jobs))
        return self._most_threads


def _may_be_small(route: str, body: list[bytes]) -> bool:
    if sum(map(len, body)) > SMALL_BODY_BYTES:
        return False
    text = b"".join(body)
    if route == "sketch" or any(sign in text for sign in _SIGNS_OF_THE_TEXT):
        return False
    dear = text.count(b",") if route == "collocates" else len(_GLOB.findall(text))
    return dear <= _FEW_DEAR_QUERIES


@lru_cache(16)
def _media_types(content_type: bytes, accept: bytes) -> tuple[str, str]:
    """Of the body and the reply. curl and others call JSON a form unless they are told."""
    body_type = columns.MEDIA_TYPE if columns.MEDIA_TYPE.encode() in content_type else JSON
    return body_type, next((one for one in MEDIA_TYPES if one.encode() in accept), JSON)
