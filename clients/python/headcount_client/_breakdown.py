"""The answer about counts by a field."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount_client._count_answers import AT_LEAST, RATE, READING, Integers
from headcount_client.answer import (
    PATTERN,
    Answer,
    Array,
    Column,
    about_view,
    column_view,
    free_name,
    objects,
)

_FIGURES = {"count": int, "per_million": float, "documents": int, "dp": float}
_COLUMNS = (
    {"count": int, "per_million": float, "word_total": int} | _FIGURES | {"document_total": int}
)


class Part(NamedTuple):
    """The documents that have one value of the field."""

    value: str
    word_total: int
    document_total: int


class Breakdown(Answer):
    """The arrays have a row for each query, and a column for each of `parts`."""

    DECLARED = (
        PATTERN,
        Column("count", int, "counts", in_table=False),
        AT_LEAST._replace(in_table=False),
        RATE._replace(in_table=False),
        Column("value_count", int, "value_counts", "With `by`: one for each value.", wide=True),
        Column("value_per_million", float, "value_per_million", "With `by`.", wide=True),
        Column("value_documents", int, "value_documents", "With `by` and `documents`.", wide=True),
        Column("value_dp", float, "value_dp", "With `by` and `documents`.", wide=True),
        *READING,
    )

    by: str = about_view("by")
    counts: Integers = column_view("value_count")
    per_million: NDArray[np.float64] = column_view("value_per_million")
    documents: Integers = column_view("value_documents")
    dp: NDArray[np.float64] = column_view("value_dp")
    """NaN without a match."""

    @property
    def parts(self) -> list[Part]:
        return [Part(*(part[name] for name in Part._fields)) for part in self.about["values"]]

    @property
    def _value_column(self) -> str:
        return free_name(self.by, [PATTERN.name, *_COLUMNS])

    def _table_columns(self) -> Sequence[Column]:
        kinds = {self._value_column: str} | _COLUMNS
        return PATTERN, *(Column(name, kind, wide=True) for name, kind in kinds.items())

    def _sizes(self) -> Array:
        return np.where(self._failed(), 0, len(self.parts))

    def _derived(self) -> dict[str, Array]:
        by_part = {
            self._value_column: objects([part.value for part in self.parts]),
            "word_total": np.array([part.word_total for part in self.parts], np.int64),
        }
        if "value_documents" in self.values:
            totals = [part.document_total for part in self.parts]
            by_part["document_total"] = np.array(totals, np.int64)
        cells = {name: np.tile(values, (self.size, 1)) for name, values in by_part.items()}
        held = (name for name in _FIGURES if f"value_{name}" in self.values)
        return cells | {name: self.values[f"value_{name}"] for name in held}
