"""DuckDB with a sorted, uncompressed, indexed table. A batch goes in as Arrow, and is joined."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from benchmarks.peers.files import kept

# A join reads the index for a batch up to this size. For a larger one, a scan is quicker.
MOST_LOOKUPS = 2000


class DuckDbTable:
    def __init__(self, path: Path, rows: Iterable[pa.Table]) -> None:
        self._database = duckdb.connect(kept(path, partial(_load, rows)), read_only=True)
        self._database.execute(f"SET dynamic_or_filter_threshold = {MOST_LOOKUPS}")
        self._warm()

    def use_threads(self, threads: int) -> None:
        self._database.execute(f"SET threads = {threads}")

    def counts(self, keys: np.ndarray) -> np.ndarray:
        found, counts = self._join(keys).fetchnumpy(), np.zeros(len(keys), np.int64)
        counts[found["query"]] = found["answer"]
        return counts

    def blobs(self, keys: np.ndarray, missing: bytes) -> list[bytes]:
        blobs = [missing] * len(keys)
        for query, answer in self._join(keys).fetchall():
            blobs[query] = answer
        return blobs

    def _join(self, keys: np.ndarray) -> duckdb.DuckDBPyConnection:
        self._database.register("asked", pa.table({"query": np.arange(len(keys)), "key": keys}))
        return self._database.execute("SELECT query, answer FROM answers JOIN asked USING (key)")

    def _warm(self) -> None:
        """Bring the table and its index into DuckDB's own memory."""
        spread = self._database.sql("SELECT key FROM answers WHERE rowid % 2000 = 0").fetchnumpy()
        for start in range(0, len(spread["key"]), MOST_LOOKUPS):
            self._join(spread["key"][start : start + MOST_LOOKUPS]).fetchall()


def _load(rows: Iterable[pa.Table], path: Path) -> None:
    with duckdb.connect(path, config={"force_compression": "uncompressed"}) as database:
        for number, table in enumerate(rows):
            database.register("batch", table)
            target = "INSERT INTO answers" if number else "CREATE TABLE answers AS"
            database.execute(f"{target} FROM batch")
        database.execute("CREATE INDEX by_key ON answers (key)")
