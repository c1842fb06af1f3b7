"""Why a count is zero, in words, with another way to ask where that finds something."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np

from headcount_service.engine.resolver import Resolved
from headcount_service.engine.subcorpus import Subcorpus
from headcount_service.errors import QueryError
from headcount_service.native.globs import ANY
from headcount_service.native.memory import Array
from headcount_service.patterns.advice import syntax_advice
from headcount_service.patterns.groups import Run
from headcount_service.patterns.notation import (
    Query,
    Slots,
    Term,
    Tokenized,
    choices_of,
    gap_of,
    is_literal,
    lengths_of,
    slots_of,
    written,
    written_choice,
)
from headcount_service.questions.index import Index
from headcount_service.questions.nearest import nearest_word, rejoined
from headcount_service.questions.trying import Remedy, Trying
from headcount_service.store.exactness import Exact
from headcount_service.store.manifest import Order
from headcount_service.work import Work

_ROWS_A_REASON = 500
_RESPELLED_ZEROS = 100
_SHORTEST_DOUBTED_WORD = 5


def reasons_for_zeros(
    trying: Trying, queries: Sequence[Query], totals: Array, asked: Resolved
) -> tuple[list[str | None], list[Remedy | None]]:
    """For each query, the reason and a remedy."""
    index, work = trying.index, trying.work
    zeros = zero_patterns(queries, totals, asked.tokens, work)
    lacking = set(asked.unknown)
    reasons = causes_of_zeros(index, trying.part, zeros, asked)
    remedies: dict[int, Remedy] = {}
    with suppress(QueryError):  # A hint is not worth refusing the request for.
        if not trying.part.is_whole:
            everywhere = replace(trying, part=index.whole)
            for position, count in everywhere.counts({at: queries[at] for at in zeros}).items():
                del zeros[position]
                reasons[position] += f"; in all documents it counts {count}"
        for position in list(zeros):
            work.charge(_ROWS_A_REASON, position)
            query = queries[position]
            if advice := syntax_advice(query, max(index.resolver.lengths), trying.finds):
                del zeros[position]
                reasons[position] = advice.text
                if found := trying.count(advice.query):
                    reasons[position] += f", which counts {found}"
                    remedies[position] = trying.remedy(advice.query)
        plain = {at: slots for at, slots in zeros.items() if at not in asked.grouped}
        for position, hint, remedy in _hints(trying, queries, zeros, plain):
            reasons[position] += f"; {hint}"
            remedies.setdefault(position, remedy)
        for position in islice([at for at in plain if at not in remedies], _RESPELLED_ZEROS):
            for hint, way in _respellings(trying, queries[position], zeros[position], lacking):
                reasons[position] += f"; {hint}"
                if way:
                    remedies.setdefault(position, trying.remedy(way))
    positions = range(len(totals))
    return list(map(reasons.get, positions)), list(map(remedies.get, positions))


def zero_patterns(
    queries: Sequence[Query], totals: Array, tokens: Tokenized, work: Work
) -> dict[int, Slots]:
    """By position, as they were looked up."""
    is_zero = totals == 0
    work.charge_each(_ROWS_A_REASON * is_zero.cumsum())
    return {
        position: (tokens and tokens[position]) or slots_of(queries[position])
        for position in np.flatnonzero(is_zero).tolist()
    }


def _hints(
    trying: Trying, queries: Sequence[Query], zeros: Collection[int], plain: dict[int, Slots]
) -> Iterator[tuple[int, str, Remedy]]:
    """What the options that were not given would find. `plain` are those without groups."""
    index = trying.index
    if not trying.any_case and not index.manifest.lowercase:
        in_any_case = replace(trying, any_case=True)
        for position, count in in_any_case.counts({at: queries[at] for at in zeros}).items():
            remedy = in_any_case.remedy(queries[position])
            yield position, f"ignoring case, it counts {count}", remedy
    if not trying.tokenize:
        split: dict[int, Query] = {
            position: written(again)
            for position, slots in plain.items()
            if (again := index.resolver.tokenizer.split_globs(slots, position, trying.work))
            != slots
            and index.resolver.holds(again)
        }
        for position, count in trying.counts(split).items():
            hint = f"tokenized as “{split[position]}”, it counts {count}"
            yield position, hint, trying.remedy(split[position])


def _respellings(
    trying: Trying, query: Query, slots: Slots, unknown: set[str]
) -> Iterator[tuple[str, str | None]]:
    """Hints, each with its pattern if that finds something."""
    index, any_case, work = trying.index, trying.any_case, trying.work
    if isinstance(query, str) and (way := rejoined(index, query, unknown, any_case, work)):
        if trying.tokenize is False:
            way = written(index.resolver.tokenizer.split(way, 0, work))
        if found := trying.count(way):
            yield f"“{way}” counts {found}", way
    # The nearest to unknown words, or to rare ones if that counts.
    words = {at: str(slot) for at, slot in enumerate(slots) if is_literal(slot)}
    spelled = {at: index.resolver.normalised(word) for at, word in words.items()}
    lacking = [at for at in words if spelled[at] in unknown]
    doubted = lacking or [at for at in words if len(words[at]) >= _SHORTEST_DOUBTED_WORD]
    nearest = {at: near for at in doubted if (near := nearest_word(index, spelled[at], work))}
    if not nearest:
        return
    way = written([nearest.get(at, slot) for at, slot in enumerate(slots)])
    if found := trying.count(way):
        yield f"“{way}” counts {found}", way
    elif lacking:
        yield f"the nearest is “{'” and “'.join(nearest.values())}”", None


def causes_of_zeros(
    index: Index, part: Subcorpus, zeros: Mapping[int, Slots], asked: Resolved
) -> dict[int, str]:
    """By position. A batch's words and lengths recur, so each is judged once."""
    orders, words_gap = index.orders, _gap(index.orders.values(), "nothing")
    unknown = set(asked.unknown)
    if not part.is_whole and not part.is_chosen.any():
        return dict.fromkeys(zeros, "no document has these values of its fields")

    def shown(word: str) -> str:
        return written_choice(word) if ANY in word else word

    @cache
    def is_missing(word: str) -> bool:
        return shown(index.resolver.normalised(word)) in unknown

    @cache
    def of_known_words(length: int) -> str:
        if not part.is_whole:
            return "these documents have no match"
        gap = _gap([orders[length]], f"no {length}-gram") if length in orders else None
        return f"the index {gap or 'has these words, but never in this sequence'}"

    def of_shapes(shapes: list[Run]) -> str:
        assert asked.coding
        if unmet := asked.coding.unmet_tests(shapes):
            return "; ".join(unmet)
        shared = set(shapes[0]).intersection(*shapes)
        words = [
            list(slot) if isinstance(slot, tuple) else slot for slot in shapes[0] if slot in shared
        ]
        return cause(words, max(map(len, shapes)))

    def cause(slots: Slots, length: int) -> str:
        lacking = [
            words for words in map(_words_of, slots) if words and all(map(is_missing, words))
        ]
        if not lacking:
            return of_known_words(length)
        missing = dict.fromkeys(f"“{shown(word)}”" for words in lacking for word in words)
        said = f"the index has no word {' or '.join(missing)}"
        return f"{said} (it {words_gap})" if words_gap else said

    return {
        position: of_shapes(asked.grouped[position])
        if position in asked.grouped
        else cause(slots, lengths_of(slots)[-1])
        for position, slots in zeros.items()
    }


def _words_of(slot: str | list[str] | None) -> list[str]:
    if isinstance(slot, Term):
        return [] if gap_of(slot) else choices_of(slot)
    return [slot] if isinstance(slot, str) else slot or []


def _gap(orders: Collection[Order], nothing: str) -> str | None:
    """Why the text may have what all these orders lack, if it may."""
    levels, cut_off = {order.exact for order in orders}, min(order.min_count for order in orders)
    if Exact.ALL in levels:
        return None
    if Exact.NONE in levels or cut_off == 1:
        return "was summed from counts that lack rare n-grams, so the text may still have this"
    return f"keeps {nothing} seen under {cut_off:,} times"
