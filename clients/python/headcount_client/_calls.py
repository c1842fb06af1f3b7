"""The calls, free of I/O: each sends its batch in chunks, all to one fingerprint."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from headcount_client import _batches, columns
from headcount_client._batches import Distinct, Integers, Reply
from headcount_client._errors import ClientError, IndexNotServedError, LimitError, QueryError
from headcount_client._exchange import Server, Steps
from headcount_client._results import (
    AskedPairs,
    Counts,
    Explained,
    Explanations,
    IndexInfo,
    Pairs,
    Query,
    Tops,
)

Progress = Callable[[int, int], object]
"""Called after each chunk with the distinct queries answered, and their number in all."""
Words = Sequence[str] | Sequence[int] | Integers


class Calls:
    def __init__(self, server: Server, index: str | None, fingerprint: str | None) -> None:
        self.server = server
        self._name = index or server.url.params.get("index")
        self._fingerprint = fingerprint or server.url.params.get("fingerprint")
        if not self._name and not self._fingerprint:
            self._name = os.environ.get("HEADCOUNT_INDEX")
        self._pinned: list[IndexInfo] = []
        self._limits: dict[str, int] = {}

    def indexes(self) -> Steps[list[IndexInfo]]:
        reply = yield from self.server.ask("/v1/indexes")
        return [IndexInfo.from_reply(entry) for entry in reply["indexes"] if entry["current"]]

    def info(self) -> Steps[IndexInfo]:
        if not self._pinned:
            reply = yield from self.server.ask("/v1/indexes")
            if not {"indexes", "limits"} <= reply.keys():
                raise ClientError(f"{self.server.url} does not answer like a count service")
            self._limits = reply["limits"]
            try:
                info = IndexInfo.from_reply(self._choose(reply["indexes"]))
            except KeyError as missing:
                raise ClientError(
                    f"{self.server.url} describes its index without {missing}; "
                    "upgrade the server to this client's release"
                ) from None
            # Of threads that race to be first, the first to append decides for all.
            self._pinned.append(info)
        return self._pinned[0]

    def _choose(self, served: list[Reply]) -> Reply:
        found = [
            entry
            for entry in served
            if (not self._name or entry["name"] == self._name)
            and (
                entry["fingerprint"] == self._fingerprint if self._fingerprint else entry["current"]
            )
        ]
        if len(found) == 1 or (found and self._fingerprint):
            return found[0]
        listed = ", ".join(f"{entry['name']} ({entry['fingerprint']})" for entry in served)
        if found:
            raise IndexNotServedError(
                f"several indexes are served: {listed}. Name one by ending the URL "
                "with ?index=NAME, or in HEADCOUNT_INDEX"
            )
        named = f" named {self._name}" if self._name else ""
        marked = f" with the fingerprint {self._fingerprint}" if self._fingerprint else ""
        raise IndexNotServedError(f"found no index{named}{marked}; served: {listed or 'none'}")

    def counts(
        self, queries: Iterable[Query], progress: Progress | None, **options: Any
    ) -> Steps[NDArray[np.int64]]:
        _, replies, distinct = yield from self._ask_queries(
            "/v1/counts", queries, progress, options
        )
        return _batches.join_column(replies, "counts", distinct)

    def counts_with_bounds(
        self, queries: Iterable[Query], progress: Progress | None, **options: Any
    ) -> Steps[Counts]:
        given, replies, distinct = yield from self._ask_queries(
            "/v1/counts", queries, progress, options
        )
        counts = _batches.join_column(replies, "counts", distinct)
        found = Counts(counts, _batches.join_bounds(replies, "at_least", distinct))
        found.queries = given
        return found

    def explain(
        self, queries: Iterable[Query], progress: Progress | None, **options: Any
    ) -> Steps[Explanations]:
        options["explain"] = True
        given, replies, distinct = yield from self._ask_queries(
            "/v1/counts", queries, progress, options
        )
        answers = [
            Explained(count, reply["reasons"][i], reply["tokens"][i] if "tokens" in reply else None)
            for reply in replies
            for i, count in enumerate(reply["counts"].tolist())
        ]
        places = distinct.spread(np.arange(distinct.size))
        bounds = _batches.join_bounds(replies, "at_least", distinct)
        found = Explanations(answers[i].marked(at) for i, at in zip(places, bounds, strict=True))
        found.queries = given
        return found

    def top(
        self, queries: Iterable[Query], progress: Progress | None, **options: Any
    ) -> Steps[Tops]:
        given, replies, distinct = yield from self._ask_queries(
            "/v1/top", queries, progress, options
        )
        return _batches.join_tops(replies, distinct, given)

    def pairs(
        self,
        first: Words,
        second: Words,
        words: Sequence[str] | None,
        progress: Progress | None,
        **options: Any,
    ) -> Steps[Pairs]:
        vocabulary, firsts, seconds = _numbered(first, second, words)
        left, right, distinct = _batches.distinct_pairs(firsts, seconds, len(vocabulary))
        word_counts = np.zeros(len(vocabulary), np.int64)
        settings = yield from self._settings(options)

        def ask(chunk: slice) -> Steps[Reply]:
            request, numbers = _batches.pairs_request(vocabulary, left[chunk], right[chunk])
            body = columns.encode(request | settings)
            reply = yield from self.server.ask("/v1/pairs", body, columns.MEDIA_TYPE)
            word_counts[numbers] = reply["word_count"]
            return reply

        size = self._chunk_size(self._limits["max_pairs"], 3 * options["k"])
        replies = yield from self._in_chunks(ask, distinct, size, progress)
        exact = {length: order.exact for length, order in self._pinned[0].orders.items()}
        asked = AskedPairs(list(vocabulary), firsts.copy(), seconds.copy())
        return _batches.join_pairs(replies, distinct, asked, word_counts, exact)

    def _ask_queries(
        self, path: str, queries: Iterable[Query], progress: Progress | None, options: Reply
    ) -> Steps[tuple[list[Query], list[Reply], Distinct]]:
        sent, distinct = _batches.distinct_queries(given := _batches.listed(queries))
        settings = yield from self._settings(options)

        def ask(chunk: slice) -> Steps[Reply]:
            part = sent if chunk == slice(0, len(sent)) else sent[chunk]
            return self.server.ask(path, columns.dump_json({"queries": part} | settings))

        size = self._chunk_size(self._limits["max_queries"], options.get("k", 0))
        return given, (yield from self._in_chunks(ask, distinct, size, progress)), distinct

    def _settings(self, options: Reply) -> Steps[Reply]:
        index = yield from self.info()
        if options.get("among") is not None:
            options["among"] = list(options["among"])
        given = {name: value for name, value in options.items() if value is not None}
        return given | {"index": index.name, "fingerprint": index.fingerprint}

    def _chunk_size(self, most: int, fillers_each: int) -> int:
        return max(1, min(most, self._limits["max_fillers"] // max(1, fillers_each)))

    def _in_chunks(
        self,
        ask: Callable[[slice], Steps[Reply]],
        distinct: Distinct,
        most: int,
        progress: Progress | None,
    ) -> Steps[list[Reply]]:
        """Halve a chunk that passes one of the server's limits, and grow it back afterwards."""
        replies: list[Reply] = []
        done, size = 0, most
        while done < distinct.size or not replies:
            size = min(size, distinct.size - done)
            try:
                reply = yield from ask(slice(done, done + size))
            except QueryError as error:
                if isinstance(error, LimitError) and size > 1:
                    size //= 2
                    continue
                at = None if error.position is None else distinct.position(done + error.position)
                raise type(error)(at, error.cause) from None
            if (answered := reply["index"]["fingerprint"]) != self._pinned[0].fingerprint:
                raise IndexNotServedError(
                    f"asked the index {self._pinned[0].fingerprint}, and {answered} answered"
                )
            replies.append(reply)
            done += size
            size = min(most, size + size // 4 + 1)
            if progress:
                progress(done, distinct.size)
        return replies


def _numbered(
    first: Words, second: Words, words: Sequence[str] | None
) -> tuple[Sequence[str], Integers, Integers]:
    if isinstance(first, str) or isinstance(second, str) or len(first) != len(second):
        raise QueryError(None, "first and second must be two lists of the same length")
    if words is None:
        given: list[Any] = [*first, *second]
        words, numbers = _batches.number_words(given)
        if not all(isinstance(word, str) for word in words):
            raise QueryError(None, "first and second must hold words, unless `words` is given")
        return words, numbers[: len(first)], numbers[len(first) :]
    left, right = (np.asarray(side, None if len(side) else np.intp) for side in (first, second))
    for side in (left, right):
        if side.dtype.kind not in "iu" or side.ndim != 1:
            raise QueryError(None, "with `words`, first and second must hold numbers into it")
        if len(side) and not 0 <= side.min() <= side.max() < len(words):
            position = int(np.argmax((side < 0) | (side >= len(words))))
            raise QueryError(position, f"{side[position]} is outside the {len(words):,} words")
    return words, left, right
