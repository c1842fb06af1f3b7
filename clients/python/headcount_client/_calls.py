"""The calls, free of I/O: what each asks, and what it makes of the replies."""

from collections.abc import Iterable, Sequence
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from headcount_client import _batches, _inputs, columns
from headcount_client._batches import Distinct, Integers, Reply
from headcount_client._channel import Channel, Options, Progress, without_progress
from headcount_client._errors import QueryError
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
    Variants,
)
from headcount_client._studies import (
    Collocate,
    Collocates,
    Collocations,
    Comparison,
    Concordance,
    Corpus,
    Example,
    Examples,
    Keyword,
    Keywords,
    Overlap,
    Overlaps,
    Rates,
    record,
)

Words = Sequence[str] | Sequence[int] | Integers
_DOCUMENTS_A_CHUNK = 10_000


class Calls:
    def __init__(self, server: Server, index: str | None, fingerprint: str | None) -> None:
        self.server, self._channel = server, Channel(server, index, fingerprint)

    def indexes(self) -> Steps[list[IndexInfo]]:
        """The current version of every index that the token may use."""
        served = yield from self._channel.served()
        return [IndexInfo.from_reply(entry) for entry in served if entry["current"]]

    def info(self) -> Steps[IndexInfo]:
        """The index that this client keeps to."""
        return self._channel.info()

    def counts(
        self, queries: Iterable[Query], **options: Unpack[Options]
    ) -> Steps[NDArray[np.int64]]:
        """Each query's count."""
        _, replies, distinct = yield from self._channel.ask_queries("/v1/counts", queries, options)
        return _batches.join_column(replies, "counts", distinct)

    def counts_with_bounds(
        self, queries: Iterable[Query], **options: Unpack[Options]
    ) -> Steps[Counts]:
        """Each query's count, and whether it is only a lower bound."""
        given, replies, distinct = yield from self._channel.ask_queries(
            "/v1/counts", queries, options
        )
        counts = _batches.join_column(replies, "counts", distinct)
        found = Counts(counts, _batches.join_bounds(replies, "at_least", distinct))
        found.queries = given
        return found

    def rates(self, queries: Iterable[Query], **options: Unpack[Options]) -> Steps[Rates]:
        """Each query's count, and its rate per million words."""
        given, replies, distinct = yield from self._channel.ask_queries(
            "/v1/counts", queries, options, per_million=True
        )
        return Rates(
            _batches.join_column(replies, "counts", distinct),
            distinct.spread(np.concatenate([reply["per_million"] for reply in replies])),
            _batches.join_bounds(replies, "at_least", distinct),
            replies[0]["word_total"],
            replies[0]["word_total_at_least"],
            given,
        )

    def explain(self, queries: Iterable[Query], **options: Unpack[Options]) -> Steps[Explanations]:
        """Each query's count, with the reason for a zero."""
        given, replies, distinct = yield from self._channel.ask_queries(
            "/v1/counts", queries, options, explain=True
        )
        answers = [
            Explained(
                count, reply["reasons"][i], reply["tokens"][i] if "tokens" in reply else None
            ).marked(reply["at_least"][i])
            for reply in replies
            for i, count in enumerate(reply["counts"].tolist())
        ]
        found = Explanations(distinct.spread_items(answers))
        found.queries = given
        return found

    def top(
        self,
        queries: Iterable[Query],
        k: int,
        *,
        among: Iterable[str] | None = None,
        words_only: bool = False,
        **options: Unpack[Options],
    ) -> Steps[Tops]:
        """Each query's k commonest fillers; with `among`, only those made of its words."""
        given, replies, distinct = yield from self._channel.ask_queries(
            "/v1/top", queries, options, k=int(k), among=among, words_only=words_only
        )
        return _batches.join_tops(Tops, replies, distinct, given)

    def variants(
        self, queries: Iterable[Query], k: int = 20, **options: Unpack[Options]
    ) -> Steps[Variants]:
        """Each query's count by word form, alternative and length of gap: the k commonest."""
        given, replies, distinct = yield from self._channel.ask_queries(
            "/v1/variants", queries, options, k=int(k)
        )
        return _batches.join_tops(Variants, replies, distinct, given)

    def collocates(
        self,
        queries: Iterable[Query],
        k: int = 20,
        *,
        left: int = 4,
        right: int = 4,
        measure: str = "logdice",
        min_count: int = 5,
        words_only: bool = False,
        **options: Unpack[Options],
    ) -> Steps[Collocations]:
        """Each query's k best collocates, by `logdice`, `mi`, `tscore` or `loglikelihood`."""
        ranking = {"left": int(left), "right": int(right), "min_count": int(min_count), "k": int(k)}
        given, replies, distinct = yield from self._channel.ask_queries(
            "/v1/collocates", queries, options, measure=measure, words_only=words_only, **ranking
        )
        answers = [
            Collocates(
                result["total"],
                [
                    Collocate.from_reply(listed, reply["collocates_at_least"][i])
                    for listed in result["top"]
                ],
            ).marked(reply["at_least"][i])
            for reply in replies
            for i, result in enumerate(reply["results"])
        ]
        found = Collocations(distinct.spread_items(answers))
        found.queries = given
        return found

    def examples(
        self,
        queries: Iterable[Query],
        k: int = 20,
        *,
        offset: int = 0,
        seed: int = 0,
        cursor: int = 0,
        **options: Unpack[Options],
    ) -> Steps[Concordance]:
        """k of each query's sentences, from `offset` on in a random order that `seed` fixes.

        To go through all of one query's, pass on the last page's `cursors[0]` as `cursor`.
        """
        page = {"k": int(k), "offset": int(offset), "seed": int(seed), "cursor": int(cursor)}
        given, replies, distinct = yield from self._channel.ask_queries(
            "/v1/examples", queries, options, **page
        )
        answers = [
            Examples(result["total"], [record(Example, own) for own in result["examples"]])
            for reply in replies
            for result in reply["results"]
        ]
        found = Concordance(distinct.spread_items(answers))
        found.cursors = distinct.spread_items(
            [own for reply in replies for own in reply["cursors"]]
        )
        found.queries = given
        return found

    def overlap(
        self,
        sentences: Iterable[str | Sequence[str]],
        n: int = 13,
        *,
        progress: Progress | None = None,
    ) -> Steps[Overlaps]:
        """How much of each document, a text or a list of tokens, the index's text has."""
        given = _inputs.documents(sentences)
        settings = yield from self._channel.settings({"n": int(n)})

        def ask(chunk: slice) -> Steps[Reply]:
            body = columns.dump_json({"sentences": given[chunk]} | settings)
            return self.server.ask("/v1/overlap", body)

        most = min(self._channel.limits["max_queries"], _DOCUMENTS_A_CHUNK)
        replies = yield from self._channel.in_chunks(ask, Distinct(len(given)), most, progress)
        return Overlaps(record(Overlap, own) for reply in replies for own in reply["results"])

    def compare(
        self,
        queries: Iterable[Query],
        indexes: Iterable[str] | None = None,
        **options: Unpack[Options],
    ) -> Steps[Comparison]:
        """Each query's count and rate in these indexes, or in all that the token may use."""
        if indexes is not None:
            indexes = _inputs.words([indexes] if isinstance(indexes, str) else indexes, "indexes")
        versions = yield from self._channel.versions(indexes)
        settings = {"indexes": versions} | without_progress(options)
        given = _inputs.queries(queries)
        replies, distinct = yield from self._channel.send_queries(
            "/v1/compare", given, options.get("progress"), settings, len(versions)
        )
        results = [result for reply in replies for result in reply["results"]]

        def column(name: str, kind: type) -> NDArray[Any]:
            figures: NDArray[Any] = np.array([result[name] for result in results], kind)
            return distinct.spread(figures.reshape(-1, len(versions)))

        corpora = [record(Corpus, own) for own in replies[0]["indexes"]]
        figures = column("counts", np.int64), column("per_million", float), column("at_least", bool)
        left_out = replies[0]["refused"] if indexes is None else {}
        return Comparison(corpora, *figures, column("notes", object), left_out, given)

    def keywords(
        self,
        reference: str,
        k: int = 20,
        *,
        index: str | None = None,
        order: int = 1,
        min_count: int = 5,
        words_only: bool = False,
    ) -> Steps[Keywords]:
        """The n-grams that are most surely commoner in `index` than in `reference`.

        Both are on this server. `index` is by default the client's own.
        """
        own, other = yield from self._channel.versions(
            [index or (yield from self.info()).name, reference]
        )
        name, _, fingerprint = own.partition("@")
        fields = {"index": name, "fingerprint": fingerprint, "reference": other, "k": int(k)}
        ranking = {"order": int(order), "min_count": int(min_count), "words_only": words_only}
        reply = yield from self.server.ask("/v1/keywords", columns.dump_json(fields | ranking))
        found = Keywords(record(Keyword, own) for own in reply["keywords"])
        found.corpus, found.reference = (record(Corpus, reply[at]) for at in ("index", "reference"))
        found.note = reply["note"]
        return found

    def pairs(
        self,
        first: Words,
        second: Words,
        *,
        words: Sequence[str] | None = None,
        max_gap: int = 3,
        k: int = 0,
        among: Iterable[str] | None = None,
        progress: Progress | None = None,
    ) -> Steps[Pairs]:
        """Each ordered pair's gap counts, and its k commonest words before, between and after.

        `first` and `second` hold words or, with `words`, numbers into it.
        """
        vocabulary, firsts, seconds = _numbered(first, second, words)
        left, right, distinct = _batches.distinct_pairs(firsts, seconds, len(vocabulary))
        word_counts = np.zeros(len(vocabulary), np.int64)
        settings = yield from self._channel.settings(
            {"max_gap": int(max_gap), "k": int(k), "among": among}
        )

        def ask(chunk: slice) -> Steps[Reply]:
            request, numbers = _batches.pairs_request(vocabulary, left[chunk], right[chunk])
            body = columns.encode(request | settings)
            reply = yield from self.server.ask("/v1/pairs", body, columns.MEDIA_TYPE)
            word_counts[numbers] = reply["word_count"]
            return reply

        size = self._channel.chunk_size(self._channel.limits["max_pairs"], 3 * int(k))
        replies = yield from self._channel.in_chunks(ask, distinct, size, progress)
        exact = {int(length): level for length, level in replies[0]["exact"].items()}
        asked = AskedPairs(list(vocabulary), firsts.copy(), seconds.copy())
        return _batches.join_pairs(replies, distinct, asked, word_counts, exact)


def _numbered(
    first: Words, second: Words, words: Sequence[str] | None
) -> tuple[Sequence[str], Integers, Integers]:
    if isinstance(first, str) or isinstance(second, str) or len(first) != len(second):
        raise QueryError(None, "first and second must be two lists of the same length")
    if words is None:
        given = _inputs.words(first, "first") + _inputs.words(second, "second")
        words, numbers = _batches.number_words(given)
        return words, numbers[: len(first)], numbers[len(first) :]
    words = _inputs.words(words, "words")
    left, right = (np.asarray(side, None if len(side) else np.intp) for side in (first, second))
    for side in (left, right):
        if side.dtype.kind not in "iu" or side.ndim != 1:
            raise QueryError(None, "with `words`, first and second must hold numbers into it")
        if len(side) and not 0 <= side.min() <= side.max() < len(words):
            position = int(np.argmax((side < 0) | (side >= len(words))))
            raise QueryError(position, f"{side[position]} is outside the {len(words):,} words")
    return words, left, right
