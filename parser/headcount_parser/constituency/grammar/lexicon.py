"""How likely a word is under each tag and substate, for rare and unknown words too.

p(word | tag, x) is proportional to p(tag | word) p(x | tag, word) / p(tag, x). Both estimates start
from the rare words that look like this one, and move towards its own counts as those grow.
"""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from headcount_common.text.characters import index_spelling
from headcount_common.text.treebank_words import plain_spelling
from headcount_parser.arrays import Floats, Ints
from headcount_parser.constituency.grammar.model import Grammar
from headcount_parser.learning.tokens import folded

SHAPE, SUFFIX1, SUFFIX2, SUFFIX3, SUFFIX4, FOLDED, FORM = range(7)
"""Ever finer descriptions of a word. Only rare words count towards those before FOLDED."""

_RARE = 5
_TAG_PRIORS = {SHAPE: 1, SUFFIX1: 8, SUFFIX2: 8, SUFFIX3: 6, SUFFIX4: 5, FOLDED: 2, FORM: 0.7}
_MOST_FROM_OTHER_CASES = 0.6
"""However often `bill` was a noun, `Bill` may be a name."""
_ADDRESS = re.compile(r"^[@#]\w|://|^www\.|\w@\w|\.(com|org|edu|gov|net)\b")


class Entries(NamedTuple):
    """Tagged words."""

    tag: Ints
    descriptions: Ints
    """[entry, level]: the number of the word's description, or -1 for one never seen."""


class Lexicon:
    def __init__(self, grammar: Grammar) -> None:
        self._settings, self._first_tag = grammar.settings, grammar.backbone.first_tag
        self._tags = len(grammar.backbone.tags)
        self._numbers: list[dict[str, int]] = [{} for _ in _TAG_PRIORS]
        described = [
            [
                known.setdefault(key, len(known))
                for known, key in zip(self._numbers, keys, strict=True)
            ]
            for keys in map(_descriptions, grammar.words)
        ]
        self.entries = Entries(grammar.word_symbol - self._first_tag, np.array(described))
        """The treebank's own."""
        tag, descriptions = self.entries
        frequency, word = grammar.word_frequency, descriptions[:, FOLDED]
        rare = np.bincount(word, frequency)[word] <= _RARE
        self._pairs, self._members, self._tag_counts = [], [], []
        for level, column in enumerate(descriptions.T):
            # One more row, of zeros, answers for what was never seen.
            pairs, row = np.unique(column * self._tags + tag, return_inverse=True)
            counted = (rare | (level >= FOLDED)).astype(np.float32)
            members = csr_array((counted, (row, np.arange(len(row)))), (len(pairs) + 1, len(row)))
            tags = np.zeros((column.max() + 2, self._tags), np.float32)
            np.add.at(tags, (column, tag), counted * frequency.astype(np.float32))
            self._pairs.append(np.append(pairs, np.iinfo(np.int64).max))
            self._members.append(members)
            self._tag_counts.append(tags)
        self._tag_shares = np.bincount(tag, frequency) / frequency.sum()

    def choices(self, words: Sequence[str], threshold: float) -> tuple[Ints, Entries, Floats]:
        """Each likely tag of each word: the word's place, the entry, and p(tag | word)."""
        descriptions = np.array(
            [
                [known.get(key, -1) for known, key in zip(self._numbers, keys, strict=True)]
                for keys in map(_descriptions, words)
            ]
        )
        shares = self._tag_shares[None, :]
        for level, prior in _TAG_PRIORS.items():
            counts = self._tag_counts[level][descriptions[:, level]]
            if level == FOLDED:
                counts = counts - self._tag_counts[FORM][descriptions[:, FORM]]
            seen = counts.sum(axis=1, keepdims=True)
            trust = (seen / (seen + prior)).clip(
                0, _MOST_FROM_OTHER_CASES if level == FOLDED else 1
            )
            shares = trust * counts / seen.clip(1) + (1 - trust) * shares
        place, tag = np.nonzero(shares >= threshold * shares.max(axis=1, keepdims=True))
        return place, Entries(tag, descriptions[place]), shares[place, tag].astype(np.float32)

    def pooled(self, word_counts: Floats) -> dict[int, Floats]:
        """Substate counts, summed over the words that share a tag and a description."""
        return {level: self._members[level] @ word_counts for level in self._substate_priors()}

    def substate_shares(
        self, entries: Entries, pooled: dict[int, Floats], totals: Floats
    ) -> Floats:
        """p(x | tag, word). `totals` are the counts of each symbol's substates."""
        of_tag = (totals / totals.sum(axis=1, keepdims=True).clip(1e-9))[
            entries.tag + self._first_tag
        ]
        shares = of_tag
        for level, prior in self._substate_priors().items():
            pairs, wanted = (
                self._pairs[level],
                entries.descriptions[:, level] * self._tags + entries.tag,
            )
            row = np.searchsorted(pairs, wanted)
            counts = pooled[level][np.where(pairs[row] == wanted, row, -1)]
            counts += np.float32(prior) * shares
            shares = counts / counts.sum(axis=1, keepdims=True).clip(1e-30)
        smoothing = np.float32(self._settings.word_smoothing)
        smoothed: Floats = (1 - smoothing) * shares + smoothing * of_tag
        return smoothed

    def _substate_priors(self) -> dict[int, float]:
        prior = self._settings.word_prior
        return {SHAPE: 10 * prior, SUFFIX2: 10 * prior, FOLDED: prior, FORM: 5 * prior}


def _descriptions(word: str) -> tuple[str, ...]:
    # Cutting a very long token here bounds the cache's memory too.
    return _short_descriptions(word if len(word) <= 60 else word[:30] + word[-30:])


@lru_cache(maxsize=1 << 16)
def _short_descriptions(word: str) -> tuple[str, ...]:
    form, lower = index_spelling(word), folded(plain_spelling(word))
    shape = _shape(form)
    return shape, *(f"{shape} {lower[-size:]}" for size in (1, 2, 3, 4)), lower, form


def _shape(word: str) -> str:
    if _ADDRESS.search(word):
        return "address" + word[0] * (word[0] in "@#")
    if word.isupper():
        case = "upper" if len(word) > 1 else "initial"
    elif word[:1].isupper():
        case = "capital"
    else:
        case = "lower" if any(map(str.isalpha, word)) else "none"
    return case + "0" * any(map(str.isdigit, word)) + "-" * ("-" in word)
