"""SQLite with a table clustered by its key. A batch goes in as JSON, and is joined to it."""

import os
import sqlite3
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import numpy as np
import orjson
import pyarrow as pa

from benchmarks.peers.files import kept, warm
from benchmarks.peers.ordering import order_of_texts, restored

BY_TEXT = "(key TEXT PRIMARY KEY, answer) WITHOUT ROWID"
BY_NUMBER = "(key INTEGER PRIMARY KEY, answer)"
# A left join keeps the order of the batch.
JOIN = "FROM json_each(?) AS asked LEFT JOIN answers ON answers.key = asked.value"


class SqliteTable:
    def __init__(self, path: Path, layout: str, rows: Iterable[pa.Table]) -> None:
        path = warm(kept(path, partial(_load, layout, rows)))
        self._connections = [_connect(path) for _ in range(os.cpu_count())]
        self._pool = ThreadPoolExecutor(len(self._connections))

    def counts_of_texts(self, queries: list[str], threads: int) -> np.ndarray:
        order = order_of_texts(list(map(str.encode, queries)))
        parts = np.array_split(np.array(queries, object)[order], threads)
        return restored(self._counts([part.tolist() for part in parts]), order)

    def counts(self, keys: np.ndarray, threads: int) -> np.ndarray:
        order = np.argsort(keys)
        return restored(self._counts(np.array_split(keys[order], threads)), order)

    def blobs(self, keys: np.ndarray, missing: bytes) -> list[bytes]:
        found = self._connections[0].execute(f"SELECT answer {JOIN}", [_as_json(keys)])
        return [answer or missing for (answer,) in found]

    def _counts(self, parts: list) -> np.ndarray:
        """A thread and a connection for each part. This thread takes the first."""
        first, *rest = zip(self._connections, parts, strict=False)
        others = [self._pool.submit(_counts, *job) for job in rest]
        return np.concatenate([_counts(*first), *(other.result() for other in others)])


def _counts(connection: sqlite3.Connection, keys: list[str] | np.ndarray) -> np.ndarray:
    """One row comes back, so the whole join runs without the GIL."""
    found = connection.execute(f"SELECT group_concat(ifnull(answer, 0)) {JOIN}", [_as_json(keys)])
    return np.fromstring(found.fetchone()[0], np.int64, sep=",")


def _as_json(keys: list[str] | np.ndarray) -> str:
    return orjson.dumps(keys, option=orjson.OPT_SERIALIZE_NUMPY).decode()


def _connect(path: Path) -> sqlite3.Connection:
    """SQLite maps 2 GB at most, and caches the rest. Counting the rows visits every page."""
    address = f"{path.resolve().as_uri()}?immutable=1"
    connection = sqlite3.connect(address, uri=True, check_same_thread=False)
    connection.executescript(
        f"PRAGMA mmap_size = {1 << 40}; PRAGMA cache_size = -{1 << 22};SELECT count(*) FROM answers"
    )
    return connection


def _load(layout: str, rows: Iterable[pa.Table], path: Path) -> None:
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.executescript(f"PRAGMA journal_mode = OFF; CREATE TABLE answers {layout}")
        for table in rows:
            columns = table.to_pydict().values()
            connection.executemany("INSERT INTO answers VALUES (?, ?)", zip(*columns, strict=True))
        # Appending leaves the pages of a table with text keys part empty.
        if layout == BY_TEXT:
            connection.executescript("VACUUM")
