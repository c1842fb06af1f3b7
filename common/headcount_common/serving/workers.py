"""Runs jobs in worker processes, and replaces a worker that dies.

Threads would not do: parsing a large body holds the GIL, and a mapped file that is cut short kills
the process that reads it.
"""

import asyncio
import logging
import os
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Coroutine, Hashable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager, suppress
from operator import attrgetter
from typing import Any, TypeVar

from prometheus_client import Counter
from starlette.requests import Request

from headcount_common.serving.bodies import Answer
from headcount_common.serving.channels import Worker
from headcount_common.serving.forks import holding_off_forks
from headcount_common.serving.jobs import Answerer, Cancellation, OpenFiles, frame
from headcount_common.serving.problems import Problem

log = logging.getLogger(__name__)

Result = TypeVar("Result")
SECONDS_BEFORE_RESTART = 0.5
SECONDS_TO_AWAIT_A_WORKER = 30
SMALL_JOBS_EACH = 4
NICENESS_OF_BATCHES = 5
# glibc would give threads heaps of their own, each of which grows to the largest need it has met.
_ONE_HEAP = {"MALLOC_ARENA_MAX": "1"}
# A pretrained encoder would take every core for each job of each worker.
_ONE_THREAD = {"OMP_NUM_THREADS": "1"}


