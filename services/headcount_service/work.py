"""A request's budget. A batch that exceeds it is refused whole, never answered in part."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from headcount_common.kernels import inline_kernel
from headcount_service.errors import WorkLimitError
from headcount_service.native.memory import Array

SEEK_COST = 32
"""A search for one key range takes about as long as reading this many rows."""
_SPENT, _LIMIT = 0, 1


class Work:
    def __init__(
        self, rows: int = 500_000_000, fillers: int = 20_000_000, threads: int = 1
    ) -> None:
        self.rows = rows
        self.fillers = fillers
        self.threads = threads
        # One for each thread, and on cache lines of their own. What is spent is kept apart from the
        # limit, so that a kernel's writes can't undo a cancellation.
        self._meters = np.zeros((threads + 1, 16), np.int64)
        self.meter = self._meters[0]
        self.meter[_LIMIT] = rows

    @contextmanager
    def shared(self, parts: int) -> Iterator[Array]:
        """Meters that each have an equal share of what is left."""
        meters = self._meters[1 : parts + 1]
        meters[:, _SPENT], meters[:, _LIMIT] = 0, (self.rows - self.meter[_SPENT]) // parts
        if self.meter[_LIMIT] < 0:
            self.cancel()
        yield meters
        self.meter[_SPENT] += np.minimum(meters[:, _SPENT], meters[:, _LIMIT]).sum()

    def charge(self, rows: int, position: int) -> None:
        if not spend(self.meter, rows):
            raise self.refusal(position)

    def charge_each(self, rows: Array) -> None:
        """`rows` has what the batch needs up to each query."""
        left = self.meter[_LIMIT] - self.meter[_SPENT]
        self.charge(int(rows.max(initial=0)), int(np.searchsorted(rows, left, "right")))

    def check_room(self, sizes: Array, room: int) -> None:
        """`sizes` has what the reply holds up to each query."""
        if len(sizes) and sizes[-1] > room:
            raise self.refusal(int(np.argmax(sizes > room)))

    def cancel(self) -> None:
        self._meters[:, _LIMIT] = -1

    def refusal(self, position: int) -> WorkLimitError:
        if self.meter[_LIMIT] < 0:
            return WorkLimitError(position, "the request was cancelled")
        if self.meter[_SPENT] > self.rows:
            return WorkLimitError(
                position,
                f"by here the request needs more than the work limit of {self.rows:,} rows. "
                "Send fewer queries at a time, or give the pattern more neighbouring words",
            )
        return WorkLimitError(
            position,
            f"by here the reply holds more than the limit of {self.fillers:,} fillers. "
            "Send fewer queries at a time, or lower k",
        )


@inline_kernel
def spend(meter: Array, rows: int) -> bool:
    """Charge for work before doing it. False if it may not be done."""
    meter[_SPENT] += rows
    within: bool = meter[_SPENT] <= meter[_LIMIT]
    return within
