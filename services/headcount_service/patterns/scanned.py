"""A batch of queries, kept as the JSON that it came in."""

import json
import re
import string
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import orjson

from headcount_service.errors import QueryError
from headcount_service.native.interning import intern
from headcount_service.native.memory import Array
from headcount_service.native.words import Words, byte_array, byte_set
from headcount_service.patterns.notation import SPECIAL, Query, slots_of
from headcount_service.patterns.scanning import PADDING, scan_queries

Spelling = Callable[[str], str]

# Every index spells a word without these as it stands.
_RESPELLED_BYTES = byte_set([*b"<", *string.ascii_uppercase.encode(), *range(0x80, 0x100)])
_SPECIAL_BYTES = byte_set(SPECIAL.encode())


class Queries(Sequence[Query]):
    """Only a query that is asked for is decoded.

    Query q has the slots from `starts[q]` on, and slot s the entries of `numbers` from `slots[s]`
    on. They number the batch's distinct tokens.
    """

    def __init__(self, source: bytes, start: int = 0) -> None:
        """The list opens at `start`. Raises ValueError unless it is a list of queries."""
        text, most = byte_array(source + bytes(PADDING)), len(source) // 2 + 2
        places, starts, slots = np.empty((3, most), np.int64)
        spans = np.empty((most, 2), np.int64)
        size, self.end = scan_queries(text, start, places, starts, slots, spans)
        if size < 0:
            raise ValueError("not a list of queries")
        self._json, self._places, self.starts = source, places[: size + 1], starts[: size + 1]
        self.slots = slots[: starts[size] + 1]
        self._words, self.numbers = intern(Words(text, spans[: self.slots[-1]]))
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

    def words(self, spell: Spelling) -> Words:
        if not len(self._unusual):
            return self._words
        spelled = Words.from_lines(spell(self._unusual_lines).encode())
        return self._words.replaced(self._unusual, spelled)

    @cached_property
    def special(self) -> dict[int, str]:
        """The tokens of strings that have a star, a bar or a backslash in them, by number."""
        if not (is_special := self._words.having(_SPECIAL_BYTES)).any():
            return {}
        numbers = np.flatnonzero(is_special)
        if not self.are_strings.all():
            numbers = np.unique(self.numbers[is_special[self.numbers] & self.in_string])
        return dict(zip(numbers.tolist(), self._words.take(numbers).strings(), strict=True))

    @cached_property
    def are_strings(self) -> Array:
        opens_string: Array = np.frombuffer(self._json, np.uint8)[self._places[:-1]] == ord('"')
        return opens_string

    @cached_property
    def in_string(self) -> Array:
        """For each of `numbers`."""
        return np.repeat(self.are_strings, np.diff(self.slots[self.starts]))

    def strings_with(self, numbers: Sequence[int]) -> list[int]:
        """The positions of the strings that have one of these tokens."""
        if not numbers:
            return []
        entries = np.flatnonzero(np.isin(self.numbers, numbers) & self.in_string)
        positions = np.searchsorted(self.slots[self.starts], entries, "right") - 1
        return list(dict.fromkeys(positions.tolist()))

    def replaced(self, changes: Mapping[int, Sequence[Query]]) -> "Queries":
        """Each of some queries by one or more others."""
        pieces, start = [b"["], int(self._places[0])
        for position, queries in sorted(changes.items()):
            pieces += [self._json[start : self._places[position]], orjson.dumps(queries)[1:-1]]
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


def _fault(query: Query) -> str | None:
    if not isinstance(query, str) and [] in slots_of(query):
        return "a list of alternatives is empty; null is the wildcard"
    if re.search("[\ud800-\udfff]", json.dumps(slots_of(query), ensure_ascii=False)):
        return "it holds a lone surrogate, which is not text"
    return None
