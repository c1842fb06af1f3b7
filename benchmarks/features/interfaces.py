"""The ways to run a row. Each gives its seconds and, if asked, an answer that can be compared."""

import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from benchmarks.features.answers import read_output
from benchmarks.features.versions import Version
from benchmarks.treebanks import data_file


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
    """A new process that writes to a pipe. Each `{name}` is one of the `Places`."""

    line: str
    empty_cache: bool = False
    stays = False

    def run(self, version: Version, batch: Any, wants_answer: bool) -> tuple[float, object]:
        with tempfile.TemporaryDirectory(dir=version.samples.work) as folder:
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
    """What a command's `{name}` stands for. Only those that it names are made or started."""

    def __init__(self, version: Version, batch: list[str] | Path, folder: Path) -> None:
        samples = version.samples
        self._makers: dict[str, Callable[[], object]] = {
            "command": lambda: version.command,
            "python": lambda: version.python,
            "index": lambda: version.index,
            "url": lambda: version.url,
            "batch": lambda: batch if isinstance(batch, Path) else _written(batch, folder),
            "text": lambda: samples.data / "text",
            "books": lambda: data_file(samples.data, "counts/books-3gram.tsv"),
            "genres": samples.genres,
            "indexed": lambda: samples.indexed(batch),
            "exported": lambda: samples.exported(batch),
        }

    def __getitem__(self, name: str) -> object:
        return self._makers[name]()


def _written(lines: list[str], folder: Path) -> Path:
    path = folder / "batch.txt"
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return path
