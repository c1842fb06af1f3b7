"""An index that answers batches."""

from collections.abc import Sequence
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import TypedDict, Unpack

import numpy as np

from headcount_service.engine.asking import Asked, Asking
from headcount_service.engine.bounds import Bounds, lower_bounds
from headcount_service.engine.collocates import MAX_WINDOW, Ranking, find_collocates, window_lengths
from headcount_service.engine.counting import (
    count_all,
    count_all_gaps,
    naming_queries,
    summed_by_query,
)
from headcount_service.engine.examples import find_examples
from headcount_service.engine.fillers import Allowed, find_fillers, spelled
from headcount_service.engine.frequencies import FrequencyReader
from headcount_service.engine.keywords import Contrast, find_keywords
from headcount_service.engine.lookup import Batch, find_ids, unknown_words
from headcount_service.engine.measures import LOG_DICE, MEASURES
from headcount_service.engine.overlap import find_overlaps
from headcount_service.engine.pairs import check_pairs, find_contexts
from headcount_service.engine.results import (
    Collocates,
    Counts,
    Examples,
    Keywords,
    Overlaps,
    Pairs,
    Tops,
)
from headcount_service.engine.sampling import Page
from headcount_service.engine.variants import as_columns, best_variants
from headcount_service.errors import QueryError, WorkLimitError
from headcount_service.native.letters import alphanumerics
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of
from headcount_service.patterns.notation import Query
from headcount_service.patterns.parsing import describe_orders, parse_words
from headcount_service.questions.arcs import check_window_of_arcs
from headcount_service.store.exactness import Exact
from headcount_service.store.files import IndexFiles
from headcount_service.store.opening import Store
from headcount_service.store.text import GAP_ORDER
from headcount_service.store.vocabulary import UNKNOWN
from headcount_service.work import Work, spend

_ROWS_A_VARIANT = 300


class Options(TypedDict, total=False):
    """How patterns are read."""

    ignore_case: bool
    tokenize: bool | None
    """By default, strings are tokenized if the index is of raw text."""
    as_typed: bool
    """Makes that the default for any index."""
    work: Work


