"""DuckDB as one would first use it: a sorted table of trigrams, and a join for each shape."""

from collections import defaultdict
from pathlib import Path

import duckdb
import numpy as np

from benchmarks.peers.corpus import Corpus
from benchmarks.peers.files import kept
from benchmarks.peers.stored_tops import K, Top
from benchmarks.workloads import Pattern

Columns = dict[str, np.ndarray]


class DuckDbTrigrams:
    """On one thread, and handed word ids for free."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        path = kept(corpus.work / "trigrams.duckdb", self._load)
        self._database = duckdb.connect(path, read_only=True, config={"threads": 1})

    def as_ids(self, patterns: list[Pattern]) -> dict[str, Columns]:
        """The queries' numbers and words, by the column of their wildcard."""
        rows = defaultdict(list)
        for query, pattern in enumerate(patterns):
            ids = [self._corpus.ids[word] for word in pattern if word is not None]
            rows[pattern.index(None)].append([query, *ids])
        asked = {}
        for slot, own in rows.items():
            names = ["q", *(f"w{n}" for n in range(3) if n != slot)]
            asked[f"w{slot}"] = dict(zip(names, np.array(own, np.int32).T.copy(), strict=True))
        return asked

    def top(self, asked: dict[str, Columns]) -> tuple[int, list[Columns]]:
        size, found = 0, []
        for fill, columns in asked.items():
            size += len(columns["q"])
            self._database.register("asked", columns)
            found.append(
                self._database.sql(
                    f"SELECT q, sum(n)::BIGINT AS total, max_by({fill}, n, {K}) AS fill, "
                    f"max(n, {K}) AS n FROM grams3 JOIN asked "
                    f"USING ({', '.join(list(columns)[1:])}) GROUP BY q"
                ).fetchnumpy()
            )
        return size, found

    def as_tops(self, answer: tuple[int, list[Columns]]) -> list[Top]:
        size, found = answer
        tops: list[Top] = [(0, [])] * size
        for columns in found:
            for query, total, ids, counts in zip(*columns.values(), strict=True):
                words = [self._corpus.words[word] for word in ids]
                tops[query] = total, list(zip(words, counts, strict=True))
        return tops

    def _load(self, path: Path) -> None:
        words, inside = self._corpus.windows(3)
        with duckdb.connect(path, config={"memory_limit": "8GB"}) as database:
            database.register("windows", {f"w{n}": words[n][inside] for n in range(3)})
            database.execute(
                "CREATE TABLE grams3 AS SELECT w0, w1, w2, count(*) AS n "
                "FROM windows GROUP BY ALL ORDER BY ALL"
            )
