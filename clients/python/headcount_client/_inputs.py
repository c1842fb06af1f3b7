"""From what a caller gives, such as a list, a Series or an Arrow array, to checked lists.

The server can't do this for us: JSON would turn a missing cell into null, which is a wildcard.
"""

import reprlib
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from itertools import chain
from types import NoneType
from typing import Any

from headcount_client._errors import QueryError
from headcount_client._results import Query

_A_QUERY = "a query is a string, or a list of words, lists of words, and None for any word"
_A_DOCUMENT = "a document is a text, or a list of tokens"


def queries(given: Iterable[Query]) -> list[Query]:
    return _checked(_column(given, "queries"), {str, NoneType}, _query, _A_QUERY)


def documents(given: Iterable[object]) -> list[str | list[str]]:
    return _checked(_column(given, "documents"), {str}, _text_or_words, _A_DOCUMENT)


def words(given: Iterable[object], name: str) -> list[str]:
    return _checked(_column(given, f"words as `{name}`"), set(), _word, f"`{name}` holds words")


def _column(given: Any, items: str) -> list[Any]:
    if isinstance(given, str):
        raise QueryError(None, f"expected a list of {items}, such as [{given[:80]!r}]")
    if isinstance(given, Mapping) or hasattr(given, "columns") or hasattr(given, "column_names"):
        raise QueryError(
            None,
            f"expected a list of {items}, and found a {type(given).__name__}; "
            "pass one column of it, as in table['pattern']",
        )
    dimensions = getattr(given, "ndim", 1)
    if isinstance(given, bytes) or not isinstance(given, Iterable) or not dimensions:
        raise QueryError(None, f"expected a list of {items}, and found {reprlib.repr(given)}")
    listed = list(_as_python(given))
    if dimensions != 2:
        return listed
    # The cells of a table: there None is a missing one, and no wildcard.
    return _checked(listed, {str}, _text_or_words, "a table's cells must all be words")


def _as_python(array: Any) -> Any:
    """Arrow's, NumPy's and pandas' arrays hold items of their own types."""
    if hasattr(array, "to_pylist"):
        return array.to_pylist()
    return array.tolist() if getattr(array, "ndim", 0) and hasattr(array, "tolist") else array


def _checked(
    items: list[Any], inner: set[type], convert: Callable[[Any], Any], expected: str
) -> list[Any]:
    """Strings, and lists of the `inner` types, are passed without a Python call for each."""
    with suppress(TypeError):
        "".join(items)  # The quickest test that all are strings.
        return items
    is_flat = inner and set(map(type, items)) <= {str, list, tuple}
    if is_flat and set(map(type, chain.from_iterable(items))) <= inner:
        return items
    converted = []
    for position, item in enumerate(items):
        try:
            converted.append(convert(item))
        except TypeError as error:
            raise QueryError(position, f"{expected}, but this has {error}") from None
    return converted


def _query(query: Any) -> Query:
    if isinstance(query, str):
        return query
    return [None if slot is None else _text_or_words(slot) for slot in _list(query)]


def _text_or_words(item: Any) -> str | list[str]:
    return item if isinstance(item, str) else list(map(_word, _list(item)))


def _word(word: Any) -> str:
    if not isinstance(word, str):
        raise TypeError(_described(word))
    return word


def _list(item: Any) -> list[Any] | tuple[Any, ...]:
    if not isinstance(listed := _as_python(item), list | tuple):
        raise TypeError(_described(item))
    return listed


def _described(value: object) -> str:
    shown = reprlib.repr(value)
    if shown.lower() in ("none", "nan", "<na>", "nat"):
        return f"a missing value, {shown}. pandas reads the words NA and null as missing too"
    return f"the {type(value).__name__} {shown}"
