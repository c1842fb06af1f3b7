"""Parsing from coarse to fine, with max-rule decoding (Petrov and Klein 2007)."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Lock
from typing import Any, NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_common.pools import in_order
from headcount_parser.arrays import Floats, Ints
from headcount_parser.constituency.grammar.chart import XBar, likely_forest
from headcount_parser.constituency.grammar.decoding import best_derivations
from headcount_parser.constituency.grammar.forest import (
    Rules,
    inside_scores,
    outside_scores,
    pruned,
)
from headcount_parser.constituency.grammar.lexicon import Lexicon
from headcount_parser.constituency.grammar.model import Grammar
from headcount_parser.formats.arguments import checked_words
from headcount_parser.formats.kbest import Candidates
from headcount_parser.formats.tree import Tree

LONGEST_SENTENCE = 200
"""Time grows with the cube of the length, so longer sentences are parsed in pieces."""
TOO_LONG, NO_PARSE = "too long", "no parse"
FLAT_LABEL = "X"

_NO_COUNTS = np.zeros((0, 0), np.float32)


class Pruning(NamedTuple):
    """The least that is kept: a tag's probability beside the best tag's; an edge's posterior."""

    tag: float
    first_pass: float
    later_passes: float


PRUNINGS = (Pruning(1e-4, 1e-5, 1e-5), Pruning(0.0, 1e-8, 1e-9))
"""Tried in turn, until one leaves a tree."""


class _Level(NamedTuple):
    rules: Rules
    substate: Ints
    """[symbol, substate of the full grammar]: its substate here."""
    totals: Floats


class GrammarParser:
    """Threads may share one."""

    def __init__(self, grammar: Grammar, prunings: Sequence[Pruning] = PRUNINGS) -> None:
        self._grammar, self._backbone, self._prunings = grammar, grammar.backbone, prunings
        counts, self._lexicon = grammar.counts(), Lexicon(grammar)
        self._pooled = self._lexicon.pooled(counts.words)
        columns = np.arange(counts.rules.shape[1])
        own = np.where(columns < counts.substates[:, None], columns, 0)
        # Coarser grammars are projections of the full one onto the substates of earlier cycles.
        self._levels = []
        for into in (own * 0, *grammar.ancestors[1:], own):
            coarse = counts.merged(self._backbone, into)
            rules = coarse.probabilities(self._backbone, grammar.settings.smoothing)
            self._levels.append(_Level(rules, into, coarse.totals(self._backbone)))
        unsplit = self._levels[0].rules
        weight = np.zeros(len(self._backbone.rules), np.float32)
        weight[np.diff(unsplit.first_row) > 0] = unsplit.weights[:, 0]
        self._xbar, self._lock = XBar.of(self._backbone, weight), Lock()
        self.fallbacks: Counter[str] = Counter()
        """How many sentences were TOO_LONG, and how many had NO_PARSE."""

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process lays the grammar out anew, and counts its own fallbacks."""
        return GrammarParser, (self._grammar, self._prunings)

    def parse(self, words: Sequence[str], k: int = 1) -> Candidates:
        """Up to k trees with distinct phrases. Any words get one, if only by a fallback."""
        words = checked_words(words)
        if not words:
            return Candidates([], [])
        too_long = len(words) > LONGEST_SENTENCE
        found = None if too_long else self._search(words, k)
        if found:
            return found
        with self._lock:
            self.fallbacks[TOO_LONG if too_long else NO_PARSE] += 1
        return Candidates([self._in_pieces(words) if too_long else self._flat(words)], [-math.inf])

    def parse_all(
        self, sentences: Iterable[Sequence[str]], k: int = 1, *, workers: int = 1
    ) -> Iterator[Candidates]:
        """In order, reading only a little ahead."""
        if workers == 1:
            yield from (self.parse(words, k) for words in sentences)
            return
        pool = ThreadPoolExecutor(workers)
        try:
            yield from in_order(pool, partial(self.parse, k=k), sentences, ahead=16 * workers)
        finally:
            pool.shutdown(cancel_futures=True)

    def _search(self, words: Sequence[str], k: int) -> Candidates | None:
        attempts = (self._attempt(words, k, pruning) for pruning in self._prunings)
        return next(filter(None, attempts), None)

    def _attempt(self, words: Sequence[str], k: int, pruning: Pruning) -> Candidates | None:
        place, entries, of_tag = self._lexicon.choices(words, pruning.tag)
        symbol = entries.tag + self._backbone.first_tag
        shares = self._lexicon.substate_shares(entries, self._pooled, self._levels[-1].totals)
        shares *= of_tag[:, None]
        unsplit = of_tag / self._levels[0].totals[symbol, 0]
        forest = likely_forest(self._xbar, place, symbol, unsplit, pruning.first_pass)
        if forest is None:
            return None
        for rules, substate, totals in self._levels[1:]:
            emissions = _emissions(shares, symbol, substate, totals)
            inside = inside_scores(forest, rules, emissions)
            log_total = inside.log_scale[forest.roots[0]]
            if not math.isfinite(log_total):
                return None
            _, posterior = outside_scores(forest, rules, inside, pruning.later_passes, _NO_COUNTS)
            forest, posterior = pruned(forest, posterior, pruning.later_passes)
        # Over half of the best trees differ only in their tags, and would crowd out the others.
        marks, log_posterior = self._backbone.marks(forest, place), np.log(posterior, dtype=float)
        derivations = best_derivations(forest, log_posterior, marks, len(words), k)
        if not len(derivations.roots):
            return None
        scores = inside_scores(derivations, rules, emissions).log_scale[derivations.roots]
        trees = list(self._backbone.trees(words, derivations))
        return Candidates(trees, np.minimum(scores - log_total, 0).tolist())

    def _in_pieces(self, words: Sequence[str]) -> Tree:
        """Each piece's phrases, side by side under the root."""
        tags, phrases, start = list[str](), list[tuple[str, int, int]](), 0
        while start < len(words):
            piece = words[
                start : start + _first_piece(words[start : start + LONGEST_SENTENCE // 2])
            ]
            found = self._search(piece, 1)
            tree = found.first if found else self._flat(piece)
            tags += tree.tags
            phrases += [(label, start + i, start + j) for label, i, j in tree.phrases]
            start += len(piece)
        return Tree(words, tags, phrases)

    def _flat(self, words: Sequence[str]) -> Tree:
        """Each word's likeliest tag, under one phrase X."""
        place, entries, _ = self._lexicon.choices(words, 1.0)
        best = entries.tag[np.searchsorted(place, np.arange(len(words)))]
        return Tree(
            words, [self._backbone.tags[tag] for tag in best], [(FLAT_LABEL, 0, len(words))]
        )


def _first_piece(words: Sequence[str]) -> int:
    """Up to the last of the strongest punctuation marks, if there are any."""
    for marks in ((".", "!", "?"), (";", ":"), (",",)):
        if ends := [end for end, word in enumerate(words, 1) if word in marks]:
            return ends[-1]
    return len(words)


@kernel
def _emissions(shares: Floats, symbol: Ints, substate: Ints, totals: Floats) -> Floats:
    """From p(tag, substate | word) in the full grammar to p(word | tag, substate) in a coarser one.

    That is up to a factor for each word, which all of a sentence's trees share.
    """
    emissions = np.zeros((len(shares), totals.shape[1]), np.float32)
    for leaf in range(len(shares)):
        for fine in range(shares.shape[1]):
            coarse = substate[symbol[leaf], fine]
            emissions[leaf, coarse] += shares[leaf, fine] / max(totals[symbol[leaf], coarse], 1e-6)
    return emissions
