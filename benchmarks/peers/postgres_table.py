"""PostgreSQL on loopback, with a covering index in its buffers. A batch goes in as one array."""

import os
import secrets
import shutil
import struct
import subprocess
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import psycopg
import pyarrow as pa

from benchmarks.peers.files import kept
from benchmarks.peers.ordering import restored
from benchmarks.peers.servers import HOST, free_port, running

# It refuses to run as root.
USER = "postgres" if os.geteuid() == 0 else None
SETTINGS = {
    "listen_addresses": HOST,
    "unix_socket_directories": "",
    "shared_buffers": "4GB",
    "work_mem": "64MB",
    "maintenance_work_mem": "1GB",
    "max_parallel_workers_per_gather": 0,
    "max_parallel_maintenance_workers": 0,
    "enable_seqscan": "off",
    "enable_bitmapscan": "off",
    "plan_cache_mode": "force_generic_plan",
    "jit": "off",
    "autovacuum": "off",
    "fsync": "off",
    "wal_level": "minimal",
    "max_wal_senders": 0,
}
# In the binary format, each value follows its length.
INT8 = 20
ELEMENT = np.dtype([("length", ">i4"), ("key", ">i8")])
COPIED_ROW = np.dtype(">i2, >i4, >i8, >i4, >i4")
COPY_HEADER, COPY_TRAILER = b"PGCOPY\n\xff\r\n\0" + bytes(8), b"\xff\xff"
FIND = """SELECT string_agg(int8send(key), ''), string_agg(int4send(answer), '')
FROM answers WHERE key = ANY(%b)"""


class PostgresTable:
    def __init__(self, path: Path, rows: Iterable[pa.Table], stack: ExitStack) -> None:
        address = stack.enter_context(_serving(kept(path, partial(_load, rows))))
        self._connections = [stack.enter_context(_connect(address)) for _ in range(os.cpu_count())]
        self._pool = stack.enter_context(ThreadPoolExecutor(len(self._connections)))

    def counts(self, keys: np.ndarray, threads: int) -> np.ndarray:
        """A thread and a connection for each part of the sorted keys. This thread takes one."""
        order = np.argsort(keys)
        first, *rest = zip(self._connections, np.array_split(keys[order], threads), strict=False)
        others = [self._pool.submit(_counts, *job) for job in rest]
        found = np.concatenate([_counts(*first), *(other.result() for other in others)])
        return restored(found, order)

    def memory(self) -> int:
        """Of the index alone. The table beside it is never read."""
        return self._connections[0].execute("SELECT pg_relation_size('by_key')").fetchone()[0]


class _KeysDumper(psycopg.adapt.Dumper):
    format, oid = psycopg.pq.Format.BINARY, psycopg.postgres.types["int8"].array_oid

    def dump(self, keys: np.ndarray) -> bytes:
        elements = np.empty(len(keys), ELEMENT)
        elements["length"], elements["key"] = 8, keys
        # One dimension, no nulls, the type, the length, and the first index.
        return struct.pack(">5i", 1, 0, INT8, len(keys), 1) + elements.tobytes()


def _counts(connection: psycopg.Connection, keys: np.ndarray) -> np.ndarray:
    """Only the keys that it has come back. Keys repeat only for unknown words, which count 0."""
    found, answers = connection.execute(FIND, [keys], prepare=True, binary=True).fetchone()
    counts = np.zeros(len(keys), np.int64)
    if found:
        counts[np.searchsorted(keys, np.frombuffer(found, ">i8"))] = np.frombuffer(answers, ">i4")
    return counts


def _connect(address: str) -> psycopg.Connection:
    """Counting the rows brings the index into the buffers, and maps them in this connection."""
    connection = psycopg.connect(address, autocommit=True)
    connection.adapters.register_dumper(np.ndarray, _KeysDumper)
    connection.execute("SELECT count(*) FROM answers")
    return connection


@contextmanager
def _serving(folder: Path) -> Iterator[str]:
    port, password = free_port(), (folder / "password").read_text()
    address = f"host={HOST} port={port} user=postgres password={password} sslmode=disable"
    command = [_program("postgres"), "-D", "data", "-p", port]
    command += [f"--{name}={value}" for name, value in SETTINGS.items()]

    def answers() -> bool:
        return psycopg.pq.PGconn.ping(address.encode()) == psycopg.pq.Ping.OK

    with running(command, answers, cwd=folder, user=USER):
        yield address


def _program(name: str) -> Path:
    """Debian keeps them off the PATH."""
    found = sorted(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))
    if not found:
        raise SystemExit("PostgreSQL's server is missing: apt-get install postgresql")
    return found[-1]


def _load(rows: Iterable[pa.Table], folder: Path) -> None:
    folder.mkdir(mode=0o700)
    (folder / "password").write_text(secrets.token_hex())
    if USER:
        shutil.chown(folder, USER)
    options = ["--username=postgres", "--pwfile=password", "--auth=scram-sha-256", "--no-locale"]
    initdb = [_program("initdb"), "data", "--no-sync", *options]
    subprocess.run(initdb, cwd=folder, user=USER, stdout=subprocess.DEVNULL, check=True)
    with _serving(folder) as address, psycopg.connect(address) as connection:
        connection.execute("CREATE TABLE answers (key int8 NOT NULL, answer int4 NOT NULL)")
        # Frozen rows are visible to all, so the index answers without the table.
        with connection.cursor().copy("COPY answers FROM STDIN (FORMAT binary, FREEZE)") as copy:
            copy.write(COPY_HEADER)
            for table in rows:
                copy.write(_copied(table))
            copy.write(COPY_TRAILER)
        connection.execute(
            "CREATE UNIQUE INDEX by_key ON answers (key) INCLUDE (answer) WITH (fillfactor = 100)"
        )
        connection.execute("ANALYZE answers")


def _copied(table: pa.Table) -> bytes:
    """Each row has two values, of 8 and 4 bytes."""
    columns = np.broadcast_arrays(2, 8, table["key"].to_numpy(), 4, table["answer"].to_numpy())
    return np.rec.fromarrays(columns, COPIED_ROW).tobytes()
