"""A worker process. Its standard input is the control socket, and a thread attends each channel."""

import gc
import logging
import os
import pickle
import socket
import sys
import threading
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from queue import SimpleQueue
from typing import Any, BinaryIO, NoReturn

from headcount_common.errors import HeadcountError
from headcount_common.serving.jobs import (
    DESCRIPTORS_A_MESSAGE,
    JOBS_REMEMBERED,
    READY,
    SIZES,
    Answerer,
    Cancellation,
    frame,
)
from headcount_common.serving.logs import log_as_json
from headcount_common.serving.open_files import raise_open_file_limit
from headcount_common.serving.problems import Problem

# Jobs run side by side, so that a short one does not wait for a long one. Small ones take little
# memory, and may be waiting for the disk.
JOBS_AT_ONCE, SMALL_JOBS_AT_ONCE = 4, 32
# A thread waits this long for the GIL while another runs Python. The default is 5 ms.
SWITCH_SECONDS = 0.001
_BUFFER_BYTES = 1 << 16
_unpickled = lru_cache(JOBS_REMEMBERED)(pickle.loads)

log = logging.getLogger("headcount_common.serving.worker")


class Attendant:
    def __init__(self, answerer: Answerer) -> None:
        self._answerer = answerer
        self._cancellations: dict[int, Cancellation] = {}
        self._room, self._room_for_small = _places(JOBS_AT_ONCE), _places(SMALL_JOBS_AT_ONCE)

    def obey(self, control: socket.socket) -> NoReturn:
        while True:
            (order, subject), descriptors = _read_order(control)
            if order == "take":
                shared, sizes = subject
                self._take(shared, sizes, descriptors)
            elif order == "attend":
                self._cancellations[subject] = Cancellation()
                threading.Thread(target=self._attend, args=(subject, *descriptors)).start()
            elif cancellation := self._cancellations.get(subject):
                cancellation.cancel()

    def _take(self, shared: object, sizes: dict[object, int], descriptors: list[int]) -> None:
        rest = iter(descriptors)
        self._answerer.take(shared, {key: [*islice(rest, size)] for key, size in sizes.items()})

    def _attend(self, number: int, descriptor: int) -> None:
        with (
            suppress(ConnectionError, EOFError),
            open(descriptor, "rb", _BUFFER_BYTES) as jobs,
            open(descriptor, "wb", _BUFFER_BYTES, closefd=False) as replies,
        ):
            while True:
                self._answer_one(jobs, replies, self._cancellations[number])
        del self._cancellations[number]

    def _answer_one(self, jobs: BinaryIO, replies: BinaryIO, cancellation: Cancellation) -> None:
        head_size, body_size = SIZES.unpack(_read(jobs, SIZES.size))
        job, is_small = _unpickled(_read(jobs, head_size))
        room = self._room_for_small if is_small else self._room
        place = room.get()
        try:
            if cancellation.cancelled:
                raise EOFError
            head, reply = self._outcome(job, _read(jobs, body_size), cancellation)
        finally:
            room.put(place)
        replies.writelines([frame(head, len(reply)), reply])
        replies.flush()

    def _outcome(
        self, job: Any, body: bytes, cancellation: Cancellation
    ) -> tuple[Any, bytes | memoryview]:
        try:
            answer = self._answerer.answer(job, body, cancellation)
        except Problem as problem:
            return Problem(*problem.args), b""
        except Exception:
            log.exception("a job failed")
            return Problem("internal", "the server failed; its log says where"), b""
        return (answer.media_type, answer.logged), answer.body


def main() -> None:
    log_as_json()
    raise_open_file_limit()
    sys.setswitchinterval(SWITCH_SECONDS)
    control = socket.socket(fileno=sys.stdin.fileno())
    try:
        answerer: Answerer = _read_order(control)[0]
        answerer.warm_up()
        gc.freeze()  # A batch of many objects would have the collector walk the libraries' too.
        control.sendall(READY)
        Attendant(answerer).obey(control)
    except (ConnectionError, EOFError):
        os._exit(0)
    except HeadcountError as error:
        log.error("a worker can't start: %s", error)
    except Exception:
        log.exception("a worker failed")
    os._exit(1)


def _places(number: int) -> SimpleQueue[int]:
    """A semaphore, at a tenth of the cost of `threading`'s."""
    free = SimpleQueue[int]()
    for place in range(number):
        free.put(place)
    return free


def _read(stream: BinaryIO, size: int) -> bytes:
    if len(found := stream.read(size)) < size:
        raise EOFError
    return found


def _read_order(control: socket.socket) -> tuple[Any, list[int]]:
    head_size, count = SIZES.unpack(_receive(control, SIZES.size))
    head = pickle.loads(_receive(control, head_size))
    descriptors: list[int] = []
    if count:
        control.sendall(READY)
    while missing := min(count - len(descriptors), DESCRIPTORS_A_MESSAGE):
        if len(found := socket.recv_fds(control, 1, missing)[1]) < missing:
            raise EOFError
        descriptors += found
        control.sendall(READY)
    return head, descriptors


def _receive(control: socket.socket, size: int) -> bytearray:
    """With no buffer, since reading ahead would lose descriptors."""
    rest = memoryview(received := bytearray(size))
    while rest:
        if not (count := control.recv_into(rest)):
            raise EOFError
        rest = rest[count:]
    return received


if __name__ == "__main__":
    main()
