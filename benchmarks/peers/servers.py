"""Running a server on loopback, for as long as it is needed."""

import signal
import socket
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

from tests.support.servers import wait_until

HOST = "127.0.0.1"
SECONDS_TO_LOAD = 1800


def exit_stack() -> ExitStack:
    """One that stops its servers after a `kill` too."""
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Terminated"))
    return ExitStack()


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


@contextmanager
def running(command: Sequence[object], answers: Callable[[], bool], **how: Any) -> Iterator[None]:
    """Entering waits until it answers. `how` is for `Popen`."""

    def is_ready() -> bool:
        if process.poll() is not None:
            log.seek(0)
            sys.exit(f"{command[0]} stopped:\n{log.read().decode()}")
        return answers()

    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, **how) as process,
    ):
        try:
            wait_until(is_ready, SECONDS_TO_LOAD)
            yield
        finally:
            process.terminate()
