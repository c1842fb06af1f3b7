"""From the replies to a batch's chunks to one `Answer`, in the caller's order."""

from functools import cache, reduce
from itertools import chain
from operator import or_
from typing import Any, TypeVar

import numpy as np

from headcount_client._batches import Distinct, Integers, Reply, number_words
from headcount_client.answer import FAILED, Answer, Array, Column, Failure, objects

Kind = TypeVar("Kind", bound=Answer)


def answer_of(kind: type[Kind], replies: list[Reply], distinct: Distinct) -> Kind:
    """The replies' errors have their positions among all that was sent."""
    words, renumberings = _joined_words(replies)
    values: dict[str, Array] = {}
    spreads, taken = {"": distinct}, {"words", "unknown", "errors", "word_count"}
    about: Reply = reduce(or_, replies, {})
    for field, column in _fields(kind):  # type: ignore[arg-type]
        if field not in about:
            continue
        taken.add(field)
        found = [_read(column, reply) for reply in replies]
        if column.rows not in spreads:
            sizes = np.concatenate([_sizes(column, reply) for reply in replies], dtype=np.int64)
            values[column.rows], spreads[column.rows] = _spread_rows(sizes, distinct)
        if len(found) > 1 and column.is_numbered(found[0]):
            found = _renumbered(found, renumberings)
        joined = spreads[column.rows].spread(np.concatenate(found) if found[1:] else found[0])
        # A column that came alone is a view of its reply, which can't be written to.
        dtype = column.type if column.is_figure else joined.dtype
        values[column.name] = joined.astype(dtype, copy=not joined.flags.writeable)
    for field in taken.union(spreads):
        about.pop(field, None)
    answer = kind(values, words=words, about=about)
    answer.errors = _spread_errors(replies, distinct)
    return answer


@cache
def _fields(kind: type[Answer]) -> list[tuple[str, Column]]:
    """Each column, after the field of a reply that holds it."""
    return [(column.binary or column.json.partition(".")[0], column) for column in kind.DECLARED]


def _read(column: Column, reply: Reply) -> Array:
    """A column of one reply, which is in binary columns or in JSON."""
    outer, *inner = (column.binary or column.json).split(".")
    if outer not in reply:  # A reply leaves out `tokens` if it split nothing.
        return np.full(len(reply["at_least"]), None)
    if isinstance(found := reply[outer], np.ndarray):
        return found
    if inner and column.rows:
        found = chain.from_iterable(result[inner[0]] for result in found)
    if column.only_if_true:
        found = [record.get(inner[-1]) or column.type() for record in found]
    elif inner:
        found = [record[inner[-1]] for record in found]
    values = np.array(found, object) if column.wide else objects(found)
    if column.is_figure:
        null = np.nan if column.type is float else FAILED
        values[np.equal(values, None)] = null  # type: ignore[call-overload]
    return values


def _sizes(column: Column, reply: Reply) -> Array:
    """How many rows each query has."""
    if column.rows in reply:
        return np.diff(reply[column.rows])
    outer, listed, _ = column.json.split(".")
    return np.array([len(result[listed]) for result in reply[outer]], np.int64)


def _spread_rows(received: Integers, distinct: Distinct) -> tuple[Array, Distinct]:
    """The caller's offsets, and which received row goes to each of the caller's rows."""
    sizes = distinct.spread(received)
    offsets = np.concatenate([[0], sizes.cumsum()])
    if distinct.answer_of is None:
        return offsets, Distinct(int(offsets[-1]))
    starts = distinct.spread(received.cumsum() - received)
    rows = np.repeat(starts - offsets[:-1], sizes) + np.arange(offsets[-1])
    return offsets, Distinct(int(received.sum()), rows)


def _joined_words(replies: list[Reply]) -> tuple[list[str], list[Array]]:
    """One word list for all replies, and each reply's numbers in it; -1 maps to itself."""
    lists: list[Any] = [reply.get("words", []) for reply in replies]
    if len(lists) == 1:
        return lists[0], []
    words, parts = number_words(lists)
    return words, [np.append(part, -1).astype(np.int32) for part in parts]


def _renumbered(parts: list[Array], renumberings: list[Array]) -> list[Array]:
    parts = [numbers[part] for part, numbers in zip(parts, renumberings, strict=True)]
    if parts[0].ndim == 1:
        return parts
    width = max(part.shape[1] for part in parts)
    return [
        np.pad(part, [(0, 0), (0, width - part.shape[1])], constant_values=-1) for part in parts
    ]


def _spread_errors(replies: list[Reply], distinct: Distinct) -> list[Failure]:
    errors = {error["position"]: error for reply in replies for error in reply.get("errors", ())}
    if not errors:
        return []
    sent = distinct.spread(np.arange(distinct.size))
    positions = np.flatnonzero(np.isin(sent, list(errors)))
    return [
        Failure(position, errors[place]["code"], errors[place]["message"])
        for position, place in zip(positions.tolist(), sent[positions].tolist(), strict=True)
    ]
