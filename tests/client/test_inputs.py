"""Whatever holds a column of patterns works, and whatever is no pattern is an error."""

import datetime

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from headcount_client import Client, QueryError
from tests.http.corpus import count

PATTERNS = ["raising *", "from debt", "raising *"]
WORDS = [["raising", "money"], ["from", "debt"]]
MISSING = [float("nan"), np.nan, np.float32("nan"), pd.NA, pd.NaT]
NO_WORDS = [*MISSING, 0, 1.5, True, b"in", {"in": 1}, {"in"}, datetime.date(2020, 1, 1)]


@pytest.fixture(scope="module")
def client(service):
    with Client(service[0], token=service[1]) as client:
        yield client


@pytest.mark.parametrize(
    "column",
    [
        tuple,
        iter,
        np.array,
        lambda items: np.array(items, object),
        lambda items: list(np.array(items)),
        lambda items: pd.Series(items, [7, 5, 0]),
        lambda items: pd.Series(items, dtype="string[pyarrow]"),
        lambda items: pd.Series(items, dtype="category"),
        pd.Index,
        pa.array,
        lambda items: pa.array(items).dictionary_encode(),
        lambda items: pa.chunked_array([items[:1], items[1:]]),
    ],
)
def test_a_column_of_any_kind(client, column):
    assert client.counts(column(PATTERNS)).tolist() == list(map(count, PATTERNS))
    assert client.top(column(PATTERNS), 1).to_pandas()["pattern"].tolist() == PATTERNS
    first, second = ["raising", "from", "are"], ["money", "debt", "raising"]
    assert client.top(["raising *"], 9, among=column(second))[0].top == [(["money"], 3)]
    if column is not iter:
        assert client.pairs(column(first), column(second)).gaps[:, 0].tolist() == [3, 3, 5]


@pytest.mark.parametrize(
    "rows",
    [
        np.array(WORDS),
        pd.DataFrame(WORDS).values,
        pd.Series(WORDS),
        pa.array(WORDS),
        pa.array(WORDS).to_pandas(),
        list(pd.DataFrame(WORDS).itertuples(index=False)),
    ],
    ids=lambda rows: type(rows).__name__,
)
def test_rows_of_words(client, rows):
    assert client.counts(rows).tolist() == [3, 3]


@pytest.mark.parametrize("value", NO_WORDS, ids=repr)
def test_what_is_no_word_is_an_error_with_its_position(client, value):
    for call in (
        lambda: client.counts(["a", value]),
        lambda: client.counts([["a"], ["in", value]]),
        lambda: client.explain(["a", ["in", ["a", value]]]),
        lambda: client.compare([["a"], ("in", value)]),
        lambda: client.overlap(["a", value]),
        lambda: client.overlap([["a"], ["in", value]]),
        lambda: client.pairs(["a", "b"], ["a", value]),
        lambda: client.top(["a *"], 1, among=["a", value]),
    ):
        with pytest.raises(QueryError) as refusal:
            call()
        assert refusal.value.position == 1


@pytest.mark.parametrize(
    "batch",
    [
        ["in", None],
        pd.Series(["in", None]),
        pa.array(["in", None]),
        pd.DataFrame([["in", "a"], ["in", None]]).values,
    ],
    ids=lambda batch: type(batch).__name__,
)
def test_an_empty_cell_is_no_wildcard(client, batch):
    with pytest.raises(QueryError, match=r"query 1: .*a missing value"):
        client.counts(batch)


def test_a_table_must_be_given_by_its_column(client):
    columns = {"pattern": PATTERNS}
    for table in columns, pd.DataFrame(columns), pa.table(columns), pa.record_batch(columns):
        with pytest.raises(QueryError, match=r"pass one column of it, as in table\['pattern'\]"):
            client.counts(table)
        assert client.counts(table["pattern"]).tolist() == list(map(count, PATTERNS))


@pytest.mark.parametrize("batch", ["the", b"the", None, 5, np.array("the")], ids=repr)
def test_one_value_is_no_batch(client, batch):
    with pytest.raises(QueryError, match="expected a list"):
        client.counts(batch)
    if batch is not None:
        with pytest.raises(QueryError, match="expected a list"):
            client.top(["a *"], 1, among=batch)


def test_a_column_that_can_only_be_iterated(client):
    class Lazy(list):
        ndim = 1  # As Dask's Series has it, with no `tolist`.

    assert client.counts(Lazy(PATTERNS)).tolist() == list(map(count, PATTERNS))
    with pytest.raises(QueryError, match="query 0"):
        client.counts(pd.DataFrame({"pattern": PATTERNS}).groupby("pattern"))
