"""The calls, free of I/O: what each asks, and the kind of answer that it gives."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, Unpack

import numpy as np
from numpy.typing import NDArray

from headcount_client import _batches, _inputs, columns
from headcount_client._batches import Distinct, Integers, Reply
from headcount_client._breakdown import Breakdown
from headcount_client._channel import Batch, BatchOptions, Channel, Options, PartOptions
from headcount_client._concordance import Concordance
from headcount_client._corpus_answers import (
    Collocations,
    Comparison,
    Keywords,
    Overlaps,
    Sketches,
    Tokenized,
)
from headcount_client._count_answers import Counts, Explanations, Pairs, Rates, Tops, Variants
from headcount_client._errors import QueryError
from headcount_client._exchange import Steps
from headcount_client._info import IndexInfo
from headcount_client._methods import call
from headcount_client._replies import Kind, answer_of
from headcount_client._scores import Choices, Scores
from headcount_client.answer import Query

Words = Sequence[str] | Sequence[int] | Integers
_BATCHES: dict[str, tuple[str, Callable[[Any, _inputs.Refused], list[Query]], type]] = {
    "queries": ("queries", _inputs.queries, Options),
    "documents": ("sentences", _inputs.documents, PartOptions),
    "scored": ("sentences", _inputs.documents, BatchOptions),
    "choices": ("sentences", _inputs.queries, BatchOptions),
    "texts": ("texts", _inputs.texts, BatchOptions),
}
"""For each form of batch: the field that holds it, its check, and its options."""
_DOCUMENTS_A_CHUNK = 10_000


class Calls:
    """What both clients can be asked."""

    _channel: Channel

    @call
    def indexes(self, *, older: bool = False) -> Steps[list[IndexInfo]]:
        """The current version of every index that the token may use; with `older`, all."""
        served = yield from self._channel.served()
        return [IndexInfo.from_reply(entry) for entry in served if older or entry["current"]]

    @call
    def info(self) -> Steps[IndexInfo]:
        """The index that this client keeps to."""
        return self._channel.info()

    @call
    def counts(
        self, queries: Iterable[Query], **options: Unpack[Options]
    ) -> Steps[NDArray[np.int64]]:
        """Each query's count. Where errors are reported, a failed query's is masked."""
        return (yield from self._ask(Counts, "counts", queries, options)).counts

    @call
    def counts_with_bounds(
        self, queries: Iterable[Query], *, documents: bool = False, **options: Unpack[Options]
    ) -> Steps[Counts]:
        """Each query's count, and whether it is only a lower bound.

        With `documents`, also how many of those have a match, and how evenly.
        """
        return self._ask(Counts, "counts", queries, options, documents=documents or None)

    @call
    def rates(
        self, queries: Iterable[Query], *, documents: bool = False, **options: Unpack[Options]
    ) -> Steps[Rates]:
        """Each query's count, and its rate per million words."""
        fields: Reply = {"per_million": True, "documents": documents or None}
        return self._ask(Rates, "counts", queries, options, **fields)

    @call
    def breakdown(
        self,
        queries: Iterable[Query],
        by: str,
        *,
        documents: bool = False,
        **options: Unpack[Options],
    ) -> Steps[Breakdown]:
        """Each query's count and rate for each value of a field, such as `genre` or `decade`."""
        fields: Reply = {"by": by, "documents": documents or None}
        found = yield from self._ask(Breakdown, "counts", queries, options, **fields)
        for column in found.held():
            if column.wide:  # An empty batch has lost its width.
                shape = found.size, len(found.parts)
                found.values[column.name] = found.values[column.name].reshape(shape)
        return found

    @call
    def explain(
        self,
        queries: Iterable[Query],
        *,
        per_million: bool = False,
        documents: bool = False,
        **options: Unpack[Options],
    ) -> Steps[Explanations]:
        """Each query's count, with the reason for a zero."""
        fields: Reply = {"explain": True, "per_million": per_million}
        fields["documents"] = documents or None
        return self._ask(Explanations, "counts", queries, options, **fields)

    @call
    def top(
        self,
        queries: Iterable[Query],
        k: int,
        *,
        among: Iterable[str] | None = None,
        words_only: bool = False,
        per_million: bool = False,
        by: str | None = None,
        **options: Unpack[Options],
    ) -> Steps[Tops]:
        """Each query's k commonest fillers; with `among`, only those made of its words."""
        fields: Reply = {"among": among, "words_only": words_only, "per_million": per_million}
        return self._ask(Tops, "top", queries, options, k=int(k), by=by, **fields)

    @call
    def variants(
        self,
        queries: Iterable[Query],
        k: int = 20,
        *,
        words_only: bool = False,
        per_million: bool = False,
        by: str | None = None,
        **options: Unpack[Options],
    ) -> Steps[Variants]:
        """Each query's count by word form, alternative and length of gap: the k commonest."""
        fields: Reply = {"k": int(k), "per_million": per_million, "by": by}
        fields["words_only"] = words_only or None
        return self._ask(Variants, "variants", queries, options, **fields)

    @call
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
        by: str | None = None,
        **options: Unpack[Options],
    ) -> Steps[Collocations]:
        """Each query's k best collocates, by `logdice`, `mi`, `tscore` or `loglikelihood`."""
        fields: Reply = {"left": int(left), "right": int(right), "min_count": int(min_count)}
        fields |= {"k": int(k), "measure": measure, "words_only": words_only, "by": by}
        return self._ask(Collocations, "collocates", queries, options, **fields)

    @call
    def sketch(
        self,
        queries: Iterable[Query],
        k: int = 10,
        *,
        min_count: int = 1,
        by: str | None = None,
        explain: bool = False,
        **options: Unpack[Options],
    ) -> Steps[Sketches]:
        """For each lemma, or condition on one token: its k best partners in each relation."""
        fields: Reply = {"k": int(k), "min_count": int(min_count), "by": by, "explain": explain}
        return self._ask(Sketches, "sketch", queries, options, **fields)

    @call
    def examples(
        self,
        queries: Iterable[Query],
        k: int = 20,
        *,
        offset: int = 0,
        seed: int = 0,
        cursor: int = 0,
        sort: str | None = None,
        context: int = 0,
        layers: Iterable[str] = (),
        fields: Iterable[str] | None = None,
        **options: Unpack[Options],
    ) -> Steps[Concordance]:
        """k of each query's sentences, from `offset` on in a random order that `seed` fixes.

        To go through all of one query's, pass on the last page's `cursors[0]` as `cursor`.
        `sort` is `match`, `left`, `right` or `text`, and `context` counts sentences.
        """
        page: Reply = {"k": int(k), "offset": int(offset), "seed": int(seed), "cursor": int(cursor)}
        page |= {"sort": sort, "context": int(context) or None}
        page["layers"] = _inputs.names(layers, "layers") or None
        page["fields"] = None if fields is None else _inputs.names(fields, "fields")
        return self._ask(Concordance, "examples", queries, options, **page)

    @call
    def overlap(
        self, sentences: Iterable[str | Sequence[str]], n: int = 13, **options: Unpack[PartOptions]
    ) -> Steps[Overlaps]:
        """How much of each document, a text or a list of tokens, the index's text has."""
        return self._ask(Overlaps, "overlap", sentences, options, "documents", n=int(n))

    @call
    def scores(
        self,
        sentences: Iterable[str | Sequence[str]],
        *,
        order: int | None = None,
        tokenize: bool | None = None,
        **options: Unpack[BatchOptions],
    ) -> Steps[Scores]:
        """Each token's log10 score. An item is a list of tokens, or a text of any length."""
        fields: Reply = {"order": order and int(order), "tokenize": tokenize}
        return self._ask(Scores, "scores", sentences, options, "scored", **fields)

    @call
    def choices(
        self,
        sentences: Iterable[Query],
        k: int = 10,
        *,
        order: int | None = None,
        tokenize: bool | None = None,
        **options: Unpack[BatchOptions],
    ) -> Steps[Choices]:
        """Each sentence's alternatives, or the k best words for its `*`, by the whole's score."""
        fields: Reply = {"order": order and int(order), "tokenize": tokenize, "k": int(k)}
        return self._ask(Choices, "scores", sentences, options, "choices", choose=True, **fields)

    @call
    def tokenize(self, texts: Iterable[str], **options: Unpack[BatchOptions]) -> Steps[Tokenized]:
        """Each text's tokens, split as the index's text was."""
        return self._ask(Tokenized, "tokenize", texts, options, "texts")

    @call
    def compare(
        self,
        queries: Iterable[Query],
        indexes: Iterable[str] | None = None,
        **options: Unpack[Options],
    ) -> Steps[Comparison]:
        """Each query's count and rate in these indexes, or in all that the token may use."""
        if indexes is not None:
            indexes = _inputs.names(indexes, "indexes")
        versions = yield from self._channel.versions(indexes)
        found = yield from self._ask(Comparison, "compare", queries, options, indexes=versions)
        for name, values in found.values.items():  # An empty batch has lost its width.
            found.values[name] = values.reshape(-1, len(versions))
        if indexes is not None:
            found.about["refused"] = {}
        return found

    @call
    def keywords(
        self,
        reference: str | None = None,
        k: int = 20,
        *,
        index: str | None = None,
        order: int = 1,
        min_count: int = 5,
        words_only: bool = False,
        by: str | None = None,
        where: _inputs.Where | None = None,
        against: _inputs.Where | None = None,
    ) -> Steps[Keywords]:
        """The n-grams that are most surely commoner in `index` than in `reference`.

        Both are on this server. `index` is by default the client's own. `where` chooses among its
        documents, and `against` among the reference's. With neither that nor a `reference`, the
        reference is the index's other documents.
        """
        names = [index or (yield from self._channel.info()).name, *filter(None, [reference])]
        version, *others = yield from self._channel.versions(names)
        name, _, fingerprint = version.partition("@")
        fields: Reply = {"index": name, "fingerprint": fingerprint, "k": int(k)}
        choices: Reply = {"reference": others and others[0], "by": by}
        choices |= {
            "where": where and _inputs.where(where),
            "against": against and _inputs.where(against),
        }
        fields |= {option: value for option, value in choices.items() if value}
        ranking = {"order": int(order), "min_count": int(min_count), "words_only": words_only}
        body = columns.dump_json(fields | ranking)
        reply = yield from self._channel.server.ask("/v1/keywords", body)
        return answer_of(Keywords, [reply], Distinct(len(reply["keywords"])))

    @call
    def pairs(
        self,
        first: Words,
        second: Words,
        *,
        words: Sequence[str] | None = None,
        max_gap: int = 3,
        k: int = 0,
        among: Iterable[str] | None = None,
        **options: Unpack[PartOptions],
    ) -> Steps[Pairs]:
        """Each ordered pair's gap counts, and its k commonest words before, between and after.

        `first` and `second` hold words or, with `words`, numbers into it.
        """
        batch = Batch(options, PartOptions)
        words, firsts, seconds = numbered = _numbered(first, second, words, batch.refused)
        left, right, distinct = firsts, seconds, Distinct(len(firsts))
        if k:  # Gap counts alone take less time than finding the repeats does.
            left, right, distinct = _batches.distinct_pairs(firsts, seconds, len(words))
        word_counts = np.zeros(len(words), np.int64)
        fields = {"max_gap": int(max_gap), "k": int(k), "among": among}
        settings = yield from self._channel.settings(fields | batch.fields)

        def ask(chunk: slice | None) -> Steps[Reply]:
            if chunk is None:
                blank = {"first": [_inputs.BLANK], "second": [_inputs.BLANK]}
                return (yield from send(blank))
            request, numbers = _batches.pairs_request(words, left[chunk], right[chunk])
            reply = yield from send(request)
            word_counts[numbers] = reply["word_count"]
            return reply

        def send(request: Reply) -> Steps[Reply]:
            body = columns.encode(request | settings)
            return self._channel.server.ask("/v1/pairs", body, columns.MEDIA_TYPE)

        most = self._channel.chunk_size(self._channel.limits["max_pairs"], 3 * int(k))
        replies = yield from self._channel.in_chunks(ask, distinct, most, batch)
        pairs = answer_of(Pairs, replies, distinct)
        pairs.numbered = numbered
        pairs.values["first_count"] = word_counts.take(firsts)
        pairs.values["second_count"] = word_counts.take(seconds)
        batch.finish(pairs, first)
        return pairs

    def _ask(
        self,
        kind: type[Kind],
        route: str,
        given: Iterable[object],
        options: BatchOptions,
        form: str = "queries",
        /,
        **fields: Any,
    ) -> Steps[Kind]:
        """`given` is sent in chunks and without its repeats, and `fields` with each."""
        channel, are_queries = self._channel, form == "queries"
        field, checked, known = _BATCHES[form]
        batch = Batch(options, known)
        items = checked(given, batch.refused)
        settings = fields | batch.fields
        if "indexes" not in fields:
            settings = yield from channel.settings(settings)
        rows_each = len(fields["indexes"]) if "indexes" in fields else fields.get("k", 0)
        most = channel.chunk_size(channel.limits["max_queries"], rows_each)
        if not are_queries:
            most = min(most, _DOCUMENTS_A_CHUNK)
        sent, distinct = _batches.distinct_queries(items)

        def ask(chunk: slice | None) -> "Steps[Reply]":
            if chunk is None:
                part: list[Query] = [_inputs.BLANK]
            else:
                part = sent if chunk == slice(0, len(sent)) else sent[chunk]
            return channel.server.ask(f"/v1/{route}", columns.dump_json({field: part} | settings))

        replies = yield from channel.in_chunks(ask, distinct, most, batch)
        answer = answer_of(kind, replies, distinct)
        answer.queries = items
        batch.finish(answer, given)
        return answer


