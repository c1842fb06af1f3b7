"""Asking the count service about pairs of positions, and binning its answers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount_client import Client, IndexInfo, Pairs
from headcount_parser.arrays import Ints, numbered
from headcount_parser.errors import WrongCountsError
from headcount_parser.learning.tokens import Tokens
from headcount_parser.web_features.own_counts import COPIES, OwnCounts
from headcount_parser.web_features.spelling import spell_all

MAX_GAP = 3


class Lookup:
    """The counts of one batch of sentences."""

    def __init__(self, client: Client, tokens: Tokens) -> None:
        self.client = client
        index = client.info()
        self.max_gap = widest_gap(index)
        self.corpus_size = index.orders[1].total
        # The batch's distinct words, as the index spells them.
        self.words, self.word_of_type = numbered(spell_all(tokens.types, index))
        self.word_of_token = self.word_of_type[tokens.type_of[tokens.words]]
        self.word_at = np.append(self.word_of_type, -1)[tokens.type_of]
        self.own = None
        if COPIES in tokens:
            self.own = OwnCounts(client, tokens, self.words, self.word_of_token)

    def pairs(
        self, one: Ints, other: Ints, *, k: int = 0, among: Sequence[str] | None = None
    ) -> Pairs:
        """The counts of each two positions' words, in the order in which the sentence has them."""
        first, second = self.word_at[np.minimum(one, other)], self.word_at[np.maximum(one, other)]
        found = self.client.pairs(
            first, second, words=self.words, max_gap=self.max_gap, k=k, among=among
        )
        return self.own.taken_off(found, one, first, second) if self.own else found


class Arcs(NamedTuple):
    """Pairs of words with their counts. `numbers` are their places in the caller's list."""

    numbers: Ints
    head: Ints
    argument: Ints
    counts: Pairs


def widest_gap(index: IndexInfo) -> int:
    """The most words between two that the index can count. Refuses one without orders 1 to 3."""
    missing = next(n for n in range(1, MAX_GAP + 4) if n > MAX_GAP + 2 or not index.holds(n))
    if missing <= 3:
        held = ", ".join(map(str, sorted(index.orders)))
        raise WrongCountsError(
            f"web features need n-grams of the orders 1, 2 and 3, and the index {index.name} "
            f"holds only {held}; build or import it with {missing}-grams"
        )
    return missing - 3


def count_bin(counts: NDArray[np.int64], factor: float) -> Ints:
    """0 for no count, then 1, 2, ... for each power of `factor` that it reaches."""
    powers = factor ** np.arange(int(64 / np.log2(factor)) + 1)
    return np.searchsorted(powers, counts, side="right")
