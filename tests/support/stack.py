"""docker-compose.yml without Docker: its own commands and nginx configuration, as local processes.

Only places change. Volumes become folders, ports become free ones, and each container has its own
address on loopback. One hosts file names them: nginx asks dnsmasq, and the rest use nss_wrapper.
"""

import itertools
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from ctypes.util import find_library
from graphlib import TopologicalSorter
from pathlib import Path

from tests.support.servers import SECONDS_TO_START, ServerProcess, is_ready, wait_until

ROOT = Path(__file__).parents[2]
PROGRAMS = ("dnsmasq", "docker-compose", "nginx")
OLDEST_NGINX = (1, 27, 3)
PATH = os.pathsep.join(
    [str(ROOT / "deploy"), str(Path(sys.executable).parent), os.environ["PATH"], "/usr/sbin"]
)


def missing_programs() -> list[str]:
    missing = [program for program in PROGRAMS if not shutil.which(program, path=PATH)]
    if "nginx" not in missing and _nginx_version() < OLDEST_NGINX:
        missing.append("a newer nginx")
    return missing if find_library("nss_wrapper") else [*missing, "nss_wrapper"]


def _nginx_version() -> tuple[int, ...]:
    said = subprocess.check_output(["nginx", "-v"], env={"PATH": PATH}, stderr=subprocess.STDOUT)
    return tuple(map(int, re.findall(rb"\d+", said)[:3]))


def compose_services(**variables: str) -> dict[str, dict]:
    command = ["docker-compose", "--env-file", os.devnull, "config", "--format", "json"]
    config = subprocess.check_output(command, cwd=ROOT, env={"PATH": PATH, **variables})
    return json.loads(config)["services"]


def free_ports(count: int) -> list[int]:
    with ExitStack() as sockets:
        held = [sockets.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in held]


class Stack:
    """`folder/data` stands for the lab's data folder, and `environment` for its headcount.env."""

    def __init__(
        self, folder: Path, environment: dict[str, str] | None = None, **variables: str
    ) -> None:
        self.folder = folder
        self.services = compose_services(**variables)
        # A server on loopback checks the Host header even with no list, as one on 0.0.0.0 does not.
        self._given = {"HEADCOUNT_ALLOWED_HOSTS": "localhost"} | (environment or {})
        self._counts_port, self._parse_port, self._names_port = free_ports(3)
        self.counts_url = f"http://127.0.0.1:{self._counts_port}"
        self.parse_url = f"http://127.0.0.1:{self._parse_port}"
        self.running: dict[tuple[str, int], ServerProcess] = {}
        self.addresses = {("proxy", 0): "127.0.0.1"}
        self._unused_addresses = (f"127.0.2.{number}" for number in itertools.count(1))
        self._stopping = ExitStack()
        for volume in ("data", "state", "secrets", "tmp"):
            (folder / volume).mkdir(exist_ok=True)

    @property
    def token(self) -> str:
        return self.run("index", "headcount-stack", "token").stdout.strip()

    def __enter__(self) -> "Stack":
        needs = {name: service.get("depends_on", {}) for name, service in self.services.items()}
        with ExitStack() as self._stopping:
            self._start_name_server()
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

    def start(self, name: str, copy: int = 0, instead: dict[str, str] | None = None) -> None:
        """Any container but the proxy gets a new address, as it may under Docker."""
        command = self.services[name]["command"]
        if name == "proxy":
            # Its own command would ask this machine's name server, on port 53.
            command = ["nginx", "-e", "stderr", "-c", "/etc/headcount/nginx.conf"]
            (self.folder / "nginx.conf").write_text(self._nginx_configuration())
        else:
            self.addresses[name, copy] = next(self._unused_addresses)
            self._write_hosts()
            self._name_server.process.send_signal(signal.SIGHUP)
        command = [(instead or {}).get(word, word) for word in self._local(name, copy, command)]
        self.running[name, copy] = ServerProcess(*command, env=self._environment(name))
        self._stopping.callback(self.running[name, copy].stop)

    def wait_until_healthy(self, name: str, copy: int = 0) -> None:
        _, *check = self._local(name, copy, self.services[name]["healthcheck"]["test"])
        server, address = self.running[name, copy], re.search(r"[\d.]+:\d+", check[-1])[0]
        wait_until(lambda: server.check_alive() or is_ready(f"http://{address}"), SECONDS_TO_START)
        if shutil.which(check[0], path=PATH):
            subprocess.run(check, env=self._environment(name), check=True)

    def _start_name_server(self) -> None:
        self._write_hosts()
        options = "--no-daemon --no-resolv --no-hosts --local=/#/ --bind-interfaces"
        self._name_server = server = ServerProcess(
            "dnsmasq",
            *options.split(),
            f"--conf-file={os.devnull}",
            f"--addn-hosts={self.folder / 'hosts'}",
            "--listen-address=127.0.0.1",
            f"--port={self._names_port}",
            env={"PATH": PATH, "LC_ALL": "C"},
        )
        self._stopping.callback(server.stop)
        wait_until(lambda: server.check_alive() or "read " in server.log)

    def _write_hosts(self) -> None:
        lines = [f"{address} {name}\n" for (name, _), address in self.addresses.items()]
        (self.folder / "hosts.new").write_text("".join(lines))
        (self.folder / "hosts.new").replace(self.folder / "hosts")

    def _environment(self, name: str) -> dict[str, str]:
        own = self.services[name].get("environment", {})
        environment = self._given | dict(zip(own, self._local(name, 0, own.values()), strict=True))
        if name == "parser":
            environment["LD_PRELOAD"] = find_library("nss_wrapper")
            environment["NSS_WRAPPER_HOSTS"] = str(self.folder / "hosts")
        return environment | {"PATH": PATH}

    def _local(self, name: str, copy: int, words) -> list[str]:
        places = {
            r"\b847[01]\b": self._free_port,
            r"0\.0\.0\.0|127\.0\.0\.1": self.addresses.get((name, copy), "127.0.0.1"),
            r"^/(data|state|secrets)\b": rf"{self.folder}/\1",
            r"^/etc/headcount": str(self.folder),
        }
        return [_replaced(word, places) for word in words]

    def _free_port(self, usual: re.Match) -> str:
        return str({"8470": self._counts_port, "8471": self._parse_port}[usual[0]])

    def _nginx_configuration(self) -> str:
        places = {
            r"\b847[01]\b": self._free_port,
            r"listen ": "listen 127.0.0.1:",
            r"resolver [\d.:]+": f"resolver 127.0.0.1:{self._names_port}",
            r" /tmp/": f" {self.folder}/tmp/",
            r"/dev/stdout": f"{self.folder}/access.log",
        }
        # Started by root, nginx would run its workers as nobody, who can't enter the folder.
        user = "user root;\n" if os.geteuid() == 0 else ""
        return user + _replaced((ROOT / "deploy" / "nginx.conf").read_text(), places)


def _replaced(text: str, replacements: dict) -> str:
    for pattern, replacement in replacements.items():
        text = re.sub(pattern, replacement, text)
    return text
