"""Redis on loopback, with a query's text as the key. A batch is a pipeline of `MGET`."""

import secrets
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import hiredis
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import redis

from benchmarks.peers.files import kept
from benchmarks.peers.ordering import restored
from benchmarks.peers.servers import HOST, free_port, running
from benchmarks.peers.totals import Totals

# Redis answers one chunk while the next is packed.
CHUNK = 500


class RedisStrings:
    """A server uses one core. With several, a key's length says which of them holds it."""

    def __init__(self, totals: Totals, servers: int, stack: ExitStack) -> None:
        paths = [
            kept(
                totals.work / f"redis-{at + 1}-of-{servers}.rdb",
                partial(_write, totals, at, servers),
            )
            for at in range(servers)
        ]
        self._clients = [stack.enter_context(_serving(path)) for path in paths]

    def counts(self, queries: list[str]) -> np.ndarray:
        if len(self._clients) == 1:
            return self._ask([queries])
        homes = np.fromiter(map(len, queries), np.int64, len(queries)) % len(self._clients)
        places = [np.flatnonzero(homes == home) for home in range(len(self._clients))]
        texts = np.array(queries, object)
        return restored(self._ask([texts[at].tolist() for at in places]), np.concatenate(places))

    def memory(self) -> int:
        return sum(client.info("memory")["used_memory"] for client in self._clients)

    def _ask(self, parts: list[list[str]]) -> np.ndarray:
        """A part for each server. The answers follow each other in that order."""
        jobs = [
            (client.connection, part) for client, part in zip(self._clients, parts, strict=True)
        ]
        for start in range(0, max(map(len, parts)), CHUNK):
            for connection, part in jobs:
                if chunk := part[start : start + CHUNK]:
                    command = hiredis.pack_command(("MGET", *chunk))
                    connection.send_packed_command([command], check_health=False)
        replies = (connection.read_response() for connection, part in jobs for _ in part[::CHUNK])
        return np.array([int(count) if count else 0 for reply in replies for count in reply])


@contextmanager
def _serving(snapshot: Path) -> Iterator[redis.Redis]:
    port, password = free_port(), secrets.token_hex()

    def answers() -> bool:
        try:
            with redis.Redis(HOST, port, password=password, retry=None) as client:
                return client.ping()
        except redis.ConnectionError:
            return False

    # The password stays off the command line, where every user could read it.
    with tempfile.NamedTemporaryFile("w") as settings:
        settings.write(f"requirepass {password}\n")
        settings.flush()
        command = ["redis-server", settings.name, "--bind", HOST, "--port", port, "--save", ""]
        command += ["--dbfilename", snapshot.name, "--rdbchecksum", "no"]
        with (
            running(command, answers, cwd=snapshot.parent),
            redis.Redis(
                HOST, port, password=password, socket_timeout=None, single_connection_client=True
            ) as client,
        ):
            yield client


def _write(totals: Totals, home: int, servers: int, path: Path) -> None:
    """A snapshot in Redis's format, which is many times quicker than sending it every key."""
    size = len(totals.rows) // servers
    with path.open("wb") as file:
        # The version; database 0; room for so many keys, none of which expires.
        file.write(b"REDIS0009" + b"\xfe\0" + b"\xfb\x80" + size.to_bytes(4, "big") + b"\0")
        for table in totals.texts():
            table = table.filter(pc.utf8_length(table["key"]).to_numpy() % servers == home)
            if not table:
                continue
            keys = table["key"].combine_chunks().cast(pa.binary())
            # A string; the key's length and the key; a 32-bit integer.
            before = _after(b"\0\x80", pc.binary_length(keys).to_numpy(), ">u4")
            after = _after(b"\xc2", table["answer"].to_numpy(), "<i4")
            entries = pc.binary_join_element_wise(before, keys, after, b"")
            file.write(entries.buffers()[2][: entries.total_values_length])
        # The end, and no checksum.
        file.write(b"\xff" + bytes(8))


def _after(mark: bytes, numbers: np.ndarray, kind: str) -> pa.Array:
    """Each number's bytes, after the mark."""
    cells = np.empty(len(numbers), [("mark", f"S{len(mark)}"), ("number", kind)])
    cells["mark"], cells["number"] = mark, numbers
    buffers = [None, pa.py_buffer(cells.tobytes())]
    return pa.Array.from_buffers(pa.binary(cells.itemsize), len(cells), buffers).cast(pa.binary())
