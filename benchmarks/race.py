"""Several ways to answer the same batches, timed in turn, with every answer compared."""

import gc
import statistics
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import psutil

from benchmarks.workloads import as_strings


class Entrant(NamedTuple):
    """Only `answer` is timed."""

    name: str
    form: str
    threads: int
    answer: Callable[[Any], Any]
    prepare: Callable[[Any], Any] = as_strings
    comparable: Callable[[Any], Any] = np.ravel


class Timing(NamedTuple):
    entrant: Entrant
    seconds: float


def race(
    entrants: Sequence[Entrant], draw: Callable[[], object], rounds: int, tolerance: float = 0
) -> list[Timing]:
    """Medians, after a round that is not timed. Every other round runs in the reverse order."""
    seconds: dict[Entrant, list[float]] = {entrant: [] for entrant in entrants}
    for number in range(rounds + 1):
        batch, answers, before = draw(), {}, _bytes_from_disk()
        for entrant in entrants[:: -1 if number % 2 else 1]:
            asked = entrant.prepare(batch)
            # No entrant should pay for the collector's walk over what others made.
            gc.freeze()
            start = time.perf_counter()
            answers[entrant] = entrant.answer(asked)
            seconds[entrant].append(time.perf_counter() - start)
        gc.unfreeze()
        if number and (read := _bytes_from_disk() - before) > 0:
            print(f"Not all was warm: {read:,} bytes came from the disk", file=sys.stderr)
        _compare(
            [(entrant, entrant.comparable(answers[entrant])) for entrant in entrants], tolerance
        )
    return [Timing(entrant, statistics.median(own[1:])) for entrant, own in seconds.items()]


def _bytes_from_disk() -> int:
    """For this process and the servers that it started."""
    read = 0
    for process in psutil.Process(), *psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            read += process.io_counters().read_bytes
    return read


def _compare(answers: list[tuple[Entrant, np.ndarray]], tolerance: float) -> None:
    (first, expected), *others = answers
    for other, found in others:
        which = f"{other.name} ({other.form}) differs from {first.name} ({first.form})"
        if tolerance:
            np.testing.assert_allclose(found, expected, 0, tolerance, err_msg=which)
        else:
            np.testing.assert_array_equal(found, expected, which)
