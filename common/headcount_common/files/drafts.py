"""A hidden folder to write in, which goes however the writing ends, short of SIGKILL."""

import signal
import tempfile
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

_STOPS = (signal.SIGTERM, signal.SIGHUP)


@contextmanager
def draft_folder(parent: Path, prefix: str) -> Iterator[Path]:
    with _unwinding_on_a_stop(), tempfile.TemporaryDirectory(prefix=prefix, dir=parent) as folder:
        yield Path(folder)


@contextmanager
def _unwinding_on_a_stop() -> Iterator[None]:
    """By default these signals end Python at once, and no `finally` runs."""
    received: list[str] = []

    def stop(number: int, _: object) -> None:
        received.append(signal.Signals(number).name)
        if len(received) == 1:  # A second must not cut the cleaning short.
            raise KeyboardInterrupt

    with ExitStack() as restoring:
        for number in _STOPS:
            is_main = threading.current_thread() is threading.main_thread()
            if is_main and signal.getsignal(number) is signal.SIG_DFL:
                restoring.callback(signal.signal, number, signal.signal(number, stop))
        try:
            yield
        except KeyboardInterrupt:
            if not received:
                raise
            raise SystemExit(f"headcount: stopped by {received[0]}; the draft is deleted") from None
