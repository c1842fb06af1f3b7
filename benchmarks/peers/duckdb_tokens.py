"""DuckDB on a table of tokens, with all that can be done ahead of the question.

Values are numbers, uncompressed. Each row also has the next two tokens' columns and its head's, and
a bit for each relation among its dependents, so no query joins the table to itself. The table is
in the text's order, or sorted by lemma or by tags, or else there is a copy sorted for each kind of
pattern.
"""

from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import duckdb
import numpy as np
import pyarrow as pa

from benchmarks.peers.files import kept, warm
from headcount_service.store.columns import SHARD_SHIFT
from headcount_service.store.layers import Layers
from headcount_service.store.opening import Store

K = 20
TABLES = {
    "in_order": "",
    "by_lemma": "lemma0, upos0, upos1",
    "by_tags": "upos0, upos1, upos2, xpos0, deprel0",
}
_LAYERS = ("word", "lemma", "upos", "xpos", "deprel")
Top = tuple[int, list[int]]


class Kind(NamedTuple):
    notation: str
    """With `{}` for each of the columns' values."""
    columns: tuple[str, ...]
    """`upos1` is the next token's."""

    @property
    def table(self) -> str:
        return "_".join(self.columns)

    @property
    def filler(self) -> str:
        """As one number."""
        length = self.notation.count("[")
        return " | ".join(f"(word{at}::BIGINT << {21 * at})" for at in range(length))


class Pattern(NamedTuple):
    kind: Kind
    values: tuple[str, ...]


class DuckDbTokens:
    """A `table` is one of TABLES, or empty for the copies."""

    def __init__(self, index: Path, kinds: list[Kind], work: Path) -> None:
        self._store, self._kinds = Store(index), kinds
        self._layers, self._numbers = Layers(self._store), {}
        for name in _LAYERS[1:]:
            values = self._layers[name].values.words.strings()
            self._numbers[name] = {value: number for number, value in enumerate(values)}
        path = work / f"tokens-{self._store.manifest.fingerprint[:8]}.duckdb"
        self._database = duckdb.connect(warm(kept(path, self._load)), read_only=True)

    def by_query(self, table: str, patterns: list[Pattern]) -> list[Top]:
        return [self._database.execute(self._select(table, one)).fetchall()[0] for one in patterns]

    def by_union(self, table: str, patterns: list[Pattern]) -> list[Top]:
        selects = (
            f"SELECT {at}, * FROM ({self._select(table, one)})" for at, one in enumerate(patterns)
        )
        rows = self._database.execute(" UNION ALL ".join(selects) + " ORDER BY 1").fetchall()
        return [row[1:] for row in rows]

    def by_join(self, table: str, patterns: list[Pattern]) -> list[Top]:
        asked, tops = defaultdict(list), [(0, [], [])] * len(patterns)
        for position, pattern in enumerate(patterns):
            asked[pattern.kind].append([position, *self._coded(pattern)])
        for kind, rows in asked.items():
            columns = list(np.array(rows, np.int32).T)
            self._database.register("asked", pa.table(columns, ["q", *kind.columns]))
            tests = " AND ".join(_test(name, f"asked.{name}", "t.") for name in kind.columns)
            for position, *top in self._database.execute(
                f"SELECT q, sum(n), max(n, {K}), max_by(fill, n, {K}) FROM "
                f"(SELECT q, {kind.filler} AS fill, count(*) AS n FROM {table or kind.table} t "
                f"JOIN asked ON {tests} GROUP BY ALL) GROUP BY q"
            ).fetchall():
                tops[position] = top
        return tops

    def _select(self, table: str, pattern: Pattern) -> str:
        kind = pattern.kind
        tests = " AND ".join(map(_test, kind.columns, self._coded(pattern)))
        return (
            f"SELECT sum(n), max(n, {K}), max_by(fill, n, {K}) FROM (SELECT {kind.filler} AS fill, "
            f"count(*) AS n FROM {table or kind.table} WHERE {tests} GROUP BY ALL)"
        )

    def _coded(self, pattern: Pattern) -> list[int]:
        layers = (name.rpartition("_")[2].rstrip("012") for name in pattern.kind.columns)
        pairs = zip(layers, pattern.values, strict=True)
        return [
            self._numbers[layer].get(value, len(self._numbers[layer])) for layer, value in pairs
        ]

    def _load(self, path: Path) -> None:
        sizes, layers, columns = self._store.text_sizes, self._layers, {}
        positions = np.concatenate(
            [n << SHARD_SHIFT | np.arange(size) for n, size in enumerate(sizes)]
        )
        rows = np.arange(len(positions))
        heads = rows + layers.heads(positions) - positions
        for name in _LAYERS:
            values = layers.codes(layers[name].column, positions)
            values = values.astype(np.min_scalar_type(values.max() + 1))
            columns |= {f"{name}{ahead}": np.roll(values, -ahead) for ahead in range(3)}
            columns[f"head_{name}"] = pa.array(values[heads], mask=heads == rows)
        columns["child_deprel"] = np.zeros(len(rows), np.int64)
        bits = np.left_shift(1, columns["deprel0"], dtype=np.int64)
        np.bitwise_or.at(columns["child_deprel"], heads[heads != rows], bits[heads != rows])
        with duckdb.connect(path, config={"force_compression": "uncompressed"}) as database:
            database.register("tokens", pa.table(columns))
            for name, order in TABLES.items():
                sorting = f"ORDER BY {order}" if order else ""
                database.execute(f"CREATE TABLE {name} AS FROM tokens {sorting}")
            for kind in self._kinds:
                order = ", ".join(kind.columns)
                database.execute(
                    f"CREATE TABLE {kind.table} AS SELECT {order}, word0, word1, word2 "
                    f"FROM tokens ORDER BY ALL"
                )


def _test(column: str, value: object, table: str = "") -> str:
    if column == "child_deprel":
        return f"({table}{column} >> {value}) & 1 = 1"
    return f"{table}{column} = {value}"
