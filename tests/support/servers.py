"""A real `headcount serve` or `serve-parser` on loopback, for benchmarks and tests."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import httpx
import psutil

HEADCOUNT = str(Path(sys.executable).with_name("headcount"))
# Off a terminal, the command tells its stage only every few seconds. This one tells every stage.
TALKATIVE_HEADCOUNT = [
    sys.executable,
    "-c",
    "from headcount.cli import main; from headcount.cli.output import progress\n"
    "progress.SECONDS_BETWEEN_LINES = 0; main.main()",
]
# Long enough for the first start, which compiles the kernels.
SECONDS_TO_START = 300


def wait_until(condition: Callable[[], object], seconds: float = 30):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} seconds for {condition}")
        time.sleep(0.02)
    return result


def is_ready(url: str) -> bool:
    try:
        return httpx.get(f"{url}/readyz", trust_env=False, verify=False).status_code == 200
    except httpx.TransportError:
        return False


class ServerProcess:
    """Started at once; entering waits until it is ready, and leaving stops it."""

    def __init__(self, *command: object, env: dict[str, str] | None = None) -> None:
        self._folder = tempfile.TemporaryDirectory()
        self._log = Path(self._folder.name, "log")
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                list(map(str, command)), stderr=log, env=os.environ | (env or {})
            )

    @classmethod
    def counts(cls, *arguments: object, env: dict[str, str] | None = None) -> "ServerProcess":
        return cls(HEADCOUNT, "serve", "--port", 0, *arguments, env=env)

    @property
    def log(self) -> str:
        return self._log.read_text()

    def events(self) -> list[dict]:
        return [json.loads(line) for line in self.log.split("\n")[:-1] if line.startswith("{")]

    def wait_until_preloaded(self) -> None:
        """Each worker reads the index for itself."""

        def preloaded() -> int:
            return sum(event["message"] == "preloaded" for event in self.events())

        wait_until(lambda: preloaded() >= max(1, len(self.workers())), 600)

    def workers(self) -> list[psutil.Process]:
        return psutil.Process(self.process.pid).children()

    def processes(self) -> list[psutil.Process]:
        return [psutil.Process(self.process.pid), *self.workers()]

    def check_alive(self) -> None:
        if self.process.poll() is not None:
            raise RuntimeError(f"the server stopped:\n{self.log}")

    def stop(self) -> None:
        self.process.terminate()
        self.process.wait(90)
        self._folder.cleanup()

    def _announced_url(self) -> str | None:
        self.check_alive()
        return next((event["url"] for event in self.events() if "url" in event), None)

    def __enter__(self) -> "ServerProcess":
        try:
            self.url = wait_until(self._announced_url, SECONDS_TO_START)
            wait_until(lambda: self.check_alive() or is_ready(self.url), SECONDS_TO_START)
        except BaseException:
            self.process.kill()
            self.stop()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()
