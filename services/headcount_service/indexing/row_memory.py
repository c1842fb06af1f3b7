"""The two arrays between which a task sorts its rows, and one for merging them with a base's.

A thread keeps them from one task to the next, since the system takes about as long to provide fresh
pages as sorting takes to use them.
"""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from headcount_service.native.memory import Array
from headcount_service.native.rows import COUNT_COLUMNS, sort_rows


class _Kept(threading.local):
    def __init__(self) -> None:
        self.release()

    def release(self) -> None:
        self.arrays = [np.empty(0, np.uint32) for _ in range(3)]


_kept = _Kept()


def kept_rows(size: int, width: int) -> Array:
    """Room for a task's rows, in the place of the last task's."""
    return _rows_in(0, size, width)


def spare_rows(rows: Array, width: int) -> Array:
    """Room for as many again, apart from these."""
    return _rows_in(int(np.may_share_memory(rows, _kept.arrays[0])), len(rows), width)


def merged_rows(size: int, width: int) -> Array:
    return _rows_in(2, size, width)


def sorted_by(rows: Array, first: int, end: int) -> Array:
    """As `sort_rows`."""
    return sort_rows(rows, spare_rows(rows, rows.shape[1] - COUNT_COLUMNS), first, end)


@contextmanager
def no_rows_kept() -> Iterator[None]:
    """Neither from before the block, nor after it."""
    _kept.release()
    try:
        yield
    finally:
        _kept.release()


def _rows_in(array: int, size: int, width: int) -> Array:
    cells = size * (width + COUNT_COLUMNS)
    if cells > len(_kept.arrays[array]):
        # A page costs nothing until it is used.
        _kept.arrays[array] = np.empty(cells + cells // 4, np.uint32)
    return _kept.arrays[array][:cells].reshape(size, width + COUNT_COLUMNS)
