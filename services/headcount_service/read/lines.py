"""What every reader yields."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from headcount_service.native.memory import Array
from headcount_service.native.words import Words, concatenate_words
from headcount_service.read.remarks import Remark

NO_TOKENIZER = ""


class Lines(NamedTuple):
    """Lines of words, not yet normalised. Line i has lengths[i] words."""

    words: Words
    lengths: Array
    counts: Array
    """One a line, for counted rows. Empty for sentences, whose n-grams all count once."""
    remarks: tuple[Remark, ...] = ()
    tokenizers: tuple[tuple[str, str], ...] = ()
    """Of text: each tokenizer that split some, or NO_TOKENIZER, with a file that it split."""
    orders: tuple[tuple[str, int], ...] = ()
    """Of count files: each file, with each length that its rows have."""

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (*self.words, self.lengths, self.counts))


def take_lines(pieces: Iterator[Callable[[], Lines]], size: int) -> tuple[Lines, int] | None:
    """The next pieces' lines, until they fill `size` bytes, and the number of those pieces."""
    parts: list[Lines] = []
    for read_piece in pieces:
        parts.append(read_piece())
        if (size := size - parts[-1].nbytes) <= 0:
            break
    if not parts:
        return None
    lines = Lines(
        concatenate_words([part.words for part in parts]),
        np.concatenate([part.lengths for part in parts]),
        np.concatenate([part.counts for part in parts]),
        tuple(remark for part in parts for remark in part.remarks),
        tuple(dict(pair for part in parts for pair in part.tokenizers).items()),
        tuple({pair for part in parts for pair in part.orders}),
    )
    return lines, len(parts)
