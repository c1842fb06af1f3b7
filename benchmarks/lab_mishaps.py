"""What happens to the soak's servers: copies over their files, replacements and kills."""

import subprocess
import time
from collections import Counter
from contextlib import suppress
from itertools import cycle
from pathlib import Path

import psutil

from headcount_service.library.versions import install
from tests.support.stack import Stack

NAME = "main"
SECONDS_BETWEEN = 5
SECONDS_DOWN = 3


class Mishaps:
    """Each replica has its own library, as on two machines.

    `cp` kills the workers that are reading, so it is kept from the first replica, whose two oldest
    workers are spared to show their memory.
    """

    def __init__(self, stack: Stack, versions: list[Path]) -> None:
        self._stack, self._versions = stack, cycle(versions)
        self._libraries = [stack.folder / "state" / "indexes", stack.folder / "second"]
        for _ in versions:
            self._replace()
        stack.running["counts", 1].stop()
        self._start_second_replica()
        by_age = sorted(stack.running["counts", 0].workers(), key=psutil.Process.create_time)
        self.spared = by_age[:2]

    def happen_until(self, end: float) -> Counter[str]:
        happened: Counter[str] = Counter()
        for name, mishap in cycle(
            {
                "installs": self._replace,
                "copies by cp": self._copy,
                "workers killed": self._kill_a_worker,
                "copies by rsync": self._synchronize,
                "replicas killed": self._kill_a_replica,
            }.items()
        ):
            time.sleep(SECONDS_BETWEEN)
            if time.monotonic() > end:
                break
            mishap()
            happened[name] += 1
        return happened

    def _replace(self) -> None:
        self._current = next(self._versions)
        for library in self._libraries:
            install(self._current, library, NAME)

    def _copy(self) -> None:
        subprocess.run(["cp", *self._current.iterdir(), self._libraries[1] / NAME], check=True)

    def _synchronize(self) -> None:
        for library in self._libraries:
            folders = f"{self._current}/", f"{library / NAME}/"
            subprocess.run(["rsync", "-a", "--ignore-times", *folders], check=True)

    def _kill_a_worker(self) -> None:
        workers = self._stack.running["counts", 0].workers()
        _kill_when_busy(next(worker for worker in workers if worker not in self.spared))

    def _kill_a_replica(self) -> None:
        _kill_when_busy(self._stack.running["counts", 1].processes()[0])
        time.sleep(SECONDS_DOWN)
        self._start_second_replica()  # As Docker's restart policy would.

    def _start_second_replica(self) -> None:
        self._stack.start("counts", 1, {str(self._libraries[0]): str(self._libraries[1])})
        self._stack.wait_until_healthy("counts", 1)


def _kill_when_busy(process: psutil.Process) -> None:
    """A kill should land in the middle of a request."""
    deadline = time.monotonic() + 5
    with suppress(psutil.NoSuchProcess):
        while time.monotonic() < deadline:
            before = process.cpu_times().user
            time.sleep(0.005)
            if process.cpu_times().user > before:
                break
        process.kill()
