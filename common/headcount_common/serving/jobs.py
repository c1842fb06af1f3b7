"""A unit of work, and how it travels between the front process and a worker.

Pickle is safe here: both ends are ours, on socket pairs that have no address.
"""

import pickle
import struct
import threading
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Literal, Protocol

from headcount_common.serving.bodies import Answer

SIZES = struct.Struct("QQ")
"""A message opens with the sizes of its pickled head and of what follows that."""

JOBS_REMEMBERED = 256
"""A job is a few settings, which can't change and mostly recur, so both ends keep its pickle."""

Order = Literal["take", "attend", "cancel"]
"""What the front says on a worker's control socket."""

READY = b"!"
"""All that a worker says there: it has started, or waits for descriptors, or has taken them."""
DESCRIPTORS_A_MESSAGE = 200
"""Linux allows 253."""


class OpenFiles(Protocol):
    """Its descriptors stay open as long as it lives."""

    @property
    def descriptors(self) -> Sequence[int]: ...


class Cancellation:
    """Tells a running job, from another thread, that its client has left."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._callback: Callable[[], None] = lambda: None
        self.cancelled = False

    def on_cancel(self, callback: Callable[[], None]) -> None:
        """This replaces the callback before it."""
        with self._lock:
            self._callback = callback
            if self.cancelled:
                callback()

    def cancel(self) -> None:
        with self._lock:
            self.cancelled = True
            self._callback()


class Answerer(Protocol):
    """Answers jobs in any number of threads. A fresh one is pickled to each worker."""

    def warm_up(self) -> None: ...

    def take(self, shared: Any, new_files: Mapping[Any, Sequence[int]]) -> None:
        """Receive what `Workers.share` was given, less the files that it was last given too.

        The descriptors are the answerer's to close.
        """
        assert not new_files

    def answer(self, job: Any, body: bytes, cancellation: Cancellation) -> Answer:
        """Raises Problem to refuse."""


def frame(head: object, following: int = 0) -> bytes:
    pickled = pickle.dumps(head)
    return SIZES.pack(len(pickled), following) + pickled
