"""The words that go with patterns."""

from typing import Annotated, Literal

import numpy as np
from pydantic import ConfigDict, Field

from headcount_client import Collocations
from headcount_service.engine import neighbours
from headcount_service.engine.collocates import (
    MAX_WINDOW,
    Ranking,
    collocates_batch,
    find_collocates,
    scores_of,
    window_lengths,
)
from headcount_service.engine.fillers import spelled
from headcount_service.engine.measures import MEASURES
from headcount_service.engine.resolver import Resolved
from headcount_service.engine.search import Search, interleaved
from headcount_service.engine.subcorpus import Subcorpus
from headcount_service.engine.variants import written_slots
from headcount_service.errors import QueryError
from headcount_service.native.memory import Array
from headcount_service.patterns.parsing import describe_orders
from headcount_service.questions.index import Index
from headcount_service.questions.pattern_question import PatternQuestion
from headcount_service.questions.question import (
    AboutCounts,
    ByLayer,
    Count,
    MinCount,
    Most,
    WordsOnly,
)
from headcount_service.questions.top import TopQuestion
from headcount_service.questions.warming import Blanks
from headcount_service.store.exactness import Exact
from headcount_service.store.layers import Layer
from headcount_service.work import Work

Window = Annotated[int, Field(ge=0, le=MAX_WINDOW, description="The window's places on this side.")]
_DEPENDENTS = "“{}” with left 0 and right 1 ranks the dependents"
_HEADS = "“{}” with left 1 and right 0 ranks the heads"


class AboutCollocates(AboutCounts):
    token_total: Count = Field(description="The size of the corpus, as the scores take it.")


class CollocatesQuestion(PatternQuestion):
    """The words that go most strongly with each query."""

    model_config = ConfigDict(
        json_schema_extra={"examples": [{"queries": ["raising"], "left": 0, "right": 1}]}
    )
    ANSWER = Collocations
    ABOUT = AboutCollocates
    TOTAL = "total"

    left: Window = MAX_WINDOW
    right: Window = MAX_WINDOW
    measure: Literal["logdice", "mi", "tscore", "loglikelihood"] = "logdice"
    min_count: MinCount = 5
    k: Most = 20
    words_only: WordsOnly = False
    by: ByLayer = None

    def find(self, index: Index, part: Subcorpus, asked: Resolved, work: Work) -> Collocations:
        if not (places := self.left + self.right):
            raise QueryError(None, "the window is empty; left or right must be 1 or more")
        tokens, measure = index.frequencies_in(part, work).tokens, MEASURES.index(self.measure)
        arcs, layer = index.manifest.arcs, index.layer(self.by)
        ranking = Ranking(self.left, self.right, measure, self.min_count, tokens, arcs)
        if arcs:
            asked = _failing_all_but_half_arcs(index, asked, places, work)
        lengths = window_lengths(asked.batch, ranking)
        asked = _failing_wide_windows(index, asked, lengths)
        search = Search(part, asked.batch, asked.programs, work, needs_positions=not layer.is_word)
        totals, offsets, rows = self._rank(index, search, ranking, layer, asked)
        scores = scores_of(rows, totals.repeat(np.diff(offsets)), ranking)
        ids, counts, word_counts = rows.T.copy()
        words, numbers = spelled(index.layers, ids, layer)

        inexact = [length for length, level in index.exact.items() if level is not Exact.ALL]
        counts_at_least = asked.patterns.any_by_query(np.isin(lengths, inexact).sum(axis=1))
        counts_at_least[list(asked.partial)] = True
        at_least = index.bounds(asked, totals, self.ignore_case).total
        word_counts_at_least = np.full(len(ids), index.exact[1] is Exact.NONE)
        if index.exact[1] is Exact.FOUND:
            word_counts_at_least = index.word_counts(ids, Work()) == 0
        approximate = np.repeat(at_least | counts_at_least, np.diff(offsets)) | word_counts_at_least
        if self.measure != "logdice" and index.exact[1] is not Exact.ALL:
            approximate[:] = True  # The others rest on the size of the corpus too.
        values = {
            "total": totals,
            "total_at_least": at_least,
            "offsets": offsets,
            "word": numbers,
            "count": counts,
            "at_least": counts_at_least,
            "word_count": word_counts,
            "word_count_at_least": word_counts_at_least,
            "score": scores,
            "score_approximate": approximate,
        }
        return Collocations(values, words=words, about={"token_total": tokens})

    def _rank(
        self, index: Index, search: Search, ranking: Ranking, layer: Layer, asked: Resolved
    ) -> tuple[Array, Array, Array]:
        """The totals, and what `find_collocates` gives."""
        totals, work = search.table_counts(asked.failures), search.work
        allowed = index.allowed(work, words_only=self.words_only)
        found: tuple[Array, Array] = np.zeros(search.size + 1, np.int64), np.zeros((0, 3), np.int64)
        if batch := search.for_tables:
            letters = allowed.alphanumerics
            found = find_collocates(
                index.store, batch, totals, ranking, self.k, letters, work, asked.failures
            )
        if search.uses_text:
            more = neighbours.find_neighbours(search, ranking, self.k, layer, allowed, layer)
            rows = more.rows[:, neighbours.VALUE : neighbours.USES + 1]
            totals, found = totals + more.totals, interleaved(*found, more.offsets, rows)
        return totals, *found

    @staticmethod
    def warm(blanks: Blanks) -> None:
        row, rows, flags = blanks.row, blanks.rows, blanks.flags
        reader, readers, batch = blanks.reader, blanks.readers, blanks.batch
        ranking = Ranking(0, 0, 0, 0, 0, False)
        collocates_batch(
            reader, readers, batch, flags, row, ranking, rows, flags, row, rows, *blanks.part
        )
        scores_of(rows, row, ranking)