class Workers:
    """With no processes, jobs run in threads of this one, which suits a single user.

    With `express`, there is one process more, for small jobs, and the others give way to it.
    """

    def __init__(self, answerer: Answerer, processes: int, *, express: bool = False) -> None:
        self._answerer = answerer
        self._fresh_answerer = frame(answerer) if processes else b""
        self._reserved = int(express)
        self._processes = processes + self._reserved
        self._alive: list[Worker] = []
        self._shared: tuple[object, Mapping[Any, OpenFiles]] | None = None
        self._started = asyncio.Event()
        self._batches_each = processes or 1
        self.lost = 0
        self.restarts = Counter("headcount_worker_restarts", "Workers lost", registry=None)

    @property
    def alive(self) -> int:
        return len(self._alive)

    @property
    def ready(self) -> bool:
        return self.alive > 0 or not self._processes

    @property
    def jobs(self) -> int:
        return sum(map(attrgetter("jobs"), self._alive))

    def running(self) -> AbstractAsyncContextManager[None]:
        return in_background(self._keep_all())

    def share(self, shared: object, files: Mapping[Any, OpenFiles]) -> None:
        """For every answerer's `take`, before any later job. A key always means the same files."""
        before, self._shared = self._shared[1] if self._shared else {}, (shared, files)
        if not self._processes:
            new = (key for key in files if key not in before)
            self._answerer.take(
                shared, {key: [*map(os.dup, files[key].descriptors)] for key in new}
            )
        for worker in self._alive:
            worker.share(shared, files)

    async def answer(self, request: Request, job: Hashable, body: list[bytes]) -> Answer:
        async def in_turn() -> Answer:
            async with request.scope["turns"].of("batches", self._batches_each):
                return await self.run(job, body, is_small=False)

        return await _unless_gone(request, in_turn())

    async def answer_small(self, request: Request, job: Hashable, body: list[bytes]) -> Answer:
        """For a job whose limits end it within milliseconds, too soon to be worth stopping."""
        async with request.scope["turns"].of("small jobs", SMALL_JOBS_EACH):
            return await self.run(job, body, is_small=True)

    async def run(self, job: Hashable, body: list[bytes], *, is_small: bool) -> Answer:
        if not self._processes:
            return await self._in_thread(job, body)
        if not self.ready:
            await self.await_a_worker()
        worker = self._alive[0]
        if not is_small:
            worker = min(self._alive[self._reserved :], key=attrgetter("jobs"), default=worker)
        return await worker.run(job, body, is_small)

    async def _in_thread(self, job: Hashable, body: list[bytes]) -> Answer:
        cancellation = Cancellation()

        def answer() -> Answer:
            with holding_off_forks():
                return self._answerer.answer(job, b"".join(body), cancellation)

        try:
            answering = asyncio.get_running_loop().run_in_executor(None, answer)
        except RuntimeError:  # Pools take no work once the main thread ends, yet others may ask.
            return answer()
        try:
            return await answering
        finally:
            cancellation.cancel()

    async def await_a_worker(self) -> None:
        try:
            async with asyncio.timeout(SECONDS_TO_AWAIT_A_WORKER):
                while not self.ready:
                    self._started.clear()
                    await self._started.wait()
        except TimeoutError:
            if self.lost:
                raise Problem("unavailable", "no worker has started; the log says why") from None
            # Clients wait their turn for as long as this takes, where silence would time them out.
            raise Problem("busy", "the first worker is still compiling its kernels") from None

    async def _keep_all(self) -> None:
        if not self._processes:
            return
        async with asyncio.TaskGroup() as keepers:
            keepers.create_task(self._keep_one(is_first=True))
            # The first worker compiles the kernels; the others then find them in the cache.
            await self._started.wait()
            log.info("ready")
            for _ in range(self._processes - 1):
                keepers.create_task(self._keep_one(is_first=False))

    async def _keep_one(self, *, is_first: bool) -> None:
        while True:
            try:
                await self._run_one(is_first)
            except OSError as error:
                log.error("a worker was lost: %s", error)
            self.lost += 1
            self.restarts.inc()
            await asyncio.sleep(SECONDS_BEFORE_RESTART)

    async def _run_one(self, is_first: bool) -> None:
        loop = asyncio.get_running_loop()
        control, theirs = socket.socketpair()
        command = [sys.executable, "-P", "-m", "headcount_common.serving.worker"]
        environment = _ONE_HEAP | _ONE_THREAD | os.environ
        with (
            control,
            # Ctrl-C reaches a whole process group, and a worker must first finish its requests.
            subprocess.Popen(
                command, stdin=theirs.fileno(), env=environment, process_group=0
            ) as process,
        ):
            try:
                theirs.close()
                if self._reserved and not is_first:
                    os.setpriority(os.PRIO_PROCESS, process.pid, os.nice(0) + NICENESS_OF_BATCHES)
                control.setblocking(False)
                with suppress(ConnectionError):
                    await loop.sock_sendall(control, self._fresh_answerer)
                    if await loop.sock_recv(control, 1):
                        await self._employ(control, is_first)
            finally:
                process.kill()
        log.error("worker %d ended with status %d", process.pid, process.returncode)

    async def _employ(self, control: socket.socket, is_first: bool) -> None:
        """Give a worker jobs until it is lost."""
        worker = Worker(control)
        if self._shared:
            worker.share(*self._shared)
        self._alive.insert(0 if is_first else self.alive, worker)
        self._started.set()
        try:
            await _first_of(worker.listen(), worker.send_orders())
        finally:
            self._alive.remove(worker)
            worker.close()


@asynccontextmanager
async def in_background(work: Coroutine[Any, Any, None]) -> AsyncIterator[None]:
    task = asyncio.create_task(work)
    try:
        yield
    finally:
        task.cancel()
        await asyncio.wait([task])


async def _first_of(*works: Coroutine[Any, Any, Result]) -> Result:
    """The outcome of the first to end. The others are cancelled."""
    tasks = [asyncio.create_task(work) for work in works]
    try:
        await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        return next(task for task in tasks if task.done()).result()
    finally:
        for task in tasks:
            task.cancel()


async def _unless_gone(request: Request, work: Coroutine[Any, Any, Answer]) -> Answer:
    """Stop the work if the client hangs up."""

    async def hang_up() -> Answer:
        while (await request.receive())["type"] != "http.disconnect":
            pass
        raise Problem("gone", "the client left")

    return await _first_of(work, hang_up())