def _numbered(
    first: Words, second: Words, words: Sequence[str] | None, refused: _inputs.Refused
) -> tuple[list[str], Integers, Integers]:
    if isinstance(first, str) or isinstance(second, str) or len(first) != len(second):
        raise QueryError(None, "first and second must be two lists of the same length")
    if words is None:
        words, numbers = _inputs.numbered_pairs(first, second, refused)
        return words, numbers[0], numbers[1]
    words = _inputs.words(words, "words")
    sides = [np.array(side, None if len(side) else np.intp) for side in (first, second)]
    for place, side in enumerate(sides):
        if side.dtype.kind not in "iu" or side.ndim != 1:
            raise QueryError(None, "with `words`, first and second must hold numbers into it")
        if len(side) and not 0 <= side.min() <= side.max() < len(words):
            is_outside = (side < 0) | (side >= len(words))
            for position in np.flatnonzero(is_outside).tolist():
                cause = f"{side[position]} is outside the {len(words):,} words"
                if refused is None:
                    raise QueryError(position, cause)
                refused.setdefault(position, cause)
            side = np.where(is_outside, len(words), side.astype(np.intp))
        sides[place] = side.astype(np.intp, copy=False)
    return [*words, _inputs.BLANK] if refused else words, sides[0], sides[1]
