"""DuckDB for affixes and collocates, with tables that are sorted for just these questions.

Words have two numbers: their rank in alphabetical order, and in that of their reversed spelling.
So an affix is a range of one, which a bisection finds.
"""

from bisect import bisect_left
from collections import defaultdict
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa

from benchmarks.peers.corpus import Corpus
from benchmarks.peers.files import kept

K, MIN_COUNT = 20, 5
Top = tuple[int, list[int]]
_SCORE = "14 + log2(2 * n / (node_count + word_count))"


class DuckDbLinguistics:
    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._words = sorted(corpus.words)
        self._reversed = sorted(word[::-1] for word in corpus.words)
        self._rank = {word: rank for rank, word in enumerate(self._words)}
        path = kept(corpus.work / "linguistics.duckdb", self._load)
        self._database = duckdb.connect(path, read_only=True)

    def tops_by_query(self, patterns: list[str]) -> list[Top]:
        """Each is a query of its own, so that a filter skips most of the table."""
        return [self._database.execute(self._select(own)).fetchone() for own in patterns]

    def tops_by_union(self, patterns: list[str]) -> list[Top]:
        selects = (f"SELECT {at}, * FROM ({self._select(own)})" for at, own in enumerate(patterns))
        rows = self._database.execute(" UNION ALL ".join(selects) + " ORDER BY 1").fetchall()
        return [row[1:] for row in rows]

    def tops_by_join(self, patterns: list[str]) -> list[Top]:
        asked, tops = defaultdict(list), [(0, [], [])] * len(patterns)
        for position, pattern in enumerate(patterns):
            table, *figures = self._read(pattern)
            asked[table].append([position, *figures])
        for table, rows in asked.items():
            names = ["q", "wanted", "low", "high"]
            self._database.register("asked", pa.table(list(np.array(rows, np.int32).T), names))
            fixed = "fixed = wanted AND " * ("1" not in table)
            for position, *top in self._database.execute(
                f"SELECT q, sum(n), max(n, {K}), max_by(fill, n, {K}) FROM {table} JOIN asked "
                f"ON {fixed}affixed >= low AND affixed < high GROUP BY q"
            ).fetchall():
                tops[position] = top
        return tops

    def collocates(self, table: str, words: list[str]) -> list[list[float]]:
        nodes = [self._rank[word] for word in words]
        rows = f"SELECT * FROM {table} WHERE node IN ({', '.join(map(str, nodes))})"
        if table == "distances":
            rows = (
                "SELECT node, word, node_count, word_count, sum(n) AS n "
                f"FROM ({rows} AND distance BETWEEN -4 AND 4) GROUP BY ALL"
            )
        found = self._database.execute(
            f"SELECT node, max({_SCORE}, {K}), max_by((word, n), {_SCORE}, {K}) FROM ({rows}) "
            f"WHERE n >= {MIN_COUNT} GROUP BY node"
        ).fetchall()
        scores = {node: own for node, own, _ in found}
        return [scores.get(node, []) for node in nodes]

    def _read(self, pattern: str) -> tuple[str, int, int, int]:
        """Its table, its fixed word, and its affix's range."""
        tokens = pattern.split()
        glob = next(token for token in tokens if len(token) > 1 and "*" in token)
        is_prefix = glob.endswith("*")
        affix, words = (glob[:-1], self._words) if is_prefix else (glob[:0:-1], self._reversed)
        fixed = self._rank.get(tokens[-1] if is_prefix else tokens[0], -1) if tokens[1:] else 0
        table = f"{'prefix' if is_prefix else 'suffix'}{len(tokens)}"
        return table, fixed, bisect_left(words, affix), bisect_left(words, affix + "\U0010ffff")

    def _select(self, pattern: str) -> str:
        table, fixed, low, high = self._read(pattern)
        return (
            f"SELECT sum(n), max(n, {K}), max_by(fill, n, {K}) FROM {table} "
            f"WHERE fixed = {fixed} AND affixed >= {low} AND affixed < {high}"
        )

    def _load(self, path: Path) -> None:
        corpus, backwards = self._corpus, {word: at for at, word in enumerate(self._reversed)}
        ranks = np.array([self._rank[word] for word in corpus.words], np.int32)
        endings = np.array([backwards[word[::-1]] for word in corpus.words], np.int32)
        config = {"memory_limit": "12GB", "force_compression": "uncompressed"}
        with duckdb.connect(path, config=config) as database:
            for table in ("prefix1", "suffix1", "prefix2", "suffix2", "prefix3"):
                order, is_prefix = int(table[-1]), table.startswith("prefix")
                words, inside = corpus.windows(order)
                glob, fixed = (words[0], words[-1]) if is_prefix else (words[-1], words[0])
                columns = {
                    "fixed": ranks[fixed[inside]] * (order > 1),
                    "affixed": (ranks if is_prefix else endings)[glob[inside]],
                    "middle": ranks[words[order // 2][inside]] * (order == 3),
                }
                database.register("rows", pa.table(columns))
                database.execute(
                    f"CREATE TABLE {table} AS SELECT fixed, affixed, "
                    "affixed::BIGINT << 32 | middle AS fill, count(*)::INTEGER AS n "
                    "FROM rows GROUP BY ALL ORDER BY ALL"
                )
            self._load_windows(database, ranks)

    def _load_windows(self, database: duckdb.DuckDBPyConnection, ranks: np.ndarray) -> None:
        marks = ", ".join(str(self._rank[mark]) for mark in ("<S>", "</S>"))
        database.execute("CREATE TEMP TABLE gaps (a INT, b INT, distance TINYINT, n INT)")
        for distance in range(1, 5):
            words, inside = self._corpus.windows(distance + 1)
            ends = {"a": ranks[words[0][inside]], "b": ranks[words[-1][inside]]}
            database.register("rows", pa.table(ends))
            database.execute(
                f"INSERT INTO gaps SELECT a, b, {distance}, count(*) FROM rows GROUP BY a, b"
            )
        database.execute(
            "CREATE TABLE distances AS SELECT node, word, distance, pairs.n, "
            "one.n AS node_count, other.n AS word_count FROM "
            "(SELECT a AS node, b AS word, distance, n FROM gaps "
            "UNION ALL SELECT b, a, -distance, n FROM gaps) pairs "
            "JOIN prefix1 one ON one.affixed = node JOIN prefix1 other ON other.affixed = word "
            f"WHERE word NOT IN ({marks}) ORDER BY node, word"
        )
        database.execute(
            "CREATE TABLE windows AS SELECT node, word, node_count, word_count, "
            "sum(n)::INTEGER AS n FROM distances GROUP BY ALL ORDER BY node, word"
        )
        database.execute(f"CREATE TABLE common_windows AS FROM windows WHERE n >= {MIN_COUNT}")
