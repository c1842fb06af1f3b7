"""The queries behind an arc's features, in the form in which a person would type them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from headcount_client import Pairs
from headcount_parser.arrays import Ints
from headcount_parser.web_features.association import expected_counts
from headcount_parser.web_features.features import Evidence, WebFeatures
from headcount_parser.web_features.lookup import Lookup

_SYNTAX = re.compile(r"[*|\\]")


class Counted(NamedTuple):
    slots: list[str | None]
    """The query in its list form, with None for a wildcard."""
    frequency: int
    at_least: bool
    expected: float | None = None
    """The count by chance, from the two words' own counts."""

    @property
    def pattern(self) -> str:
        return pattern_of(self.slots)


def pattern_of(slots: Sequence[str | None]) -> str:
    return " ".join("*" if slot is None else _SYNTAX.sub(r"\\\g<0>", slot) for slot in slots)


def queries_behind(web: WebFeatures, evidence: Evidence) -> dict[int, list[Counted]]:
    """By each pair's place in the list that `evidence` was fetched for."""
    queries: dict[int, list[Counted]] = {}
    for number, counted in (*_gaps(evidence), *_paraphrases(web, evidence)):
        queries.setdefault(number, []).append(counted)
    return queries


def _gaps(evidence: Evidence) -> Iterator[tuple[int, Counted]]:
    lookup, _, direct, indirect, partners = evidence
    asked = [(indirect, partners[indirect.argument])] if indirect else []
    for arcs, other in (*asked, (direct, direct.argument)):
        rows = _described(lookup, arcs.head, other, arcs.counts)
        for number, own in zip(arcs.numbers.tolist(), rows, strict=True):
            yield from ((number, counted) for counted in own)


def gap_queries(lookup: Lookup, one: Ints, other: Ints) -> Iterator[list[Counted]]:
    """For each two positions, their words' count at each gap."""
    return _described(lookup, one, other, lookup.pairs(one, other))


def _described(lookup: Lookup, one: Ints, other: Ints, counts: Pairs) -> Iterator[list[Counted]]:
    expected = expected_counts(counts, lookup.corpus_size).tolist()
    at_least = counts.gaps_at_least.tolist()
    for row, gaps in enumerate(counts.gaps.tolist()):
        first, second = _in_order(lookup, one[row], other[row])
        yield [
            Counted([first, *[None] * gap, second], count, at_least[row][gap], expected[row])
            for gap, count in enumerate(gaps)
        ]


def _paraphrases(web: WebFeatures, evidence: Evidence) -> Iterator[tuple[int, Counted]]:
    if not web.paraphrases:
        return
    lookup, tokens, arcs, *_ = evidence
    for row, place, word, count in np.transpose(web.paraphrases.trigrams(tokens, arcs)).tolist():
        slots = _in_order(lookup, arcs.head[row], arcs.argument[row])
        slots.insert(place, web.paraphrases.words[word])
        yield int(arcs.numbers[row]), Counted(slots, count, arcs.counts.exact[3] == "none")


def _in_order(lookup: Lookup, one: int, other: int) -> list[str | None]:
    return [lookup.words[lookup.word_at[position]] for position in sorted((one, other))]