class Index:
    """Safe to share between threads; the kernels release the GIL."""

    def __init__(self, source: Path | IndexFiles) -> None:
        self._store = Store(source)
        self.folder = self._store.folder
        self.manifest = self._store.manifest
        self.asking = Asking(self._store)
        self.frequencies = FrequencyReader(self._store)
        self.orders = self.manifest.answered_orders
        self.exact = {length: order.exact for length, order in self.orders.items()}
        if self.manifest.text:
            self.exact |= dict.fromkeys(range(1, GAP_ORDER + 1), Exact.ALL)

    def preload(self) -> None:
        """Bring the whole index into memory. Queries may run meanwhile."""
        self._store.preload()
        if 1 in self.manifest.orders:
            self.frequencies.get()

    def counts(self, queries: Sequence[Query], **options: Unpack[Options]) -> Counts:
        asked, work = self._ask(queries, options)
        counts = count_all(self._store, asked.batch, work)
        return Counts(counts, asked.unknown, asked.tokens, self._bounds(asked, counts, options)[0])

    def top(
        self,
        queries: Sequence[Query],
        k: int,
        *,
        among: Sequence[str] | None = None,
        words_only: bool = False,
        **options: Unpack[Options],
    ) -> Tops:
        """`among` and `words_only` limit the fillers listed, but not `total` and `distinct`."""
        asked, work = self._ask(queries, options, k)
        shown = asked.patterns.wildcards | asked.patterns.terms
        allowed = self._allowed(among, words_only, options.get("ignore_case", False), work)
        found = find_fillers(self._store, asked.batch, shown, k, allowed, work, work.fillers)
        total, distinct, offsets, fillers = found
        words, fill = spelled(self._store, fillers[:, 1:])
        listed = offsets, fillers[:, 0].copy(), fill, words
        bounds = self._bounds(asked, total, options)
        return Tops(total, distinct, *listed, asked.unknown, asked.tokens, *bounds)

    def variants(self, queries: Sequence[Query], k: int, **options: Unpack[Options]) -> Tops:
        """As `top`, but each filler is a whole variant, as the tokens of a pattern."""
        asked, work = self._ask(queries, options, k)
        patterns, shapes = asked.patterns, Batch.of_shapes(*asked.batch[1:])
        with naming_queries(asked.batch.queries):
            found = find_fillers(
                self._store, shapes, patterns.terms, k, Allowed(), work, work.fillers
            )
            work.charge_each(_ROWS_A_VARIANT * found.offsets[1:])
        words, fill = spelled(self._store, found.fillers[:, 1:])
        fills = [[words[word] for word in own if word >= 0] for own in fill.tolist()]
        fillers = list(zip(fills, found.fillers[:, 0].tolist(), strict=True))
        by_shape = [fillers[start:end] for start, end in pairwise(found.offsets.tolist())]
        listed = as_columns(best_variants(patterns, by_shape, k))
        total, distinct = (summed_by_query(own, patterns.queries) for own in found[:2])
        bounds = self._bounds(asked, total, options, variants=True)
        return Tops(total, distinct, *listed, asked.unknown, asked.tokens, *bounds)

    def collocates(
        self,
        queries: Sequence[Query],
        k: int,
        *,
        left: int = MAX_WINDOW,
        right: int = MAX_WINDOW,
        measure: str = MEASURES[0],
        min_count: int = 5,
        words_only: bool = False,
        **options: Unpack[Options],
    ) -> Collocates:
        if not left + right:
            raise QueryError(None, "the window is empty; left or right must be 1 or more")
        asked, work = self._ask(queries, options, k)
        frequencies = self.frequencies.get(work)
        ranking = Ranking(
            left, right, MEASURES.index(measure), min_count, frequencies.tokens, self.manifest.arcs
        )
        if self.manifest.arcs:
            check_window_of_arcs(asked.patterns, left + right, partial(self.top, k=1, work=work))
        lengths = self._check_window(asked, ranking)
        totals = count_all(self._store, asked.batch, work)
        letters = self._allowed(None, words_only, False, work).alphanumerics
        offsets, rows, scores = find_collocates(
            self._store, asked.batch, totals, ranking, k, letters, work
        )
        words, numbers = spelled(self._store, rows[:, 0])
        is_short = np.isin(lengths, [n for n in self.exact if self.exact[n] is not Exact.ALL])
        counts_at_least = asked.patterns.any_by_query(is_short.sum(axis=1))
        counts_at_least[list(asked.partial)] = True
        at_least = self._bounds(asked, totals, options).total
        word_counts_at_least = np.full(len(rows), self.exact[1] is Exact.NONE)
        word_counts_at_least |= self._word_counts(rows[:, 0].copy(), Work()) == 0
        approximate = np.repeat(at_least | counts_at_least, np.diff(offsets)) | word_counts_at_least
        if measure != MEASURES[LOG_DICE] and self.exact[1] is not Exact.ALL:
            approximate[:] = True  # The others rest on the size of the corpus too.
        return Collocates(
            total=totals,
            offsets=offsets,
            words=[words[number] for number in numbers.tolist()],
            counts=rows[:, 1],
            word_counts=rows[:, 2],
            scores=scores,
            unknown=asked.unknown,
            tokens=asked.tokens,
            at_least=at_least,
            collocates_at_least=counts_at_least,
            word_counts_at_least=word_counts_at_least,
            scores_approximate=approximate,
        )

    def keywords(
        self,
        reference: "Index",
        k: int,
        *,
        order: int = 1,
        min_count: int = 5,
        words_only: bool = False,
        work: Work | None = None,
    ) -> Keywords:
        work = work or Work()
        if self.manifest.lowercase != reference.manifest.lowercase:
            cause = "one index is lower-cased and the other is not, so their words would not match"
            remedy = "fold the other with `headcount import INDEX --lowercase --out FOLDED`"
            raise QueryError(None, f"{cause}; {remedy}")
        if order > 1 and self.manifest.arcs != reference.manifest.arcs:
            cause = "one index counts arcs and the other running text, so only their words compare"
            raise QueryError(None, f"{cause}; set the order to 1")
        for index, which in (self, "index"), (reference, "reference"):
            if order not in (orders := index.manifest.orders):
                raise QueryError(
                    None, f"the {which} lacks order {order}: {describe_orders(orders)}"
                )
        if not all(sizes := [index.frequencies.get(work).words for index in (self, reference)]):
            raise QueryError(None, "one of the indexes has no words, only punctuation")
        if k > work.fillers:
            raise work.refusal(0)
        letters = self._allowed(None, words_only, False, work).alphanumerics
        with self._store.reader() as reader, reference._store.reader() as other:
            contrast = Contrast(order, min_count, *sizes)
            rows, scores = find_keywords(reader, other, contrast, k, letters, work.meter)
        if not spend(work.meter, 0):
            cause = f"ranking these passes the work limit of {work.rows:,} rows; raise min_count"
            raise WorkLimitError(None, cause)
        words, fill = spelled(self._store, rows[:, :order])
        ngrams = [[words[word] for word in own] for own in fill.tolist()]
        return Keywords(ngrams, rows[:, -2], rows[:, -1], scores)

    def examples(
        self,
        queries: Sequence[Query],
        k: int,
        *,
        offset: int = 0,
        seed: int = 0,
        cursor: int = 0,
        **options: Unpack[Options],
    ) -> Examples:
        """Each seed puts all of a query's matches in a random order, of which this is a page."""
        self.check_text("examples")
        asked, work = self._ask(queries, options, k)
        totals = count_all(self._store, asked.batch, work)
        page = Page(int(seed), int(cursor), int(offset))
        found = find_examples(self._store, asked.batch, totals, k, page, work)
        return Examples(
            totals, *found, asked.unknown, asked.tokens, np.zeros(len(totals), np.bool_)
        )

    def overlaps(
        self, documents: Sequence[Sequence[str]], n: int, *, work: Work | None = None
    ) -> Overlaps:
        self.check_text("overlaps")
        work, offsets = work or Work(), offsets_of(np.array([*map(len, documents)], np.int64))
        words = parse_words(list(chain.from_iterable(documents)), self.asking.normalised)
        with self._store.reader() as reader:
            _, ids = find_ids(reader, words, False, work)
        return find_overlaps(self._store, offsets, ids, n, work)

    def pairs(
        self,
        words: Sequence[str],
        first: Array,
        second: Array,
        *,
        max_gap: int = 3,
        k: int = 0,
        among: Sequence[str] | None = None,
        work: Work | None = None,
    ) -> Pairs:
        """`first` and `second` are numbers in `words`."""
        check_pairs(self.asking.lengths, len(words), first, second, max_gap, k)
        work = work or Work()
        parsed = parse_words(words, self.asking.normalised)
        with self._store.reader() as reader:
            _, ids = find_ids(reader, parsed, False, work)
        word_counts = self._word_counts(ids, work)
        pairs = np.stack([ids[first], ids[second]])
        gaps = count_all_gaps(self._store, pairs, max_gap, work)
        allowed = self._allowed(among, False, False, work)
        listed, contexts = find_contexts(self._store, pairs, k, allowed, work)
        return Pairs(gaps, word_counts, unknown_words(parsed, ids == UNKNOWN), listed, *contexts)

    def check_text(self, wanted: str) -> None:
        if self.manifest.text:
            return
        if self.manifest.arcs:
            remedy = "build another from the same CoNLL-U, with --keep-text in place of --arcs"
        else:
            remedy = "make one from the text with `headcount build FILES --keep-text --out INDEX`"
        raise QueryError(None, f"{wanted} need the text, and this index has only counts; {remedy}")

    def _ask(self, queries: Sequence[Query], options: Options, k: int = 1) -> tuple[Asked, Work]:
        if k < 1:
            raise QueryError(None, f"k is {k}, and must be 1 or more")
        work, any_case = options.get("work") or Work(), options.get("ignore_case", False)
        tokenize, as_typed = options.get("tokenize"), options.get("as_typed", False)
        return self.asking.look_up(queries, tokenize, any_case, work, as_typed=as_typed), work

    def _bounds(
        self, asked: Asked, totals: Array, options: Options, *, variants: bool = False
    ) -> Bounds:
        any_case = options.get("ignore_case", False)
        bounds = lower_bounds(
            asked.patterns, totals, self.exact, ignore_case=any_case, variants=variants
        )
        for position in asked.partial:
            bounds.total[position] = bounds.fillers[position] = True
        return bounds

    def _allowed(
        self, among: Sequence[str] | None, words_only: bool, any_case: bool, work: Work
    ) -> Allowed:
        allowed = Allowed(alphanumerics=alphanumerics()) if words_only else Allowed()
        if among is None:
            return allowed
        with self._store.reader() as reader:
            _, ids = find_ids(reader, parse_words(among, self.asking.normalised), any_case, work)
        mask = np.zeros(ids.max(initial=0) + 1, np.bool_)
        mask[ids[ids != UNKNOWN]] = True
        return allowed._replace(among=mask)

    def _word_counts(self, ids: Array, work: Work) -> Array:
        steps = np.arange(len(ids) + 1)
        return count_all(self._store, Batch.of_shapes(steps, steps, ids), work)

    def _check_window(self, asked: Asked, ranking: Ranking) -> Array:
        lengths = window_lengths(asked.batch, ranking)
        if not (held := np.isin(lengths, list(self.asking.lengths))).all():
            position = asked.patterns.query_of(int(held.all(axis=1).argmin()))
            own = slice(*asked.patterns.queries[position : position + 2])
            widest = int(held[own].all(axis=0).argmin())
            cause = (
                f"a window of {lengths.shape[1]} beside this pattern needs order "
                f"{lengths[own].max()}, but {describe_orders(self.asking.lengths)}"
            )
            if widest:
                cause += f"; set left and right to {widest} at most"
            raise QueryError(position, cause)
        return lengths
