"""Counts that contain the treebank.

Every pair of a training sentence would then have a count, as no new sentence's has, and a model
would learn to trust that. So each sentence's own contribution is taken off its counts.
"""

from collections.abc import Sequence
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
_SURE, _LIKELY = 0.8, 0.5
"""Shares of a sentence's longest n-grams. Some are lost where the text was split differently."""
_WORTH_MENDING = 0.05


class Overlap(NamedTuple):
    client: Client
    share: float
    """Of the treebank's longer sentences."""
    copies: int

    @classmethod
    def find(cls, client: Client, tokens: Tokens) -> "Overlap | None":
        if not len(tokens.words):
            return None
        found, least = _ngrams_found(client, tokens)
        telling = tokens.lengths >= min(_TELLING_WORDS, tokens.lengths.max())
        inside = telling & (found >= _SURE)
        if inside.sum() <= _WORTH_MENDING * telling.sum():
            return None
        return cls(client, inside.sum() / telling.sum(), int(np.quantile(least[inside], 0.25)))

    @property
    def remark(self) -> str:
        return (
            f"The counts contain {self.share:.0%} of the treebank's sentences, "
            "so each is learnt from without its own contribution"
        )

    def marked(self, tokens: Tokens) -> Tokens:
        """The same tokens, which will be looked up without their own contribution."""
        inside = _ngrams_found(self.client, tokens)[0] >= (_LIKELY if self.share > 0.5 else _SURE)
        return tokens.adding({COPIES: self.copies * inside[tokens.sentence[tokens.words]]})


def _ngrams_found(client: Client, tokens: Tokens) -> tuple[NDArray[np.float64], Ints]:
    """For each sentence: the share of its longest n-grams that have a count, and their least."""
    lookup = Lookup(client, tokens)
    words: Sequence[str] = [lookup.words[word] for word in lookup.word_of_token.tolist()]
    sizes = np.minimum(tokens.lengths, lookup.max_gap + 2)
    windows = tokens.lengths - sizes + 1
    sentence, place = spread(windows)
    starts = offsets_of(tokens.lengths)[sentence] + place
    spans = zip(starts.tolist(), sizes[sentence].tolist(), strict=True)
    counts = client.counts([words[start : start + size] for start, size in spans], tokenize=False)
    firsts = offsets_of(windows)[:-1]
    least = np.minimum.reduceat(np.where(counts > 0, counts, counts.max()), firsts)
    return np.bincount(sentence, counts > 0) / windows, least
