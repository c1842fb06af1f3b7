"""The one form of every answer: declared columns of arrays, and the flat table that they make.

The server fills an `Answer` and writes its replies from it. The client reads them back into one.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from headcount_client.columns import dump_json

Query = str | Sequence[str | Sequence[str] | None]
"""`"rais* *{0,2} from|for"`, or a list of slots: a literal word, None for any, or alternatives."""
Array = NDArray[Any]
Record = TypeVar("Record")

ROWS = "offsets"
FAILED = -1
"""Stands for a failed query's figure where there can be no null."""


class Column(NamedTuple):
    """Text is held as objects, or as numbers into the answer's `words`, padded with -1."""

    name: str
    type: Any
    """Of one value. Tables join a `list[str]`, which is a run of tokens, with spaces."""
    json: str = ""
    """Its place in a reply, if it has one: `counts`, `results.total` or `results.top.count`."""
    meaning: str = ""
    rows: str = ""
    """Unless it has a value for each query: the offsets that say which rows each query has.

    A table has a row for each of `ROWS`. Any other rows become a list in their query's cell.
    """
    bound: str = ""
    """The column that is true where this one is only a lower bound."""
    binary: str = ""
    """Its name in binary columns, if that is not `json`."""
    wide: bool = False
    """Each query has a list of values, such as one for each index, and all lists are as long."""
    in_table: bool = True
    only_if_true: bool = False
    """JSON leaves it out where it is false or empty."""

    @property
    def is_figure(self) -> bool:
        return self.type in (int, float, bool)

    @property
    def is_listed(self) -> bool:
        """Whether each result has its rows as a plain list, as in `results.log10`."""
        return bool(self.rows) and self.json.count(".") == 1

    def is_numbered(self, values: Array) -> bool:
        return not self.is_figure and values.dtype != object


class Failure(NamedTuple):
    """A query that got no answer. `position` counts from 0 in the batch."""

    position: int
    code: str
    message: str


PATTERN = Column("pattern", str)
_ERROR = Column("error", str)


