"""Small indexes and tables that rows read. Each is made on first use, and kept."""

import subprocess
import sys
from pathlib import Path

from benchmarks.peers.files import kept
from benchmarks.treebanks import data_file


class Samples:
    """One version makes them, and all read them, so that the answers can be compared."""

    def __init__(self, command: Path, env: dict[str, str], data: Path, work: Path) -> None:
        self._command, self._env, self.data, self.work = command, env, data, work
        work.mkdir(exist_ok=True)

    def genres(self) -> Path:
        """A library of two indexes: `news`, which kept its text, and `fiction`."""

        def build(library: Path) -> None:
            library.mkdir()
            self._build(data_file(self.data, "text/wikinews.txt"), library / "news", "--keep-text")
            self._build(data_file(self.data, "text/gutenberg.txt"), library / "fiction")

        return kept(self.work / "genres", build)

    def indexed(self, text: Path) -> Path:
        return kept(self.work / text.stem, lambda index: self._build(text, index))

    def exported(self, text: Path) -> Path:
        table = self.work / f"{text.stem}.parquet"
        return kept(table, lambda out: self._run("export", self.indexed(text), "--out", out))

    def _build(self, text: Path, index: Path, *options: str) -> None:
        self._run("build", text, "--out", index, "--lowercase", *options)

    def _run(self, *arguments: object) -> None:
        done = subprocess.run([self._command, *arguments], env=self._env, capture_output=True)
        if done.returncode:
            sys.exit(done.stderr.decode())
