"""Work shared among processes or threads."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait
from typing import TypeVar

from headcount_common.errors import HeadcountError

Item = TypeVar("Item")
Result = TypeVar("Result")


@contextmanager
def process_pool(number: int) -> Iterator[Executor]:
    """Its processes end when the block is left, or this process dies, whatever they are doing."""
    context = multiprocessing.get_context("spawn")
    watched, held = context.Pipe(duplex=False)
    with watched, ProcessPoolExecutor(number, context, _end_with_parent, (watched,)) as pool, held:
        yield pool


def _end_with_parent(pipe: Connection) -> None:
    def watch() -> None:
        wait([pipe])
        os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()


def in_order(
    pool: Executor, work: Callable[[Item], Result], items: Iterable[Item], *, ahead: int
) -> Iterator[Result]:
    """`map`, reading only so far ahead."""
    pending = deque[Future[Result]]()
    with faults_last(items) as sound:
        for item in sound:
            pending.append(pool.submit(work, item))
            if len(pending) > ahead:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


@contextmanager
def faults_last(items: Iterable[Item]) -> Iterator[Iterator[Item]]:
    """The items up to any fault in the input, which is raised when the block has finished them."""
    faults: list[HeadcountError] = []

    def until_a_fault() -> Iterator[Item]:
        try:
            yield from items
        except HeadcountError as fault:
            faults.append(fault)

    yield until_a_fault()
    if faults:
        raise faults[0]