class Answer:
    """A subclass declares one question's columns. An answer has those that were asked for."""

    DECLARED: ClassVar[tuple[Column, ...]]

    def __init__(
        self,
        values: dict[str, Array],
        *,
        words: list[str] | None = None,
        about: dict[str, Any] | None = None,
        queries: Sequence[Any] = (),
    ) -> None:
        self.values = values
        """Columns and offsets by name. Query i has rows offsets[i] to offsets[i + 1]."""
        self.words = words or []
        self.about = about or {}
        """What holds for the whole answer, such as its index."""
        self.queries = queries
        self.errors: list[Failure] = []
        self.reports_errors = False
        self.labels: Any = None
        """The index of the Series that was asked."""

    @property
    def size(self) -> int:
        """The number of queries."""
        return next(len(self.values[c.name]) for c in self.held() if not c.rows)

    def report(self, malformed: Mapping[int, str]) -> None:
        """Show failures from now on. `malformed` has those items for which others stood in."""
        failures = {failure.position: failure for failure in self.errors}
        for position, cause in malformed.items():
            failures[position] = Failure(position, "bad_field", cause)
        self.errors, self.reports_errors = sorted(failures.values()), True

    def held(self) -> list[Column]:
        return [column for column in self.DECLARED if column.name in self.values]

    def array(self, name: str) -> Array:
        """A column that has a value for each query. Where errors are reported, it is masked."""
        values = self.values[name]
        return _with_nulls(values, self._failed()) if self.reports_errors else values

    def spelled(self, column: Column) -> list[Any]:
        """A column in Python's own values, with words for their numbers and None for a failure."""
        values = self.values[column.name]
        if column.is_numbered(values):
            return self._words_of(values)
        listed: list[Any] = (values if column.rows else self.array(column.name)).tolist()
        return listed

    @property
    def columns(self) -> list[Column]:
        """Those of `table()`, each with the `type` of its cells."""
        return [column for column, _ in self._cells]

    @cached_property
    def positions(self) -> NDArray[np.intp]:
        """For each row of the table, its query's place in the batch."""
        if (sizes := self._sizes()) is None:
            return np.arange(self.size)
        return np.repeat(np.arange(self.size), sizes.clip(1))

    def table(self) -> dict[str, Array]:
        """The flat table. A query that failed, or that has no rows, has one row with nulls.

        A null is None in text, and is masked among figures, so `tolist()` gives None for both.
        """
        return {column.name: self._in_table(column, values) for column, values in self._cells}

    def to_pandas(self) -> Any:
        """The table as a DataFrame. Its index is that of the Series that was asked, if one was."""
        import pandas as pd

        kinds = {"i": pd.arrays.IntegerArray, "b": pd.arrays.BooleanArray}
        table: dict[str, Any] = self.table()
        for name, cells in table.items():
            if isinstance(cells, np.ma.MaskedArray) and cells.dtype.kind in kinds:
                table[name] = kinds[cells.dtype.kind](cells.data, cells.mask)
        index = None if self.labels is None else self.labels[self.positions]
        return pd.DataFrame(table, index)

    def to_arrow(self) -> Any:
        """The table as pyarrow's."""
        import pyarrow as pa

        types = {int: pa.int64(), float: pa.float64(), bool: pa.bool_(), str: pa.string()}
        table = {}
        for column, values in self._cells:
            if column.type in types:
                table[column.name] = pa.array(self._in_table(column, values), types[column.type])
            else:
                items = pa.array(values, types[column.type.__args__[0]])
                table[column.name] = pa.ListArray.from_arrays(
                    self.values[column.rows], items, mask=pa.array(self._failed())
                )
        return pa.table(table)

    def size_of_asked(self) -> int:
        """The characters that the table spends on repeating the question."""
        by_row = (cells[self.positions].tolist() for cells in self._asked_cells.values())
        return sum(sum(map(len, cells)) for cells in by_row)

    @cached_property
    def _asked_cells(self) -> dict[str, Array]:
        return self._asked()

    def _asked(self) -> dict[str, Array]:
        """The table's columns that repeat the question. A failed query has them too.

        That is the first column, if no reply gives it.
        """
        if (first := self.DECLARED[0]).json:
            return {}
        written = self.queries
        if set(map(type, written)) != {str}:
            # A list of slots is shown as the JSON that `headcount query` takes.
            written = [one if isinstance(one, str) else dump_json(one).decode() for one in written]
        return {first.name: objects(written)}

    def _derived(self) -> dict[str, Array]:
        """The table's columns that follow from the others."""
        return {}

    def _table_columns(self) -> Sequence[Column]:
        """Those that the table may have."""
        return self.DECLARED

    def _sizes(self) -> Array | None:
        """How many rows each query has, unless each has one."""
        return np.diff(self.values[ROWS]) if ROWS in self.values else None

    def _failed(self) -> NDArray[np.bool_]:
        failed = np.zeros(self.size, np.bool_)
        failed[[failure.position for failure in self.errors]] = True
        return failed

    @cached_property
    def _cells(self) -> list[tuple[Column, Array]]:
        """The table's columns, still by query or by row."""
        asked, found = self._asked_cells, self.values | self._derived()
        failed, cells = self._failed(), []
        for column in self._table_columns():
            if column.name in asked:
                cells.append((column, asked[column.name]))
            elif column.in_table and column.name in found:
                values = self._as_cells(column, found[column.name])
                if column.rows not in ("", ROWS):
                    column = column._replace(type=list[column.type])  # type: ignore[name-defined]
                elif column.type == list[str]:
                    column = column._replace(type=str)
                if self.errors and not column.rows:
                    values = _with_nulls(values, failed)
                cells.append((column, values))
        if self.reports_errors:
            messages = np.full(self.size, None)
            messages[[failure.position for failure in self.errors]] = objects(
                [failure.message for failure in self.errors]
            )
            cells.append((_ERROR, messages))
        return cells

    def _as_cells(self, column: Column, values: Array) -> Array:
        if not column.is_numbered(values):
            if column.type == list[str]:
                return objects([" ".join(tokens or ()) for tokens in values.tolist()])
            return values
        words = objects([*self.words, ""])
        if values.ndim == 1:
            return words[values]
        joined = words[values[:, 0]] if values.shape[1] else np.full(len(values), "", object)
        for numbers in values.T[1:]:
            goes_on = numbers >= 0
            joined[goes_on] += " " + words[numbers[goes_on]]
        return joined

    def _in_table(self, column: Column, values: Array) -> Array:
        """A figure that is undefined is null too."""
        cells = self._in_rows(column, values)
        if cells.dtype.kind == "f" and (is_undefined := np.isnan(np.asarray(cells))).any():
            return _with_nulls(cells, is_undefined)
        return cells

    def _in_rows(self, column: Column, values: Array) -> Array:
        if column.rows not in ("", ROWS):
            listed, offsets = values.tolist(), self.values[column.rows].tolist()
            lists = objects([listed[start:end] for start, end in pairwise(offsets)])
            return _with_nulls(lists, self._failed())
        if (sizes := self._sizes()) is None:
            return values
        is_empty = (sizes == 0)[self.positions]
        if column.rows or column.wide:
            filled = values if column.rows else np.asarray(values)[sizes > 0].ravel()
            cells: Array = np.zeros(len(is_empty), values.dtype)
            cells[~is_empty] = filled
        else:
            cells = values[self.positions]
            if not any(other.rows for other in self.DECLARED if other.bound == column.name):
                return cells
        return _with_nulls(cells, is_empty) if is_empty.any() else cells

    @cached_property
    def _words_or_none(self) -> Array:
        return objects([*self.words, None])

    def _words_of(self, numbers: Array) -> list[Any]:
        spelled: list[Any] = self._words_or_none[numbers].tolist()
        if numbers.ndim == 2:
            for row in np.nonzero(numbers < 0)[0].tolist():
                spelled[row].pop()  # The padding stands last.
        return spelled

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}={cells}" for name, cells in self.table().items())
        return f"{type(self).__name__}({shown})"


