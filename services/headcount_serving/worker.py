"""A worker process. Its standard input is a socket, on which each job's own socket arrives."""

import logging
import os
import pickle
import signal
import socket
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from io import BufferedReader
from typing import Any

from headcount_client import ClientError
from headcount_serving.bodies import Answer
from headcount_serving.jobs import LENGTH_BYTES, Answerer, Cancellation, frame
from headcount_serving.logs import log_as_json
from headcount_serving.problems import Problem
from headcount_text.errors import HeadcountError

# Jobs run side by side, so that a short one does not wait for a long one.
JOBS_AT_ONCE = 4

log = logging.getLogger("headcount_serving.worker")


def main() -> None:
    # Ctrl-C reaches the whole process group; the front ends us once its requests are answered.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    log_as_json()
    control = socket.socket(fileno=sys.stdin.fileno())
    with control.makefile("rb") as stream:
        answerer: Answerer = _read_frame(stream)
    try:
        answerer.warm_up()
    except (ClientError, HeadcountError) as error:
        log.error("a worker can't start: %s", error)
        os._exit(1)
    pool = ThreadPoolExecutor(JOBS_AT_ONCE)
    with suppress(ConnectionError):
        control.sendall(b"!")
        while descriptors := socket.recv_fds(control, 1, 1)[1]:
            connection = socket.socket(fileno=descriptors[0])
            threading.Thread(target=_attend, args=(connection, answerer, pool)).start()
    os._exit(0)


def _read_frame(stream: BufferedReader) -> Any:
    return pickle.loads(stream.read(int.from_bytes(stream.read(LENGTH_BYTES))))


def _attend(connection: socket.socket, answerer: Answerer, pool: ThreadPoolExecutor) -> None:
    """The front closes the connection when it has the answer, or when its client leaves."""
    cancellation = Cancellation()
    with connection, suppress(ConnectionError, EOFError, pickle.UnpicklingError):
        with connection.makefile("rb") as stream:
            job, size = _read_frame(stream)
            body = stream.read(size)
        if len(body) < size:
            return
        running = pool.submit(_reply, connection, answerer, job, body, cancellation)
        with suppress(ConnectionError):
            connection.recv(1)
        cancellation.cancel()
        if not running.cancel():
            running.result()


def _reply(
    connection: socket.socket, answerer: Answerer, job: Any, body: bytes, cancellation: Cancellation
) -> None:
    outcome: Answer | Problem
    try:
        outcome = answerer.answer(job, body, cancellation)
    except Problem as problem:
        outcome = Problem(*problem.args)
    except Exception:
        log.exception("a job failed")
        outcome = Problem("internal", "the server failed; its log says where")
    pieces = []
    if isinstance(outcome, Answer):
        pieces, outcome = outcome.body, outcome._replace(body=[])
    for piece in (frame((outcome, sum(map(len, pieces)))), *pieces):
        connection.sendall(piece)


if __name__ == "__main__":
    main()
