"""An answer's flat table, and the user's own columns beside it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from headcount.cli.output.cells import Kind, Values, as_list, kind_of
from headcount.cli.output.streams import note
from headcount_client import Answer
from headcount_client.answer import objects

Array = NDArray[Any]
_ROWS_A_BATCH = 1 << 16
_NAMES_OF_A_PATTERN = ("pattern", "query")


@dataclass(frozen=True)
class Table:
    kinds: dict[str, Kind]
    cells: dict[str, Values]
    positions: Array
    """For each row, its query's place in the batch."""
    is_bare: Array
    """Whether a row only stands for a query that has nothing to list."""

    @classmethod
    def of(cls, answer: Answer, patterns: Sequence[str] = ()) -> Self:
        """`patterns` are its queries as they were typed, and take their place in the answer."""
        is_bare = np.zeros(answer.size, np.bool_)
        if "offsets" in answer.values:
            is_bare = np.diff(answer.values["offsets"]) == 0
            is_bare[[failure.position for failure in answer.errors]] = False
        if patterns:
            answer.queries = patterns
        kinds, cells = {column.name: column.type for column in answer.columns}, answer.table()
        return cls(kinds, cells, answer.positions, is_bare[answer.positions])

    @classmethod
    def of_cells(cls, cells: dict[str, Array]) -> Self:
        """With a row for each query."""
        kinds = {
            name: {"O": str, "i": int, "f": float}[own.dtype.kind] for name, own in cells.items()
        }
        size = len(next(iter(cells.values())))
        return cls(kinds, cells, np.arange(size), np.zeros(size, np.bool_))

    @classmethod
    def interleaved(cls, tables: Sequence[Self]) -> Self:
        """Each query's rows of one table, then of the next. A column that one lacks is null."""
        kinds = {name: kind for table in tables for name, kind in table.kinds.items()}
        if "error" in kinds:
            kinds["error"] = kinds.pop("error")  # It stays last.
        cells = {}
        for name, kind in kinds.items():
            parts = [table.cells.get(name, _nulls(len(table), kind)) for table in tables]
            join: Any = np.concatenate if kind is str else np.ma.concatenate
            cells[name] = join(parts)
        positions = np.concatenate([table.positions for table in tables])
        joined = cls(kinds, cells, positions, np.concatenate([table.is_bare for table in tables]))
        return joined.rows(positions.argsort(kind="stable"))

    def __len__(self) -> int:
        return len(self.positions)

    def rows(self, chosen: Array | slice) -> Self:
        cells = {name: values[chosen] for name, values in self.cells.items()}
        return type(self)(self.kinds, cells, self.positions[chosen], self.is_bare[chosen])

    def batches(self) -> Iterator[Self]:
        """As many rows at a time as a file takes. An empty table has one, for its columns."""
        for start in range(0, len(self) or 1, _ROWS_A_BATCH):
            yield self.rows(slice(start, start + _ROWS_A_BATCH))

    def after(self, cells: dict[str, Array]) -> Self:
        """With these columns before its own."""
        kinds = self.of_cells(cells).kinds
        return replace(self, kinds=kinds | self.kinds, cells=cells | self.cells)

    def with_empty(self, name: str) -> Self:
        cells = self.cells | {name: _nulls(len(self), str)}
        return replace(self, kinds=self.kinds | {name: str}, cells=cells)

    def renamed(self, names: dict[str, str]) -> Self:
        kinds = {names.get(name, name): kind for name, kind in self.kinds.items()}
        return replace(self, kinds=kinds, cells=dict(zip(kinds, self.cells.values(), strict=True)))

    def columns(self, names: Collection[str]) -> Self:
        """Those of them that it has, in their order."""
        kinds = {name: self.kinds[name] for name in names if name in self.kinds}
        return replace(self, kinds=kinds, cells={name: self.cells[name] for name in kinds})


def _nulls(size: int, kind: Kind) -> Array:
    if kind is str:
        return np.full(size, None)
    return np.ma.MaskedArray(np.zeros(size, kind), True)  # type: ignore[no-untyped-call]


class UserColumns:
    """Those of the table that the patterns came from, if they did. Each has a value a query."""

    def __init__(
        self, columns: Sequence[tuple[str, Values]] = (), pattern_column: str | None = None
    ) -> None:
        self.names = [name for name, _ in columns]
        self.kinds = [kind_of(values) for _, values in columns]
        self.values = [objects(cells) if isinstance(cells, list) else cells for _, cells in columns]
        self.pattern_column = pattern_column
        self.note_once = cache(note)

    def __bool__(self) -> bool:
        return bool(self.names)

    def beside(self, table: Table) -> Table:
        """First the user's columns, and then the table's."""
        names, ours = self.names_beside(table.kinds)
        kinds = dict(zip(names, self.kinds, strict=True))
        cells = dict(zip(names, self.at(table.positions), strict=True))
        table = table.columns(ours)
        return replace(table, kinds=kinds | table.kinds, cells=cells | table.cells)

    def at(self, positions: Array) -> list[Values]:
        return [values.take(positions) for values in self.values]

    def records(self, ours: Collection[str]) -> list[dict[str, Any]]:
        """One for each query, to be joined with an object that may have the keys `ours`."""
        names, _ = self.names_beside(ours)
        rows = zip(*map(as_list, self.values), strict=True)
        return [dict(zip(names, row, strict=True)) for row in rows]

    def kept(self, ours: Collection[str]) -> list[str]:
        """Our column of patterns gives way to the user's, if that has its name."""
        is_twin = self.pattern_column in _NAMES_OF_A_PATTERN
        return [name for name in ours if not (is_twin and name == self.pattern_column)]

    def names_beside(self, ours: Collection[str]) -> tuple[list[str], list[str]]:
        """The user's names and ours. Of the user's, one that is taken gets `input_` before it."""
        ours = self.kept(ours)
        names, taken, given = [], set(ours), set(self.names)
        for name in self.names:
            free = name
            while free in taken or (free != name and free in given):
                free = f"input_{free}"
            if free != name:
                self.note_once(f"The name {name!r} is taken, so your column is called {free!r}")
            taken.add(free)
            names.append(free)
        return names, ours
