"""The front's side of one worker: its control socket, and the channels that carry its jobs."""

import asyncio
import os
import pickle
import socket
from collections.abc import Sequence
from itertools import count
from typing import Any, cast

from headcount_common.serving.bodies import Answer
from headcount_common.serving.jobs import SIZES, Order, frame
from headcount_common.serving.problems import Problem

_BUFFER_BYTES = 1 << 22
_SECONDS_FOR_ROOM = 0.01


class WorkerLost(Problem):
    def __init__(self) -> None:
        super().__init__("unavailable", "a worker stopped; send the request again")


class Channel(asyncio.Protocol):
    """A lasting connection to one thread of a worker, for one job at a time."""

    def __init__(self, number: int) -> None:
        self.number = number
        self._reply: asyncio.Future[tuple[Any, list[bytes]] | None] | None = None
        self._start, self._head = b"", None
        self._pieces: list[bytes] = []
        self._missing = 0

    async def exchange(self, head: object, body: list[bytes]) -> Answer | Problem:
        if self.transport.is_closing():
            raise WorkerLost
        self._reply = asyncio.get_running_loop().create_future()
        self.transport.writelines([frame(head, sum(map(len, body))), *body])
        try:
            if (reply := await self._reply) is None:
                raise WorkerLost
        finally:
            self._reply = None
        outcome, pieces = reply
        return outcome if isinstance(outcome, Problem) else Answer(outcome[0], pieces, outcome[1])

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)

    def data_received(self, data: bytes) -> None:
        if self._head is None:
            self._start += data
            if len(self._start) < SIZES.size:
                return
            head_size, self._missing = SIZES.unpack_from(self._start)
            if len(self._start) < (end := SIZES.size + head_size):
                return
            self._head = pickle.loads(self._start[SIZES.size : end])
            data, self._start = self._start[end:], b""
        self._pieces.append(data)
        self._missing -= len(data)
        if not self._missing:
            self._finish((self._head, self._pieces))

    def connection_lost(self, error: Exception | None) -> None:
        self._finish(None)

    def _finish(self, reply: tuple[Any, list[bytes]] | None) -> None:
        self._head, self._pieces = None, []
        if self._reply and not self._reply.done():
            self._reply.set_result(reply)


class Worker:
    def __init__(self, control: socket.socket) -> None:
        self._control = control
        self._orders: asyncio.Queue[tuple[bytes, list[int]]] = asyncio.Queue()
        self._numbers = count()
        self._idle: list[Channel] = []
        self._is_lost = False
        self.jobs = 0

    def share(self, shared: object, descriptors: Sequence[int]) -> None:
        """Orders are obeyed in turn, so a job on a new channel is sure to see this."""
        self._order("take", shared, descriptors)
        self._close_channels()

    async def run(self, job: object, body: list[bytes], is_small: bool) -> Answer:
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
            message, descriptors = await self._orders.get()
            try:
                await asyncio.get_running_loop().sock_sendall(self._control, message)
                for descriptor in descriptors:
                    await self._send_descriptor(descriptor)
            finally:
                _close_all(descriptors)

    def close(self) -> None:
        self._is_lost = True
        self._close_channels()
        while not self._orders.empty():
            _close_all(self._orders.get_nowait()[1])

    def _order(self, order: Order, subject: object, descriptors: Sequence[int] = ()) -> None:
        if not self._is_lost:
            message = frame((order, subject), len(descriptors))
            self._orders.put_nowait((message, _copies(descriptors)))

    async def _send_descriptor(self, descriptor: int) -> None:
        while True:
            try:
                socket.send_fds(self._control, [b"!"], [descriptor])
                return
            except BlockingIOError:
                await asyncio.sleep(_SECONDS_FOR_ROOM)

    async def _open_channel(self) -> Channel:
        channel, (ours, theirs) = Channel(next(self._numbers)), socket.socketpair()
        with theirs:
            for end in ours, theirs:
                end.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _BUFFER_BYTES)
            self._order("attend", channel.number, [theirs.fileno()])
        await asyncio.get_running_loop().create_unix_connection(lambda: channel, sock=ours)
        return channel

    def _close_channels(self) -> None:
        """Those in use are closed when their jobs end."""
        idle, self._idle = self._idle, []
        for channel in idle:
            channel.transport.abort()


def _copies(descriptors: Sequence[int]) -> list[int]:
    copies: list[int] = []
    try:
        copies.extend(map(os.dup, descriptors))
    except OSError:
        _close_all(copies)
        raise
    return copies


def _close_all(descriptors: list[int]) -> None:
    for descriptor in descriptors:
        os.close(descriptor)
