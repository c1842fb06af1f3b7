"""The peers for each kind of batch. A table is made, opened and warmed when first needed."""

from collections.abc import Callable
from contextlib import ExitStack
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.peers.corpus import Corpus
from benchmarks.peers.duckdb_table import DuckDbTable
from benchmarks.peers.duckdb_trigrams import DuckDbTrigrams
from benchmarks.peers.lmdb_loop import LmdbLoop
from benchmarks.peers.postgres_table import PostgresTable
from benchmarks.peers.redis_strings import RedisStrings
from benchmarks.peers.sqlite_table import BY_NUMBER, BY_TEXT, SqliteTable
from benchmarks.peers.stored_tops import NO_FILLERS, K, Top, TopColumns, stored_tops
from benchmarks.peers.suffix_array import SuffixArray
from benchmarks.peers.totals import Totals
from benchmarks.race import Entrant
from benchmarks.workloads import as_columns


def comparable_tops(tops: list[Top]) -> np.ndarray:
    """Ties break in any order, so fillers that tie with the last of a full list may differ."""

    def describe(total: int, fillers: list[tuple[str, int]]) -> str:
        counts = [int(count) for _, count in fillers]
        tied = counts[-1] if len(counts) == K else 0
        return f"{total} {counts} {sorted((word, int(n)) for word, n in fillers if n > tied)}"

    return np.array([describe(*top) for top in tops])


class Peers(ExitStack):
    """Forms with the same name are one peer, and the quickest of them stands for it.

    Leaving it stops the servers that it started.
    """

    def __init__(self, text: Path, work: Path) -> None:
        super().__init__()
        self._text, self._work = text, work.absolute()
        self.memory: dict[str, tuple[int, int]] = {}
        """Each server's keys, and the bytes that it holds them in."""

    def bigrams(self, threads: int) -> list[Entrant]:
        loop = self._lmdb_bigrams
        return [
            Entrant("LMDB", "bare loop", 1, loop.counts),
            Entrant("LMDB, batch sorted", "loop", 1, loop.counts_in_key_order),
        ]

    def mixed(self, threads: int) -> list[Entrant]:
        loop, texts, keys = self._lmdb, self._sqlite_texts, self._totals.keys
        return [
            Entrant("LMDB", "bare loop", 1, loop.counts),
            Entrant("LMDB", "loop, batch sorted", 1, loop.counts_in_key_order),
            *(
                Entrant("SQLite", "text keys", n, partial(texts.counts_of_texts, threads=n))
                for n in sorted({1, threads})
            ),
            *(_after(keys, entrant) for entrant in self._by_number(threads)),
        ]

    def exact(self, threads: int) -> list[Entrant]:
        suffixes = Entrant("tokengrams", "suffix array", 1, self._suffixes.counts)
        return [*self.mixed(threads), suffixes]

    def pairs(self, threads: int) -> list[Entrant]:
        return [
            _after(lambda words: self._totals.pair_keys(*words), own)._replace(prepare=as_columns)
            for own in self._by_number(threads)
        ]

    def tops(self, threads: int) -> list[Entrant]:
        def stored(name: str, threads: int, table: SqliteTable | DuckDbTable) -> Entrant:
            return Entrant(
                name,
                f"stored top {K}",
                threads,
                lambda queries: TopColumns.of(table.blobs(self._totals.keys(queries), NO_FILLERS)),
                comparable=lambda columns: comparable_tops(columns.tops(self._totals)),
            )

        plain = self._duckdb_trigrams
        self._duckdb_tops.use_threads(threads)
        return [
            Entrant(
                "DuckDB, plain",
                "table of trigrams, ids given",
                1,
                plain.top,
                plain.as_ids,
                lambda found: comparable_tops(plain.as_tops(found)),
            ),
            stored("DuckDB", threads, self._duckdb_tops),
            stored("SQLite", 1, self._sqlite_tops),
        ]

    def redis(self, threads: int) -> list[Entrant]:
        return [Entrant("Redis", "pipelined `MGET`", 1, self._redis.counts)]

    def two_redises(self, threads: int) -> list[Entrant]:
        if threads < 2:
            return []
        return [Entrant("Redis, two servers", "pipelined `MGET`", 2, self._two_redises.counts)]

    def postgres(self, threads: int) -> list[Entrant]:
        forms = (
            Entrant("PostgreSQL", "integer keys", n, partial(self._postgres.counts, threads=n))
            for n in sorted({1, threads})
        )
        return [_after(self._totals.keys, form) for form in forms]

    def _by_number(self, threads: int) -> list[Entrant]:
        self._duckdb.use_threads(threads)
        sqlite = partial(self._sqlite_numbers.counts, threads=threads)
        return [
            Entrant("SQLite", "integer keys", threads, sqlite),
            Entrant("DuckDB", "integer keys", threads, self._duckdb.counts),
        ]

    @cached_property
    def _corpus(self) -> Corpus:
        self._work.mkdir(parents=True, exist_ok=True)
        return Corpus(self._text, self._work)

    @cached_property
    def _totals(self) -> Totals:
        return Totals(self._corpus)

    @cached_property
    def _lmdb_bigrams(self) -> LmdbLoop:
        return LmdbLoop(self._work / "bigrams.lmdb", self._totals.texts(bigrams_only=True))

    @cached_property
    def _lmdb(self) -> LmdbLoop:
        return LmdbLoop(self._work / "totals.lmdb", self._totals.texts())

    @cached_property
    def _sqlite_texts(self) -> SqliteTable:
        return SqliteTable(self._work / "texts.sqlite", BY_TEXT, self._totals.texts())

    @cached_property
    def _sqlite_numbers(self) -> SqliteTable:
        return SqliteTable(self._work / "totals.sqlite", BY_NUMBER, self._totals.keyed())

    @cached_property
    def _sqlite_tops(self) -> SqliteTable:
        return SqliteTable(self._work / "tops.sqlite", BY_NUMBER, stored_tops(self._totals))

    @cached_property
    def _duckdb(self) -> DuckDbTable:
        return DuckDbTable(self._work / "totals.duckdb", self._totals.keyed())

    @cached_property
    def _duckdb_tops(self) -> DuckDbTable:
        return DuckDbTable(self._work / "tops.duckdb", stored_tops(self._totals))

    @cached_property
    def _duckdb_trigrams(self) -> DuckDbTrigrams:
        return DuckDbTrigrams(self._corpus)

    @cached_property
    def _suffixes(self) -> SuffixArray:
        return SuffixArray(self._corpus)

    @cached_property
    def _redis(self) -> RedisStrings:
        servers = RedisStrings(self._totals, 1, self)
        self.memory["Redis"] = len(self._totals.rows), servers.memory()
        return servers

    @cached_property
    def _two_redises(self) -> RedisStrings:
        return RedisStrings(self._totals, 2, self)

    @cached_property
    def _postgres(self) -> PostgresTable:
        table = PostgresTable(self._work / "postgres", self._totals.keyed(), self)
        self.memory["PostgreSQL, its index alone"] = len(self._totals.rows), table.memory()
        return table


def _after(to_keys: Callable[[Any], np.ndarray], entrant: Entrant) -> Entrant:
    """The same entrant, starting from strings."""
    return entrant._replace(answer=lambda strings: entrant.answer(to_keys(strings)))
