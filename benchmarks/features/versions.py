"""An installed version of Headcount. Its servers and drivers are started on first use."""

import subprocess
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path

from benchmarks.features.samples import Samples
from tests.support.servers import ServerProcess

HERE = Path(__file__).parent


class Version(ExitStack):
    def __init__(self, command: Path, env: dict[str, str], index: Path, samples: Samples) -> None:
        super().__init__()
        self.command, self.env, self.index, self.samples = command, env, index.absolute(), samples
        self.python = command.with_name("python")
        if not self.python.exists():
            raise SystemExit(f"{command} has no `python` beside it: give a .venv/bin/headcount")

    @cached_property
    def url(self) -> str:
        return self._serve("serve", self.index)

    @cached_property
    def genres_url(self) -> str:
        return self._serve("serve", self.samples.genres())

    @cached_property
    def parser_url(self) -> str:
        return self._serve("serve-parser")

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
