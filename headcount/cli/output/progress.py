"""Progress on standard error: a bar on a terminal, plain lines elsewhere."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from headcount.cli.output.streams import note
from headcount_common.progress import Progress

SECONDS_BETWEEN_LINES = 5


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
    """A line now and then, and so none for short work."""

    def __init__(self) -> None:
        self._printed_at = time.monotonic()

    def __call__(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() - self._printed_at < SECONDS_BETWEEN_LINES:
            return
        self._printed_at = time.monotonic()
        if total:
            note(f"{stage}: {done:,} of {total:,}")
        else:
            note(f"{stage}: {done:,}" if done else stage)
