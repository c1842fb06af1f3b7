"""Noticing counts that contain the treebank.

Every pair of a training sentence would then have a count, as no new sentence's has, and a model
would learn to trust that. So each sentence's own contribution is taken off its counts.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount_client import Client
from headcount_parser.arrays import Ints, offsets_of, spread
from headcount_parser.learning.tokens import Tokens
from headcount_parser.web_features.lookup import Lookup
from headcount_parser.web_features.own_counts import COPIES

_TELLING_WORDS = 8
"""A shorter sentence may be in the counts by chance."""
_TELLING_NGRAMS, _TELLING_BIGRAMS = 4, 6
_SURE, _LIKELY = 0.8, 0.5
"""Shares of n-grams that have a count. Some are lost where the text was split differently."""
_WORTH_MENDING = 0.05
_OWN_SHARE = 0.2
_RARE = 3
"""Times its count in the treebank. A commoner n-gram would be in the index anyway."""


class Overlap(NamedTuple):
    client: Client
    share: float
    """Of the treebank's longer sentences."""
    copies: int
    is_hidden: bool = False
    """Whether a cut-off hides single sentences. They are all taken to be there."""

    @classmethod
    def find(cls, client: Client, tokens: Tokens, *, is_likely: bool = False) -> "Overlap | None":
        """With `is_likely`, sentences that a cut-off would hide are taken to be there."""
        if not len(tokens.words):
            return None
        lookup = Lookup(client, tokens)
        found = _look_for_sentences(lookup, tokens)
        telling = tokens.lengths >= min(_TELLING_WORDS, tokens.lengths.max())
        inside = telling & found.is_sure
        if inside.sum() <= _WORTH_MENDING * telling.sum():
            is_hidden = not _whole_orders(lookup) and (
                is_likely or _holds_repeated_ngrams(lookup, tokens)
            )
            return cls(client, 1, 1, is_hidden) if is_hidden else None
        share = found.marks(inside[telling].mean())[telling].mean()
        return cls(client, float(share), int(np.quantile(found.least_count[inside], 0.25)))

    def remark(self, whose: str = "the treebank's") -> str:
        contain = "may contain" if self.is_hidden else f"contain {self.share:.0%} of"
        return (
            f"The counts {contain} {whose} sentences, "
            "so each is learnt from without its own contribution"
        )

    def marked(self, tokens: Tokens) -> Tokens:
        """The same tokens, which will be looked up without their own contribution."""
        inside: NDArray[np.bool_] = np.ones(len(tokens.lengths), bool)
        if not self.is_hidden:
            inside = _look_for_sentences(Lookup(self.client, tokens), tokens).marks(self.share)
        return tokens.adding({COPIES: self.copies * inside[tokens.sentence[tokens.words]]})


class _Found(NamedTuple):
    """By sentence."""

    share: NDArray[np.float64]
    is_sure: NDArray[np.bool_]
    least_count: Ints

    def marks(self, share_inside: float) -> NDArray[np.bool_]:
        """Where most sentences are in the counts, a doubtful one is too."""
        return self.share >= _LIKELY if share_inside > 0.5 else self.is_sure


def _whole_orders(lookup: Lookup) -> list[int]:
    """Those of two words or more that have no cut-off."""
    index = lookup.client.info()
    return [order for order in range(2, lookup.max_gap + 3) if index.cut_off(order) <= 1]


def _ngrams(lookup: Lookup, tokens: Tokens, order: int) -> tuple[Ints, list[tuple[str, ...]]]:
    """Each one's sentence, and its words. A shorter sentence is one n-gram."""
    words = [lookup.words[word] for word in lookup.word_of_token.tolist()]
    sizes = np.minimum(tokens.lengths, order)
    sentence, place = spread(tokens.lengths - sizes + 1)
    starts = offsets_of(tokens.lengths)[sentence] + place
    spans = zip(starts.tolist(), sizes[sentence].tolist(), strict=True)
    return sentence, [tuple(words[start : start + size]) for start, size in spans]


def _look_for_sentences(lookup: Lookup, tokens: Tokens) -> _Found:
    """The n-grams that only one sentence has all share its least count. A new one's have none."""
    order = max(_whole_orders(lookup), default=3)
    sentence, ngrams = _ngrams(lookup, tokens, order)
    counts, windows = lookup.client.counts(ngrams, tokenize=False), np.bincount(sentence)
    least = np.minimum.reduceat(
        np.where(counts > 0, counts, counts.max()), offsets_of(windows)[:-1]
    )
    missing = np.bincount(sentence, counts == 0)
    own = np.bincount(sentence, (counts > 0) & (counts == least[sentence]))
    telling = np.minimum(windows, _TELLING_BIGRAMS if order == 2 else _TELLING_NGRAMS)
    is_sure = (own >= np.maximum(telling, _OWN_SHARE * windows)) & (own >= _SURE * (own + missing))
    return _Found(1 - missing / windows, is_sure, least)


def _holds_repeated_ngrams(lookup: Lookup, tokens: Tokens) -> bool:
    """A cut-off hides single sentences, but not what the treebank itself has often enough."""
    client, index = lookup.client, lookup.client.info()
    uses = Counter(ngram for ngram in _ngrams(lookup, tokens, 3)[1] if len(ngram) == 3)
    repeated = [ngram for ngram, times in uses.items() if times >= index.cut_off(3)]
    ours = np.array([uses[ngram] for ngram in repeated], np.int64)
    theirs = client.counts(repeated, tokenize=False)
    rare = theirs <= _RARE * ours
    return bool(rare.sum() >= _TELLING_NGRAMS and (theirs >= ours)[rare].mean() >= _SURE)