class Records(Answer, Sequence[Record]):
    """An answer that is also a sequence, of one record for each query."""

    def _record(self, position: int) -> Record:
        raise NotImplementedError

    @cached_property
    def _listed(self) -> dict[str, list[Any]]:
        return {column.name: self.spelled(column) for column in self.held()}

    def _fields(self, position: int, *names: str) -> list[Any]:
        return [self._listed[name][position] for name in names]

    def _rows(self, position: int) -> range:
        return range(*self.values[ROWS][position : position + 2])

    @cached_property
    def _positions(self) -> range:
        return range(self.size)

    def __len__(self) -> int:
        return len(self._positions)

    @overload
    def __getitem__(self, position: int) -> Record: ...
    @overload
    def __getitem__(self, position: slice) -> list[Record]: ...
    def __getitem__(self, position: int | slice) -> Record | list[Record]:
        if isinstance(position, slice):
            return list(map(self._record, self._positions[position]))
        return self._record(self._positions[position])

    def __iter__(self) -> Iterator[Record]:
        return map(self._record, self._positions)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | Records) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self))


def column_view(name: str) -> Any:
    """An attribute that gives `Answer.array(name)`."""
    return property(lambda answer: answer.array(_among(answer.values, name)))


def about_view(name: str) -> Any:
    """An attribute that gives `Answer.about[name]`."""
    return property(lambda answer: answer.about[_among(answer.about, name)])


def _among(held: Mapping[str, object], name: str) -> str:
    if name not in held:
        raise AttributeError(f"this answer has no {name}, since the call did not ask for it")
    return name


def free_name(name: str, taken: Collection[str]) -> str:
    """For the column of a field or a layer, which may be called as one of ours is."""
    while name in taken or name in ("error", "note") or name.endswith(("at_least", "approximate")):
        name += "_"
    return name


def objects(items: Sequence[Any]) -> Array:
    """An array of the items as they are, though they be lists."""
    return np.fromiter(items, object, len(items))


def _with_nulls(values: Array, is_null: NDArray[np.bool_]) -> Array:
    """Neither what lies under the mask nor what `filled()` gives looks like a count."""
    values = np.array(values)
    if values.dtype == object:
        values[is_null] = None
        return values
    values[is_null] = null = {"i": FAILED, "f": np.nan, "b": False}[values.dtype.kind]
    mask = np.zeros(values.shape, np.bool_)
    mask[is_null] = True
    return np.ma.MaskedArray(values, mask, fill_value=null)  # type: ignore[no-untyped-call]
