"""docker-compose.yml without Docker: its own commands and nginx configuration, as local processes.

Only places change. Volumes become folders, and every address becomes a free port on loopback.
"""

import json
import os
import re
import shutil
import socket
import subprocess
import sys
from contextlib import ExitStack
from graphlib import TopologicalSorter
from pathlib import Path

from benchmarks.servers import SECONDS_TO_START, ServerProcess, is_ready, wait_until

ROOT = Path(__file__).parents[1]
PROGRAMS = ("docker-compose", "nginx")
PATH = os.pathsep.join(
    [str(ROOT / "deploy"), str(Path(sys.executable).parent), os.environ["PATH"], "/usr/sbin"]
)


def missing_programs() -> list[str]:
    return [program for program in PROGRAMS if not shutil.which(program, path=PATH)]


def compose_services(**variables: str) -> dict[str, dict]:
    command = ["docker-compose", "--env-file", os.devnull, "config", "--format", "json"]
    config = subprocess.check_output(command, cwd=ROOT, env={"PATH": PATH, **variables})
    return json.loads(config)["services"]


def free_ports(count: int) -> list[int]:
    with ExitStack() as sockets:
        held = [sockets.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in held]


class Stack:
    """`folder/data` stands for the lab's data folder."""

    def __init__(self, folder: Path, **variables: str) -> None:
        self.folder = folder
        self.services = compose_services(**variables)
        replicas = self.services["counts"]["deploy"]["replicas"]
        self._counts_port, self._parse_port, self._parser_port, *self._replica_ports = free_ports(
            3 + replicas
        )
        self.counts_url = f"http://127.0.0.1:{self._counts_port}"
        self.parse_url = f"http://127.0.0.1:{self._parse_port}"
        self.running: dict[tuple[str, int], ServerProcess] = {}
        self._stopping = ExitStack()
        for volume in ("data", "state", "secrets", "tmp"):
            (folder / volume).mkdir(exist_ok=True)

    @property
    def token(self) -> str:
        return self.run("index", "headcount-stack", "token").stdout.strip()

    def __enter__(self) -> "Stack":
        needs = {name: service.get("depends_on", {}) for name, service in self.services.items()}
        with ExitStack() as self._stopping:
            for name in TopologicalSorter(needs).static_order():
                if "restart" not in self.services[name]:
                    self.run(name)
                    continue
                copies = range(self.services[name].get("deploy", {}).get("replicas", 1))
                for copy in copies:
                    self.start(name, copy)
                for copy in copies:
                    self.wait_until_healthy(name, copy)
            self._stopping = self._stopping.pop_all()
        return self

    def __exit__(self, *exception: object) -> None:
        self._stopping.close()

    def run(self, name: str, *command: str) -> subprocess.CompletedProcess:
        """A one-off step, as `docker compose run` would run it."""
        words = self._local(name, 0, command or self.services[name]["command"])
        env = os.environ | self._environment(name)
        result = subprocess.run(words, env=env, capture_output=True, text=True)
        if result.returncode:
            raise RuntimeError(f"{name} failed:\n{result.stderr}")
        return result

    def start(self, name: str, copy: int = 0) -> None:
        if name == "proxy":
            (self.folder / "nginx.conf").write_text(self._nginx_configuration())
        command = self._local(name, copy, self.services[name]["command"])
        self.running[name, copy] = ServerProcess(*command, env=self._environment(name))
        self._stopping.callback(self.running[name, copy].stop)

    def wait_until_healthy(self, name: str, copy: int = 0) -> None:
        server, url = self.running[name, copy], f"http://127.0.0.1:{self._port(name, copy)}"
        wait_until(lambda: server.check_alive() or is_ready(url), SECONDS_TO_START)
        _, *check = self._local(name, copy, self.services[name]["healthcheck"]["test"])
        if shutil.which(check[0], path=PATH):
            subprocess.run(check, env={"PATH": PATH}, check=True)

    def _port(self, name: str, copy: int) -> int:
        ports = {"parser": self._parser_port, "proxy": self._counts_port}
        return ports.get(name, self._replica_ports[copy])

    def _environment(self, name: str) -> dict[str, str]:
        given = self.services[name].get("environment", {})
        return dict(zip(given, self._local(name, 0, given.values()), strict=True), PATH=PATH)

    def _local(self, name: str, copy: int, words) -> list[str]:
        places = {
            r"^/(data|state|secrets)\b": rf"{self.folder}/\1",
            r"^/etc/headcount": str(self.folder),
            r"0\.0\.0\.0": "127.0.0.1",
            r"^847[01]$": str(self._port(name, copy)),
            r"127\.0\.0\.1:8470\b": f"127.0.0.1:{self._counts_port}",
            r"counts:8470": f"127.0.0.1:{self._replica_ports[0]}",
        }
        return [_replaced(word, places) for word in words]

    def _nginx_configuration(self) -> str:
        replicas = "\n".join(rf"server 127.0.0.1:{port}\1" for port in self._replica_ports)
        places = {
            r" /tmp/": f" {self.folder}/tmp/",
            r"/dev/stdout": f"{self.folder}/access.log",
            r"server counts:8470(.*)": replicas,
            r"parser:8471": f"127.0.0.1:{self._parser_port}",
            r"listen 8470": f"listen 127.0.0.1:{self._counts_port}",
            r"listen 8471": f"listen 127.0.0.1:{self._parse_port}",
        }
        # Started by root, nginx would run its workers as nobody, who can't enter the folder.
        user = "user root;\n" if os.geteuid() == 0 else ""
        return user + _replaced((ROOT / "deploy" / "nginx.conf").read_text(), places)


def _replaced(text: str, replacements: dict[str, str]) -> str:
    for pattern, replacement in replacements.items():
        text = re.sub(pattern, replacement, text)
    return text
