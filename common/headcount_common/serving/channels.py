"""The front's side of one worker: its control socket, and the channels that carry its jobs."""

import asyncio
import os
import pickle
import socket
import weakref
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import count
from typing import Any, cast

import numpy as np

from headcount_common.serving.bodies import Answer
from headcount_common.serving.jobs import (
    DESCRIPTORS_A_MESSAGE,
    JOBS_REMEMBERED,
    SIZES,
    OpenFiles,
    Order,
    frame,
)
from headcount_common.serving.problems import Problem

_BUFFER_BYTES, _READ_BYTES = 1 << 22, 1 << 16
_pickled = lru_cache(JOBS_REMEMBERED)(pickle.dumps)


class WorkerLost(Problem):
    def __init__(self) -> None:
        super().__init__("unavailable", "a worker stopped; send the request again")


class Channel(asyncio.BufferedProtocol):
    """A lasting connection to one thread of a worker, for one job at a time."""

    def __init__(self, number: int) -> None:
        self.number = number
        self._reply: asyncio.Future[memoryview | None] | None = None
        self._buffer, self._filled = _new_buffer(_READ_BYTES), 0

    async def exchange(self, head: Hashable, body: list[bytes]) -> Answer | Problem:
        if self.transport.is_closing():
            raise WorkerLost
        self._reply, pickled = asyncio.get_running_loop().create_future(), _pickled(head)
        self.transport.writelines([SIZES.pack(len(pickled), sum(map(len, body))), pickled, *body])
        try:
            if (reply := await self._reply) is None:
                raise WorkerLost
        finally:
            self._reply = None
        end = SIZES.size + SIZES.unpack_from(reply)[0]
        outcome = pickle.loads(reply[SIZES.size : end])
        if isinstance(outcome, Problem):
            return outcome
        media_type, logged = outcome
        return Answer(media_type, reply[end:], logged)

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def get_buffer(self, sizehint: int) -> memoryview:
        """A piece at a time, or one large reply would hold up the event loop."""
        return self._buffer[self._filled : self._filled + _READ_BYTES]

    def buffer_updated(self, nbytes: int) -> None:
        self._filled += nbytes
        if self._filled < SIZES.size:
            return
        size = SIZES.size + sum(SIZES.unpack_from(self._buffer))
        received = self._buffer[: self._filled]
        if size == self._filled:
            self._buffer, self._filled = _new_buffer(_READ_BYTES), 0
            self._finish(received)
        elif size > len(self._buffer):
            self._buffer = _new_buffer(size)
            self._buffer[: self._filled] = received

    def connection_lost(self, error: Exception | None) -> None:
        self._finish(None)

    def _finish(self, reply: memoryview | None) -> None:
        if self._reply and not self._reply.done():
            self._reply.set_result(reply)


def _new_buffer(size: int) -> memoryview:
    """NumPy does not fill it, and asks for huge pages if it is large, which saves most faults."""
    return np.empty(size, np.uint8).data


class _End:
    """The worker's end of a new channel."""

    def __init__(self, end: socket.socket) -> None:
        self.descriptors = [end.detach()]
        weakref.finalize(self, os.close, *self.descriptors)


class Worker:
    def __init__(self, control: socket.socket) -> None:
        self._control = control
        self._orders: asyncio.Queue[tuple[Order, object, Sequence[OpenFiles]]] = asyncio.Queue()
        self._answers = asyncio.Semaphore(0)
        self._files_sent: set[Hashable] = set()
        self._numbers = count()
        self._idle: list[Channel] = []
        self._is_lost = False
        self.jobs = 0

    def share(self, shared: object, files: Mapping[Any, OpenFiles]) -> None:
        """Orders are obeyed in turn, so a job on a new channel is sure to see this."""
        new = {key: opened for key, opened in files.items() if key not in self._files_sent}
        self._files_sent = set(files)
        sizes = {key: len(opened.descriptors) for key, opened in new.items()}
        self._order("take", (shared, sizes), list(new.values()))
        self._close_channels()

    async def run(self, job: Hashable, body: list[bytes], is_small: bool) -> Answer:
        self.jobs += 1
        home, channel = self._idle, None
        try:
            channel = home.pop() if home else await self._open_channel()
            outcome = await channel.exchange((job, is_small), body)
        except BaseException:
            if channel:
                channel.transport.abort()
                self._order("cancel", channel.number)
            raise
        finally:
            self.jobs -= 1
        if home is self._idle:
            home.append(channel)
        else:
            channel.transport.abort()
        if isinstance(outcome, Problem):
            raise Problem(*outcome.args)
        return outcome

    async def send_orders(self) -> None:
        while True:
            await self._send(*await self._orders.get())

    async def listen(self) -> None:
        """Until the worker is lost."""
        while await asyncio.get_running_loop().sock_recv(self._control, 1):
            self._answers.release()

    def close(self) -> None:
        self._is_lost = True
        self._close_channels()
        while not self._orders.empty():
            self._orders.get_nowait()

    def _order(self, order: Order, subject: object, files: Sequence[OpenFiles] = ()) -> None:
        if not self._is_lost:
            self._orders.put_nowait((order, subject, files))

    async def _send(self, order: Order, subject: object, files: Sequence[OpenFiles]) -> None:
        """Descriptors go only into an empty socket, and stay open until the worker has them.

        macOS refuses them with EMSGSIZE where there is too little room, and loses one that is
        closed in transit, for which CPython's multiprocessing.reduction also awaits an answer.
        """
        descriptors = [descriptor for opened in files for descriptor in opened.descriptors]
        message = frame((order, subject), len(descriptors))
        await asyncio.get_running_loop().sock_sendall(self._control, message)
        if descriptors:
            await self._answers.acquire()
        for first in range(0, len(descriptors), DESCRIPTORS_A_MESSAGE):
            some = descriptors[first : first + DESCRIPTORS_A_MESSAGE]
            socket.send_fds(self._control, [b"!"], some)
            await self._answers.acquire()

    async def _open_channel(self) -> Channel:
        channel, (ours, theirs) = Channel(next(self._numbers)), socket.socketpair()
        for end in ours, theirs:
            with suppress(OSError):  # Linux trims a size that it does not allow; macOS refuses it.
                end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
        self._order("attend", channel.number, [_End(theirs)])
        await asyncio.get_running_loop().create_unix_connection(lambda: channel, sock=ours)
        return channel

    def _close_channels(self) -> None:
        """Those in use are closed when their jobs end."""
        idle, self._idle = self._idle, []
        for channel in idle:
            channel.transport.abort()
