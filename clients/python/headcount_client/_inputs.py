"""From what a caller gives, such as a list, a Series or an Arrow array, to checked lists.

The server can't do this for us: JSON would turn a missing cell into null, which is a wildcard.
"""

import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from types import NoneType
from typing import Any

import orjson

from headcount_client._batches import Integers, number_words
from headcount_client._errors import QueryError
from headcount_client.answer import Query

Refused = dict[int, str] | None
"""Where errors are reported, this gathers the causes by position. None has them raised."""
Where = Mapping[str, object]
"""For each field: a value, several, or a range such as "1990..1999"."""
BLANK = ""
"""Stands in for a refused item, so that the others keep their positions."""

_A_QUERY = "a query is a string, or a list of words, lists of words, and None for any word"
_A_DOCUMENT = "a document is a text, or a list of tokens"


def queries(given: Iterable[Query], refused: Refused) -> list[Query]:
    items = _column(given, "queries", refused)
    return _checked(items, {str, NoneType}, _query, _A_QUERY, refused)


def documents(given: Iterable[object], refused: Refused) -> list[Query]:
    items = _column(given, "documents", refused)
    return _checked(items, {str}, _text_or_words, _A_DOCUMENT, refused)


def texts(given: Iterable[object], refused: Refused) -> list[Query]:
    return _checked(_column(given, "texts", refused), set(), _word, "a text is a string", refused)


def words(given: Iterable[object], name: str, refused: Refused = None) -> list[str]:
    items = _column(given, f"words as `{name}`", refused)
    return _checked(items, set(), _word, f"`{name}` holds words", refused)


def names(given: Iterable[object], name: str) -> list[str]:
    """One may stand alone."""
    return words([given] if isinstance(given, str) else given, name)


def where(given: Where) -> dict[str, list[str]]:
    """Numbers and dates become text, as fields are."""
    if not isinstance(given, Mapping):
        raise QueryError(None, f"`where` is as {{'genre': 'news'}}, not {reprlib.repr(given)}")
    fields = {}
    for name, wanted in given.items():
        is_several = isinstance(wanted, Iterable) and not isinstance(wanted, str)
        fields[str(name)] = list(map(str, _as_python(wanted) if is_several else [wanted]))
    return fields


def numbered_pairs(
    first: Iterable[Any], second: Iterable[Any], refused: Refused
) -> tuple[list[str], list[Integers]]:
    """The distinct words, and each side's numbers among them."""
    given = {"first": first, "second": second}
    sides = {name: _column(side, f"words as `{name}`", refused) for name, side in given.items()}
    # To check the distinct words alone takes far less time. A fault is then looked for.
    with suppress(TypeError):
        distinct, numbers = number_words(sides.values())
        if _are_plain(distinct, set()) and _is_text(distinct):
            return distinct, numbers
    return number_words([words(side, name, refused) for name, side in sides.items()])


def labels(given: Any) -> Any:
    """The index of a Series, or None."""
    return given.index if hasattr(given, "iloc") else None


def _column(given: Any, items: str, refused: Refused) -> list[Any]:
    if isinstance(given, list):
        return given
    if isinstance(given, str):
        raise QueryError(None, f"expected a list of {items}, such as [{given[:80]!r}]")
    if not isinstance(given, Sequence) and _is_table(given):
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
    return _checked(listed, {str}, _text_or_words, "a table's cells must all be words", refused)


def _is_table(given: object) -> bool:
    return isinstance(given, Mapping) or hasattr(given, "columns") or hasattr(given, "column_names")


def _as_python(array: Any) -> Any:
    """Arrow's, NumPy's and pandas' arrays hold items of their own types."""
    if hasattr(array, "to_pylist"):
        return array.to_pylist()
    return array.tolist() if getattr(array, "ndim", 0) and hasattr(array, "tolist") else array


def _checked(
    items: list[Any],
    inner: set[type],
    convert: Callable[[Any], Any],
    expected: str,
    refused: Refused,
) -> list[Any]:
    items = items.copy()
    if not _are_plain(items, inner):
        for position, item in enumerate(items):
            try:
                items[position] = convert(item)
            except TypeError as error:
                _refuse(items, position, f"{expected}, but this has {error}", refused)
    # The server can't read any of a body that has a lone surrogate.
    if refused is not None and not _is_text(items):
        for position, item in enumerate(items):
            if not _is_text(item):
                _refuse(items, position, "it holds a lone surrogate, which is not text", refused)
    return items


def _are_plain(items: list[Any], inner: set[type]) -> bool:
    """Strings, and lists of the `inner` types, are passed without a Python call for each."""
    with suppress(TypeError):
        "".join(items)  # The quickest test that all are strings.
        return True
    is_flat = bool(inner) and set(map(type, items)) <= {str, list, tuple}
    return is_flat and set(map(type, chain.from_iterable(items))) <= inner


def _is_text(item: object) -> bool:
    try:
        orjson.dumps(item)
    except TypeError:
        return False
    return True


def _refuse(items: list[Any], position: int, cause: str, refused: Refused) -> None:
    if refused is None:
        raise QueryError(position, cause, "bad_field") from None
    refused.setdefault(position, cause)
    items[position] = BLANK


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
