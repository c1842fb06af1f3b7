"""Running one batch on several cores."""

import os
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from functools import cache
from itertools import count

import numpy as np

from headcount_common.cores import core_count
from headcount_service.native.memory import Array
from headcount_service.store.opening import Store
from headcount_service.store.reader import Reader
from headcount_service.work import Work

Kernel = Callable[[Reader, int, int, Array], int]
"""Answers the queries from one position up to another. Returns where the meter ran out, or -1."""

_PARTS_A_THREAD = 3


class Pieces:
    """The rows that threads find, up to the most that a reply may have."""

    def __init__(self, width: int, room: int) -> None:
        self._by_first: dict[int, Array] = {-1: np.empty((0, width), np.int64)}
        self._room = room

    @property
    def room(self) -> int:
        return max(0, self._room - sum(map(len, list(self._by_first.values()))))

    def add(self, first: int, rows: Array) -> None:
        self._by_first[first] = rows

    def joined(self) -> Array:
        return np.concatenate([self._by_first[first] for first in sorted(self._by_first)])


@cache
def _helpers(process: int) -> ThreadPoolExecutor:
    """A fork has none of its parent's threads."""
    return ThreadPoolExecutor(thread_name_prefix="part")


def run_in_parts(store: Store, run: Kernel, size: int, work: Work, least: int = 2048) -> None:
    """Threads take parts in turn. What their shares of the work left undone is finished alone.

    A part of fewer than `least` queries would take longer to hand over than to answer.
    """
    # The first count of the cores is slow, so a small batch does without it.
    threads = min(work.threads, core_count()) if size > least else 1
    parts = _parts(size, least, threads) if threads > 1 else [(0, size)]
    if (threads := min(threads, len(parts))) > 1:
        turns = count()

        def take_parts(meter: Array) -> None:
            with store.reader() as reader:
                while (turn := next(turns)) < len(parts):
                    first, last = parts[turn]
                    stopped = run(reader, first, last, meter)
                    parts[turn] = last if stopped < 0 else stopped, last
                    if stopped >= 0:
                        return

        with work.shared(threads) as meters:
            helping: list[Future[None]] = []
            with suppress(RuntimeError):  # Pools take no work once the main thread has ended.
                for meter in meters[1:]:
                    helping.append(_helpers(os.getpid()).submit(take_parts, meter))
            try:
                take_parts(meters[0])
            finally:
                helping = [helper for helper in helping if not helper.cancel()]
                wait(helping)
            for helper in helping:
                helper.result()
    for first, last in parts:
        if first < last:
            with store.reader() as reader:
                if (stopped := run(reader, first, last, work.meter)) >= 0:
                    raise work.refusal(stopped)


def _parts(size: int, least: int, threads: int) -> list[tuple[int, int]]:
    """Each is a share of what is left. The last are small, so that the threads end together."""
    parts, first = [], 0
    while first < size:
        last = min(size, first + max(least, (size - first) // (_PARTS_A_THREAD * threads)))
        parts.append((first, last))
        first = last
    return parts
