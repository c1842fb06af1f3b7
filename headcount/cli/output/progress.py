"""Progress on standard error: a bar on a terminal, plain lines elsewhere."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from headcount_common.progress import Progress

SECONDS_BETWEEN_LINES = 10


@contextmanager
def show_progress() -> Iterator[Progress]:
    if not sys.stderr.isatty():
        yield _PlainLines()
        return
    from rich import console, progress

    bars = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeElapsedColumn(),
        console=console.Console(stderr=True),
        redirect_stdout=False,
        transient=True,
    )
    with bars:
        bar = bars.add_task("", visible=False)

        def update(stage: str, done: int, total: int) -> None:
            bars.update(bar, description=stage, completed=done, total=total or None, visible=True)

        yield update


class _PlainLines:
    def __init__(self) -> None:
        self._stage = ""
        self._printed_at = 0.0

    def __call__(self, stage: str, done: int, total: int) -> None:
        now = time.monotonic()
        if stage != self._stage or now - self._printed_at >= SECONDS_BETWEEN_LINES:
            self._stage, self._printed_at = stage, now
            state = f": {done:,} of {total:,}" if total else f": {done:,}" if done else ""
            print(stage + state, file=sys.stderr)
