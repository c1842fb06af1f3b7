"""From queries as users write them to slots of words."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple, cast

import numpy as np

from headcount_service.errors import QueryError
from headcount_service.memory import Array
from headcount_service.query.results import Slots
from headcount_service.words import Words, add_spans, line_end
from headcount_text.kernels import kernel

Query = str | Sequence[str | Sequence[str] | None]
Spelling = Callable[[str], str]

_STAR, _BACKSLASH = b"*\\"
_WORD = re.compile(r"[^ \t-\r]+")
_ESCAPED_STAR = re.compile(r"\\+\*")


class Patterns(NamedTuple):
    """Query q has the slots queries[q] to queries[q + 1]; a slot without words is a wildcard."""

    queries: Array
    slots: Array
    """Slot s has the words slots[s] to slots[s + 1]."""
    words: Words


def parse_patterns(queries: Sequence[Query], spell: Spelling) -> Patterns:
    try:
        try:
            return _from_strings(cast(Sequence[str], queries), spell)
        except TypeError:
            return _from_lists([slots_of(query) for query in queries], spell)
    except UnicodeEncodeError:
        position = next(i for i, query in enumerate(queries) if not _is_unicode(query))
        raise QueryError(position, "it holds a lone surrogate, which is not text") from None


def parse_words(words: Sequence[str], spell: Spelling) -> Words:
    """Literal words, whatever characters they hold."""
    text = "\n".join(words) + "\n"
    if text.count("\n") != len(words):
        # No stored word holds white space, so any other keeps these words unknown.
        text = "".join(word.replace("\n", " ") + "\n" for word in words)
    return Words.from_lines(spell(text).encode())


def check_lengths(patterns: Patterns, orders: Collection[int]) -> None:
    lengths = np.diff(patterns.queries)
    held = np.zeros(max(orders, default=0) + 2, np.bool_)
    held[list(orders)] = True
    if not (allowed := held.take(lengths, mode="clip")).all():
        position = int(allowed.argmin())
        found = f"has length {lengths[position]}" if lengths[position] else "is empty"
        raise QueryError(position, f"the pattern {found}, but {describe_orders(orders)}")


def most_wildcards(queries: Array, slots: Array) -> int:
    wildcards_before = np.concatenate([[0], np.cumsum(np.diff(slots) == 0)])
    return int(np.diff(wildcards_before[queries]).max(initial=0))


def describe_orders(orders: Collection[int]) -> str:
    return f"the orders held are {', '.join(map(str, sorted(orders)))}"


def slots_of(query: Query) -> Slots:
    if not isinstance(query, str):
        return [slot if slot is None or isinstance(slot, str) else list(slot) for slot in query]
    return [
        None if word == "*" else word[1:] if _ESCAPED_STAR.fullmatch(word) else word
        for word in _WORD.findall(query)
    ]


def written(slots: Slots) -> str:
    """As a string, with bars between any alternatives."""

    def word(slot: str | list[str] | None) -> str:
        if isinstance(slot, str):
            return "\\" + slot if slot.lstrip("\\") == "*" else slot
        return "*" if slot is None else "|".join(slot)

    return " ".join(map(word, slots))


def _is_unicode(value: Query | None) -> bool:
    if isinstance(value, str):
        return not re.search("[\ud800-\udfff]", value)
    return value is None or all(map(_is_unicode, value))


def _from_lists(queries: list[Slots], spell: Spelling) -> Patterns:
    words: list[str] = []
    slots, starts = [0], [0]
    for position, query in enumerate(queries):
        for slot in query:
            if slot == []:
                raise QueryError(position, "a list of alternatives is empty; null is the wildcard")
            words += [slot] if isinstance(slot, str) else slot or []
            slots.append(len(words))
        starts.append(len(slots) - 1)
    return Patterns(np.array(starts), np.array(slots), parse_words(words, spell))


def _from_strings(queries: Sequence[str], spell: Spelling) -> Patterns:
    text = parse_words(queries, spell).text
    spans = np.empty((len(text) // 2 + 1, 2), np.int64)
    starts, slots = _split(text, len(queries), spans)
    return Patterns(starts, slots, Words(text, spans[: slots[-1]]))


@kernel
def _split(text: Array, queries: int, spans: Array) -> tuple[Array, Array]:
    starts, start = np.zeros(queries + 1, np.int64), 0
    for query in range(queries):
        end = line_end(text, start)
        starts[query + 1] = add_spans(text, start, end, spans, starts[query])
        start = end + 1
    slots, words = np.zeros(starts[-1] + 1, np.int64), 0
    for slot in range(starts[-1]):
        start, end = spans[slot, 0], spans[slot, 1]
        last = start
        while last < end - 1 and text[last] == _BACKSLASH:
            last += 1
        is_star = last == end - 1 and text[last] == _STAR
        if not (is_star and last == start):
            spans[words, 0], spans[words, 1] = start + is_star, end
            words += 1
        slots[slot + 1] = words
    return starts, slots
