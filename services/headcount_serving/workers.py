"""Runs heavy jobs in worker processes, and replaces a worker that dies.

Threads would not do: parsing a large body holds the GIL, and every small request would wait.
"""

import asyncio
import logging
import pickle
import socket
import subprocess
import sys
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any
from weakref import WeakValueDictionary

from prometheus_client import Counter
from starlette.requests import Request

from headcount_serving.bodies import PIECE_BYTES, Answer
from headcount_serving.jobs import LENGTH_BYTES, Answerer, Cancellation, frame
from headcount_serving.problems import Problem

log = logging.getLogger(__name__)

SECONDS_BEFORE_RESTART = 0.5
SECONDS_TO_AWAIT_A_WORKER = 120


class Turns:
    """One person's jobs queue behind each other, and never in front of anyone else's."""

    def __init__(self, at_once: int) -> None:
        self._at_once = at_once
        self._of_person: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    def of(self, request: Request) -> asyncio.Semaphore:
        name = request.scope["person"].name
        return self._of_person.setdefault(name, asyncio.Semaphore(self._at_once))


class Workers:
    """With no processes, jobs run in threads of this one, which suits a single user."""

    def __init__(self, answerer: Answerer, processes: int) -> None:
        self._answerer = answerer
        self._fresh_answerer = frame(answerer) if processes else b""
        self._processes = processes
        self._jobs_of: dict[socket.socket, int] = {}
        self._started = asyncio.Event()
        self._turns = Turns(processes or 1)
        self.restarts = Counter("headcount_worker_restarts", "Workers lost", registry=None)

    @property
    def alive(self) -> int:
        return len(self._jobs_of)

    @property
    def ready(self) -> bool:
        return self.alive > 0 or not self._processes

    @asynccontextmanager
    async def running(self, *, warm_up_here: bool) -> AsyncIterator[None]:
        keeper = asyncio.create_task(self._keep_all(warm_up_here))
        try:
            yield
        finally:
            keeper.cancel()
            await asyncio.wait([keeper])

    async def answer(self, request: Request, job: object, body: list[bytes]) -> Answer:
        async def in_turn() -> Answer:
            async with self._turns.of(request):
                run = self._in_process if self._processes else self._in_thread
                return await run(job, body)

        return await _unless_gone(request, in_turn())

    async def answer_here(self, request: Request, job: object, body: list[bytes]) -> Answer:
        return await _unless_gone(request, self._in_thread(job, body))

    async def _in_thread(self, job: object, body: list[bytes]) -> Answer:
        cancellation = Cancellation()
        try:
            return await asyncio.to_thread(self._answerer.answer, job, b"".join(body), cancellation)
        finally:
            cancellation.cancel()

    async def _in_process(self, job: object, body: list[bytes]) -> Answer:
        try:
            async with asyncio.timeout(SECONDS_TO_AWAIT_A_WORKER):
                while not self._jobs_of:
                    self._started.clear()
                    await self._started.wait()
            control = min(self._jobs_of, key=self._jobs_of.__getitem__)
            self._jobs_of[control] += 1
            try:
                return await _exchange(control, job, body)
            finally:
                if control in self._jobs_of:
                    self._jobs_of[control] -= 1
        except (OSError, EOFError):
            raise Problem("unavailable", "a worker stopped; send the request again") from None

    async def _keep_all(self, warm_up_here: bool) -> None:
        if not self._processes:
            return
        if warm_up_here:
            try:
                await asyncio.to_thread(self._answerer.warm_up)
            except Exception:
                log.exception("the kernels failed to load, so the server will never be ready")
                return
        async with asyncio.TaskGroup() as keepers:
            keepers.create_task(self._keep_one())
            # The first worker compiles the kernels; the others then find them in the cache.
            await self._started.wait()
            log.info("ready")
            for _ in range(self._processes - 1):
                keepers.create_task(self._keep_one())

    async def _keep_one(self) -> None:
        while True:
            try:
                await self._run_one()
            except OSError as error:
                log.error("a worker was lost: %s", error)
            self.restarts.inc()
            await asyncio.sleep(SECONDS_BEFORE_RESTART)

    async def _run_one(self) -> None:
        loop = asyncio.get_running_loop()
        control, theirs = socket.socketpair()
        command = [sys.executable, "-P", "-m", "headcount_serving.worker"]
        with control, subprocess.Popen(command, stdin=theirs.fileno()) as process:
            try:
                theirs.close()
                control.setblocking(False)
                await loop.sock_sendall(control, self._fresh_answerer)
                if await loop.sock_recv(control, 1):
                    self._jobs_of[control] = 0
                    self._started.set()
                    await loop.sock_recv(control, 1)
            finally:
                self._jobs_of.pop(control, None)
                process.kill()
        log.error("worker %d ended with status %d", process.pid, process.returncode)


async def _exchange(control: socket.socket, job: object, body: list[bytes]) -> Answer:
    ours, theirs = socket.socketpair()
    with theirs:
        socket.send_fds(control, [b"!"], [theirs.fileno()])
    reader, writer = await asyncio.open_unix_connection(sock=ours, limit=PIECE_BYTES)
    try:
        for piece in (frame((job, sum(map(len, body)))), *body):
            writer.write(piece)
            await writer.drain()
        length = int.from_bytes(await reader.readexactly(LENGTH_BYTES))
        head: tuple[Answer | Problem, int] = pickle.loads(await reader.readexactly(length))
        outcome, size = head
        if isinstance(outcome, Problem):
            raise Problem(*outcome.args)
        for start in range(0, size, PIECE_BYTES):
            outcome.body.append(await reader.readexactly(min(PIECE_BYTES, size - start)))
        return outcome
    finally:
        writer.transport.abort()


async def _unless_gone(request: Request, work: Coroutine[Any, Any, Answer]) -> Answer:
    """Stop the work if the client hangs up."""

    async def hang_up() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    working, leaving = asyncio.create_task(work), asyncio.create_task(hang_up())
    try:
        await asyncio.wait([working, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise Problem("gone", "the client left")
        return working.result()
    finally:
        working.cancel()
        leaving.cancel()