def _failing_wide_windows(index: Index, asked: Resolved, lengths: Array) -> Resolved:
    """`lengths` has the order that each shape needs for each distance."""
    orders, causes = index.resolver.lengths, {}
    is_held = np.isin(lengths, list(orders))
    for position in np.flatnonzero(asked.patterns.any_by_query((~is_held).sum(axis=1))).tolist():
        shapes = slice(*asked.patterns.queries[position : position + 2])
        causes[position] = (
            f"a window of {lengths.shape[1]} beside this pattern needs order "
            f"{lengths[shapes].max()}, but {describe_orders(orders)}"
        )
        if widest := int(is_held[shapes].all(axis=0).argmin()):
            causes[position] += f"; set left and right to {widest} at most"
    return asked.failing(causes)


def _failing_all_but_half_arcs(index: Index, asked: Resolved, places: int, work: Work) -> Resolved:
    """Arcs are `head relation dependent`. Beside other patterns stand relations, not collocates."""
    patterns, causes = asked.patterns, dict[int, str]()
    unfit = np.flatnonzero((np.diff(patterns.shapes) != 2) | (places > 1)).tolist()
    words = patterns.words.strings() if unfit else []
    for shape in unfit:
        position = patterns.query_of(shape)
        if position not in causes and position not in asked.failures:
            causes[position] = _advice_on_arcs(index, written_slots(patterns, shape, words), work)
        if not asked.failures.report:
            break
    return asked.failing(causes)


def _advice_on_arcs(index: Index, tokens: list[str], work: Work) -> str:
    is_half = len(tokens) == 2
    given = " ".join(tokens) if is_half else tokens[0]
    question = TopQuestion.model_construct(queries=[f"{given} *", f"* {given}"], k=1)
    asked = index.resolver.look_up(question.queries, None, False, work)
    after, before = (found.top for found in question.find(index, index.whole, asked, work))
    forms = []
    if after:
        forms.append(_DEPENDENTS.format(given if is_half else f"{given} {after[0].fill[-1]}"))
    if before:
        forms.append(_HEADS.format(given if is_half else f"{before[0].fill[0]} {given}"))
    return (
        "this index counts arcs, so a pattern needs a word and a relation, and a window of one "
        f"place beside the relation: {'; '.join(forms) or _DEPENDENTS.format('HEAD RELATION')}"
    )
