"""docker-compose.yml's commands, word for word, in the built images, with buildah for an engine.

Each server has a network namespace on a bridge. As under Podman, the bridge's own address is the
name server's. Nothing on this machine's own network changes.
"""

import itertools
import json
import re
import shlex
import subprocess
import uuid
from contextlib import ExitStack, suppress
from graphlib import TopologicalSorter
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple

import psutil

from tests.install.images import NAME_SERVER, Images, run
from tests.support.servers import SECONDS_TO_START, wait_until
from tests.support.stack import PATH, compose_services

_DOCKER_RUN = re.compile(r"docker compose run --rm (?:-T )?(\w+) ?(.*)")


class Server(NamedTuple):
    service: str
    network: str
    address: str
    log: Path


class Containers:
    """`variables` are those of .env. Entering makes the network, and `up` starts the services."""

    def __init__(self, images: Images, folder: Path, **variables: str) -> None:
        self.images, self.folder = images, folder
        self.services = compose_services(**variables)
        self.servers: list[Server] = []
        self._network = f"headcount-{uuid.uuid4().hex[:8]}"
        self._numbers = itertools.count(1)
        self._leaving, self._down = ExitStack(), ExitStack()
        folder.mkdir()

    def __enter__(self) -> "Containers":
        self._add_network(self._network, self._leaving)
        _ip(self._network, "link add name bridge0 up type bridge")
        _ip(self._network, f"address add {NAME_SERVER}/24 dev bridge0")
        return self

    def __exit__(self, *exception: object) -> None:
        with self._leaving:
            self.down()

    def up(self) -> None:
        needs = {name: service.get("depends_on", {}) for name, service in self.services.items()}
        order = list(TopologicalSorter(needs).static_order())
        for name in order:
            if "restart" in self.services[name]:
                copies = self.services[name].get("deploy", {}).get("replicas", 1)
                self.servers += [self._connect(name) for _ in range(copies)]
        self._start_name_server()
        for name in order:
            if "restart" in self.services[name]:
                self._start_servers(name)
            else:
                self.run(name)

    def down(self) -> None:
        self._down.close()
        self.servers = []

    def run(self, service: str, *command: str, options: tuple[str, ...] = ()) -> str:
        """A one-off step, and all that it printed."""
        words = self._command(service, self._network, command, options)
        return run("sh", "-c", '"$@" 2>&1', "sh", *words, stdin=subprocess.DEVNULL)

    def run_as_documented(self, line: str) -> str:
        """A `docker compose run` from the manual. The shell sees to its redirections."""
        service, command = _DOCKER_RUN.fullmatch(line).groups()
        words = self._command(service, self._network, ["env"] if command else ())
        script = f"exec 2>&1; {shlex.join(words)} {command}"
        return run("sh", "-c", script, cwd=self.folder, stdin=subprocess.DEVNULL)

    def ask(self, port: int, path: str, token: str, body: dict | None = None) -> dict:
        """The reply from nginx."""
        [proxy] = [server for server in self.servers if server.service == "proxy"]
        options = ["--silent", "--show-error", "--noproxy", "*", "--oauth2-bearer", token]
        if body:
            options += ["--json", json.dumps(body)]
        url = f"http://{proxy.address}:{port}{path}"
        return json.loads(run("ip", "netns", "exec", self._network, "curl", *options, url))

    def logs(self, service: str) -> str:
        return "".join(each.log.read_text() for each in self.servers if each.service == service)

    def _command(self, name: str, network: str, command=(), options=()) -> list[str]:
        service = self.services[name]
        target = service["build"].get("target", "headcount")
        options = [
            "--isolation=chroot",
            *(f"--cap-drop={capability}" for capability in service["cap_drop"]),
            *(f"--env={key}={value}" for key, value in service.get("environment", {}).items()),
            *(self._mount(volume, target) for volume in service.get("volumes", [])),
            *(f"--mount=type=tmpfs,dst={each.split(':')[0]}" for each in service.get("tmpfs", [])),
            *options,
        ]
        engine = ["ip", "netns", "exec", network, *self.images.buildah, "run", *options]
        return [*engine, target, "--", *(command or service["command"])]

    def _mount(self, volume: dict, target: str) -> str:
        source = self.folder / volume["source"]
        if volume["type"] == "volume" and not source.exists():
            # A new volume is a copy of the folder that it covers.
            run("cp", "-a", f"{self.images.roots[target]}{volume['target']}", source)
        return f"--volume={source}:{volume['target']}:{'ro' if volume.get('read_only') else 'rw'}"

    def _add_network(self, network: str, removing: ExitStack) -> None:
        run("ip", "netns", "add", network)
        removing.callback(run, "ip", "netns", "delete", network)
        _ip(network, "link set lo up")

    def _connect(self, service: str) -> Server:
        number = next(self._numbers)
        network, address = f"{self._network}-{number}", str(ip_address(NAME_SERVER) + number)
        self._add_network(network, self._down)
        peer = f"peer name eth0 netns {network}"
        _ip(self._network, f"link add name veth{number} up master bridge0 type veth {peer}")
        _ip(network, f"address add {address}/24 dev eth0")
        _ip(network, "link set eth0 up")
        return Server(service, network, address, self.folder / f"{service}-{number}.log")

    def _start_name_server(self) -> None:
        options = "--no-daemon --no-resolv --no-hosts --local=/#/ --conf-file=/dev/null"
        names = [f"--host-record={server.service},{server.address}" for server in self.servers]
        command = ["ip", "netns", "exec", self._network, "dnsmasq", *options.split(), *names]
        self._start(command, self.folder / "names.log")

    def _start_servers(self, name: str) -> None:
        servers = [server for server in self.servers if server.service == name]
        # An engine gives the output to the container's user, so that nginx can open /dev/stdout.
        command = ["sh", "-c", '"$@" 2>&1 | cat', "sh", *self.services[name]["command"]]
        started = [self._start(self._command(name, s.network, command), s.log) for s in servers]
        for server, process in zip(servers, started, strict=True):
            self._wait_until_healthy(server, process)

    def _wait_until_healthy(self, server: Server, process: subprocess.Popen) -> None:
        _, *check = self.services[server.service]["healthcheck"]["test"]
        command = self._command(server.service, server.network, check)

        def is_healthy() -> bool:
            with suppress(subprocess.TimeoutExpired):
                process.wait(1)
            assert process.poll() is None, server.log.read_text()
            return subprocess.run(command, capture_output=True, env={"PATH": PATH}).returncode == 0

        wait_until(is_healthy, SECONDS_TO_START)

    def _start(self, command: list[str], log: Path) -> subprocess.Popen:
        with log.open("ab") as file:
            streams = {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": file}
            process = subprocess.Popen(command, env={"PATH": PATH}, **streams)
        self._down.callback(_stop, process)
        return process


def _ip(network: str, command: str) -> None:
    run("ip", "-netns", network, *command.split())


def _stop(engine: subprocess.Popen) -> None:
    if engine.poll() is None:
        for process in psutil.Process(engine.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                process.kill()
        engine.kill()
    engine.wait()
