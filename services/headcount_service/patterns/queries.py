"""A batch of queries, kept as the JSON that it came in."""

import json
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import orjson

from headcount_service.native.interning import intern
from headcount_service.native.memory import Array
from headcount_service.native.words import Words, byte_set
from headcount_service.patterns.failures import Failures
from headcount_service.patterns.notation import Query, slots_of
from headcount_service.patterns.patterns import Patterns
from headcount_service.patterns.scanner import PADDING, scan_queries

_HIGH_BYTES = byte_set(range(0x80, 0x100))
_SURROGATE = re.compile("[\ud800-\udfff]")


class Queries(Sequence[Query]):
    """It is scanned once, and only a query that is asked for is decoded."""

    def __init__(self, source: bytes, start: int = 0) -> None:
        """The list opens at `start`. Raises ValueError unless it is a list of queries."""
        text = np.concatenate([np.frombuffer(source, np.uint8), PADDING])
        most = len(source) // 2 + 3
        places, shapes, slots = np.empty((3, most), np.int64)
        kinds, spans = np.empty(most, np.uint8), np.empty((most, 2), np.int64)
        size, self.end = scan_queries(text, start, places, shapes, slots, kinds, spans)
        if size < 0:
            raise ValueError("not a list of queries")
        self._json, self._places, self._shapes = source, places[: size + 1], shapes[: size + 1]
        self._slots, self._kinds = slots[: shapes[size] + 1], kinds[: shapes[size]]
        self._words, self.numbers = intern(Words(text, spans[: self._slots[-1]]))
        if not source.isascii():  # The scanner takes any bytes for letters, so check those.
            self._words.take(np.flatnonzero(self._words.having(_HIGH_BYTES))).strings()
        self._faults: dict[int, str] = {}

    @classmethod
    def of(cls, queries: Sequence[Query]) -> "Queries":
        """One that the scanner would turn down is left empty, and fails when it is parsed."""
        if isinstance(queries, Queries):
            return queries
        try:
            return cls(orjson.dumps(list(queries), list))
        except (TypeError, ValueError):
            faults = {at: cause for at, query in enumerate(queries) if (cause := _fault(query))}
        sound = [[] if at in faults else query for at, query in enumerate(queries)]
        scanned = cls(orjson.dumps(sound, list))
        scanned._faults = faults
        return scanned

    def tokens(self, *, report: bool = False) -> Patterns:
        """Each query as one shape, with its tokens as they were written."""
        failures = Failures(report=report)
        for position, cause in self._faults.items():
            failures.add(position, cause)
        return Patterns(
            queries=np.arange(len(self._shapes)),
            shapes=self._shapes,
            slots=self._slots,
            kinds=self._kinds,
            numbers=self.numbers,
            words=self._words,
            failures=failures,
        )

    @property
    def are_strings(self) -> Array:
        return np.equal(np.frombuffer(self._json, np.uint8).take(self._places[:-1]), ord('"'))

    def __len__(self) -> int:
        return len(self._places) - 1

    def __iter__(self) -> Iterator[Query]:
        return iter(orjson.loads(b"[" + self._json[self._places[0] : self.end]) if self else ())

    def __getitem__(self, position: Any) -> Any:
        start, end = self._places[position], self._places[position + 1]
        return orjson.loads(self._json[start:end].rstrip()[:-1])


def _fault(query: Query) -> str | None:
    if not isinstance(query, str):
        if [] in (slots := slots_of(query)):
            return "a list of alternatives is empty; null is the wildcard"
        query = json.dumps(slots, ensure_ascii=False)
    return "it holds a lone surrogate, which is not text" if _SURROGATE.search(query) else None
