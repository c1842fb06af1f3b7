"""An installed version of Headcount. Its servers, drivers and indexes are made on first use."""

import os
import subprocess
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from benchmarks.features.inputs import Inputs
from benchmarks.treebanks import data_file
from tests.support.servers import ServerProcess

HERE = Path(__file__).parent


class Version(ExitStack):
    def __init__(self, name: str, command: Path, index: Path, inputs: Inputs) -> None:
        super().__init__()
        self.command, self.index, self.data = command.absolute(), index.absolute(), inputs.data
        self.work, self.python = inputs.work / name, self.command.with_name("python")
        if not self.python.exists():
            raise SystemExit(f"{command} has no `python` beside it: give a .venv/bin/headcount")
        self.work.mkdir(exist_ok=True)
        # Another version must not import our packages.
        self.env = os.environ | ({"PYTHONPATH": ""} if name == "release" else {})

    @cached_property
    def url(self) -> str:
        return self._serve("serve", self.index)

    @cached_property
    def genres_url(self) -> str:
        return self._serve("serve", self.genres)

    @cached_property
    def parser_url(self) -> str:
        return self._serve("serve-parser")

    @cached_property
    def genres(self) -> Path:
        """A library of two indexes: `news`, which kept its text, and `fiction`."""
        library = self.work / "genres"
        self._build(data_file(self.data, "text/wikinews.txt"), library / "news", "--keep-text")
        self._build(data_file(self.data, "text/gutenberg.txt"), library / "fiction")
        return library

    @property
    def books(self) -> Path:
        return data_file(self.data, "counts/books-3gram.tsv")

    def indexed(self, text: Path) -> Path:
        return self._build(text, self.work / text.stem)

    def exported(self, text: Path) -> Path:
        return self._make(self.work / f"{text.stem}.parquet", "export", self.indexed(text))

    @cached_property
    def python_driver(self) -> subprocess.Popen:
        return self._drive(self.python, "-P", HERE / "driver.py")

    @cached_property
    def js_driver(self) -> subprocess.Popen:
        """The JavaScript client lies beside the Python one in a checkout."""
        where = [self.python, "-P", "-c", "import headcount_client as c; print(c.__path__[0])"]
        clients = Path(subprocess.check_output(where, env=self.env, text=True).strip()).parents[1]
        return self._drive("node", HERE / "driver.mjs", clients / "javascript" / "headcount.js")

    def _drive(self, *command: object) -> subprocess.Popen:
        """It ends when its input does."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        return self.enter_context(subprocess.Popen(command, env=self.env, **pipes))

    def _serve(self, *arguments: object) -> str:
        server = ServerProcess(self.command, *arguments, "--port", 0, env=self.env)
        self.enter_context(server)
        if arguments[0] == "serve":
            server.wait_until_preloaded()
        return server.url

    def _build(self, text: Path, index: Path, *options: str) -> Path:
        return self._make(index, "build", text, "--lowercase", *options)

    def _make(self, out: Path, *arguments: object) -> Path:
        if not (out / "manifest.json").exists() and not out.is_file():
            out.parent.mkdir(exist_ok=True)
            command = [self.command, *arguments, "--out", out]
            subprocess.run(command, env=self.env, stdout=subprocess.DEVNULL, check=True)
        return out
