"""From queries as users write them to slots of words."""

import json
import re
import string
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import orjson

from headcount_service.errors import QueryError
from headcount_service.native.interning import intern
from headcount_service.native.memory import Array
from headcount_service.native.words import Words, byte_array, byte_set
from headcount_service.query.results import Slots
from headcount_service.query.scanning import PADDING, scan_queries

Query = str | Sequence[str | Sequence[str] | None]
Spelling = Callable[[str], str]

_WORD = re.compile(r"[^ \t-\r]+")
_ESCAPED_STAR = re.compile(r"\\+\*")
# Every index spells a word without these as it stands.
_RESPELLED_BYTES = byte_set([*b"<", *string.ascii_uppercase.encode(), *range(0x80, 0x100)])


class Patterns(NamedTuple):
    """Query q has the slots queries[q] to queries[q + 1]; a slot without words is a wildcard."""

    queries: Array
    slots: Array
    """Slot s has the entries slots[s] to slots[s + 1] of `numbers`."""
    numbers: Array
    words: Words
    """What the numbers stand for. Each word of the batch is here once, as it was written."""


class Queries(Sequence[Query]):
    """A batch, kept as the JSON that it came in. Only a query that is asked for is decoded."""

    def __init__(self, source: bytes, start: int = 0) -> None:
        """The list opens at `start`. Raises ValueError unless it is a list of queries."""
        text, most = byte_array(source + bytes(PADDING)), len(source) // 2 + 2
        places, queries, slots = np.empty((3, most), np.int64)
        spans = np.empty((most, 2), np.int64)
        size, self.end = scan_queries(text, start, places, queries, slots, spans)
        if size < 0:
            raise ValueError("not a list of queries")
        self._json, self._places, self._queries = source, places[: size + 1], queries[: size + 1]
        self._slots = slots[: queries[size] + 1]
        self._words, self._numbers = intern(Words(text, spans[: self._slots[-1]]))
        self._unusual = np.flatnonzero(self._words.having(_RESPELLED_BYTES))
        self._unusual_lines = self._words.take(self._unusual).lines().tobytes().decode()

    @classmethod
    def of(cls, queries: Sequence[Query]) -> "Queries":
        if isinstance(queries, Queries):
            return queries
        try:
            return cls(orjson.dumps(list(queries), list))
        except (TypeError, ValueError):
            for position, query in enumerate(queries):
                if cause := _fault(query):
                    raise QueryError(position, cause) from None
            raise

    def patterns(self, spell: Spelling) -> Patterns:
        spelled = Words.from_lines(spell(self._unusual_lines).encode())
        words = self._words.replaced(self._unusual, spelled)
        return Patterns(self._queries, self._slots, self._numbers, words)

    def are_strings(self) -> Array:
        opens_string: Array = np.frombuffer(self._json, np.uint8)[self._places[:-1]] == ord('"')
        return opens_string

    def replaced(self, changes: Mapping[int, Query]) -> "Queries":
        pieces, start = [b"["], int(self._places[0])
        for position, query in sorted(changes.items()):
            pieces += [self._json[start : self._places[position]], orjson.dumps(query)]
            pieces.append(b"," if position + 1 < len(self) else b"]")
            start = self._places[position + 1]
        return Queries(b"".join([*pieces, self._json[start : self.end]]))

    def __len__(self) -> int:
        return len(self._places) - 1

    def __iter__(self) -> Iterator[Query]:
        return iter(orjson.loads(b"[" + self._json[self._places[0] : self.end]) if self else ())

    def __getitem__(self, position: Any) -> Any:
        start, end = self._places[position], self._places[position + 1]
        return orjson.loads(self._json[start:end].rstrip()[:-1])


def parse_patterns(queries: Sequence[Query], spell: Spelling) -> Patterns:
    return Queries.of(queries).patterns(spell)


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


def _fault(query: Query) -> str | None:
    if not isinstance(query, str) and [] in slots_of(query):
        return "a list of alternatives is empty; null is the wildcard"
    if re.search("[\ud800-\udfff]", json.dumps(slots_of(query), ensure_ascii=False)):
        return "it holds a lone surrogate, which is not text"
    return None
