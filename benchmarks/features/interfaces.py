"""The ways to run a row. Each gives its seconds and, if asked, an answer that can be compared."""

import shlex
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from benchmarks.features.answers import read_output
from benchmarks.features.versions import Version


class Failed(Exception):
    pass


class Code(NamedTuple):
    """An expression, which `driver.py` or `driver.mjs` times in a process that stays."""

    driver: str
    code: str
    server: str | None = "url"
    index: str | None = None
    stays = True

    def run(self, version: Version, batch: Any, wants_answer: bool) -> tuple[float, object]:
        url = self.server and getattr(version, self.server)
        order = {"code": self.code, "url": url, "index": self.index, "batch": batch}
        process = getattr(version, f"{self.driver}_driver")
        process.stdin.write(orjson.dumps(order | {"wants_answer": wants_answer}) + b"\n")
        process.stdin.flush()
        reply = orjson.loads(process.stdout.readline())
        if "error" in reply:
            raise Failed(reply["error"])
        return reply["seconds"], reply["answer"]


class Command(NamedTuple):
    """A new process that writes to a pipe. A `{name}` is looked up in `Places`, then `Version`."""

    line: str
    empty_cache: bool = False
    stays = False

    def run(self, version: Version, batch: Any, wants_answer: bool) -> tuple[float, object]:
        with tempfile.TemporaryDirectory(dir=version.work) as folder:
            places = Places(version, batch, Path(folder))
            command = [part.format_map(places) for part in shlex.split(self.line)]
            caches = {"XDG_CACHE_HOME": folder, "NUMBA_CACHE_DIR": folder}
            env = version.env | caches if self.empty_cache else version.env
            start = time.perf_counter()
            done = subprocess.run(command, env=env, cwd=folder, capture_output=True)
            seconds = time.perf_counter() - start
            if done.returncode:
                raise Failed(done.stderr.decode())
            if not wants_answer:
                return seconds, None
            if "--out" in command:
                return seconds, read_output(Path(folder, command[command.index("--out") + 1]))
            return seconds, done.stdout.decode().split("\n")


class Places:
    def __init__(self, version: Version, batch: list[str] | Path, folder: Path) -> None:
        self._version, self._batch, self._folder = version, batch, folder

    def __getitem__(self, name: str) -> object:
        return getattr(self if hasattr(Places, name) else self._version, name)

    @property
    def batch(self) -> Path:
        if isinstance(self._batch, Path):
            return self._batch
        path = self._folder / "batch.txt"
        path.write_text("".join(f"{line}\n" for line in self._batch), encoding="utf-8")
        return path

    @property
    def indexed(self) -> Path:
        return self._version.indexed(self.batch)

    @property
    def exported(self) -> Path:
        return self._version.exported(self.batch)
