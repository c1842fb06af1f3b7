"""Two lanes. A small request is answered in a thread at once; any other goes to a worker."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from starlette.requests import Request

from headcount_client import columns
from headcount_service.http.answers import CountAnswerer, Job
from headcount_service.http.catalog import Catalog
from headcount_service.http.replies import JSON
from headcount_serving.bodies import Answer
from headcount_serving.jobs import Cancellation
from headcount_serving.problems import Problem
from headcount_serving.settings import Settings
from headcount_serving.workers import Turns, Workers

# These keep the GIL for about a millisecond. A request that outgrows them starts again in a worker.
SMALL_BODY_BYTES = 48_000
SMALL_ROWS = 1_000_000
SMALL_FILLERS = {JSON: 1_000, columns.MEDIA_TYPE: 25_000}
SMALL_THREADS, SMALL_THREADS_EACH = 32, 4


class Lanes:
    def __init__(self, catalog: Catalog, settings: Settings, processes: int) -> None:
        self._catalog = catalog
        self._answerer = CountAnswerer()
        self._threads = ThreadPoolExecutor(SMALL_THREADS)
        self._turns = Turns(SMALL_THREADS_EACH)
        self._shared = processes > 0
        self.workers = Workers(self._answerer, processes)
        self.limits = settings.limits
        self._small_limits = {
            reply_type: self.limits.model_copy(
                update={
                    "max_rows": min(SMALL_ROWS, settings.max_rows),
                    "max_fillers": min(fillers, settings.max_fillers),
                }
            )
            for reply_type, fillers in SMALL_FILLERS.items()
        }

    async def answer(self, request: Request, route: str, body: list[bytes]) -> Answer:
        opened = self._catalog.look()
        self._answerer.lend(opened)
        job = Job(
            route,
            body_type=_media_type(request, "content-type") if request.method == "POST" else JSON,
            reply_type=_media_type(request, "accept"),
            person=request.scope["person"],
            versions=tuple(opened),
            refused=self._catalog.refused(),
            limits=self.limits,
        )
        if self._shared and sum(map(len, body)) <= SMALL_BODY_BYTES:
            try:
                return await self._answer_small(request, job, b"".join(body))
            except Problem as problem:
                if problem.code not in ("work_limit", "index_moved"):
                    raise
        try:
            return await self.workers.answer(request, job, body)
        except Problem as problem:
            if problem.code != "index_moved":
                raise
        # The version has left the disk, and only this process still has it open.
        return await self.workers.answer_here(request, job, body)

    async def _answer_small(self, request: Request, job: Job, body: bytes) -> Answer:
        job = job._replace(limits=self._small_limits[job.reply_type])
        async with self._turns.of(request):
            return await asyncio.get_running_loop().run_in_executor(
                self._threads, self._answerer.answer, job, body, Cancellation()
            )

    def close(self) -> None:
        self._threads.shutdown(wait=False)


def _media_type(request: Request, header: str) -> str:
    """Anything else is taken for JSON, since curl and others call it a form unless told."""
    return columns.MEDIA_TYPE if columns.MEDIA_TYPE in request.headers.get(header, "") else JSON
