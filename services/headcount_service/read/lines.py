"""What every reader yields."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from headcount_service.memory import Array
from headcount_service.words import Words, concatenate_words


class Lines(NamedTuple):
    """Lines of words, not yet normalised. Line i has lengths[i] words."""

    words: Words
    lengths: Array
    counts: Array
    """One a line, for counted rows. Empty for sentences, whose n-grams all count once."""

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (*self.words, self.lengths, self.counts))


def concatenate_lines(parts: Sequence[Lines]) -> Lines:
    return Lines(
        concatenate_words([part.words for part in parts]),
        np.concatenate([part.lengths for part in parts]),
        np.concatenate([part.counts for part in parts]),
    )
