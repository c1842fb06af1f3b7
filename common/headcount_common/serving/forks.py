"""A fork waits for the work in a private service's threads.

Those threads don't exist in the child, so a lock of numba's, LMDB's or an import's that one of them
held would stay locked there for ever.
"""

# Their own hooks take locks that a job needs. Hooks run last to first, so theirs must be older.
import concurrent.futures.thread  # noqa: F401
import logging  # noqa: F401
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_entrance = threading.Lock()
_ended = threading.Condition()
_jobs = 0


@contextmanager
def holding_off_forks() -> Iterator[None]:
    global _jobs
    with _entrance, _ended:
        _jobs += 1
    try:
        yield
    finally:
        with _ended:
            _jobs -= 1
            _ended.notify_all()


def _wait_for_jobs() -> None:
    _entrance.acquire()
    _ended.acquire()
    _ended.wait_for(lambda: not _jobs)


def _let_jobs_in() -> None:
    _ended.release()
    _entrance.release()


os.register_at_fork(
    before=_wait_for_jobs, after_in_parent=_let_jobs_in, after_in_child=_let_jobs_in
)
