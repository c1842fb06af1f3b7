"""A unit of heavy work, and how it travels between the front process and a worker."""

import pickle
import threading
from collections.abc import Callable
from typing import Any, Protocol

from headcount_serving.bodies import Answer

LENGTH_BYTES = 8


class Cancellation:
    """Tells a running job, from another thread, that its client has left."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._callbacks: list[Callable[[], None]] = []
        self.cancelled = False

    def on_cancel(self, callback: Callable[[], None]) -> None:
        with self._lock:
            self._callbacks.append(callback)
            if self.cancelled:
                callback()

    def cancel(self) -> None:
        with self._lock:
            self.cancelled = True
            for callback in self._callbacks:
                callback()


class Answerer(Protocol):
    """Answers jobs in any number of threads. A fresh one is pickled to each worker."""

    def warm_up(self) -> None: ...

    def answer(self, job: Any, body: bytes, cancellation: Cancellation) -> Answer:
        """Raises Problem to refuse."""


def frame(head: object) -> bytes:
    """Pickle is safe here: both ends are ours, on a socket pair that has no address."""
    pickled = pickle.dumps(head)
    return len(pickled).to_bytes(LENGTH_BYTES) + pickled
