"""What every reader yields."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of, ranges_of
from headcount_service.native.words import Words, concatenate_words
from headcount_service.read.remarks import Remark

NO_TOKENIZER = ""


class Labels(NamedTuple):
    """A text for each line, or for none."""

    names: Sequence[str] = ()
    of_line: Array = np.zeros(0, np.int64)

    @classmethod
    def joined(cls, parts: Sequence["Labels"]) -> "Labels":
        numbers: dict[str, int] = {}
        of_line = []
        for names, own in parts:
            used, places = np.unique(own, return_inverse=True)
            new = [numbers.setdefault(names[number], len(numbers)) for number in used.tolist()]
            of_line.append(np.array(new, np.int64)[places])
        return cls(list(numbers), np.concatenate(of_line))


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
    parts: Labels = Labels()
    """Of a corpus that is split."""
    sources: Labels = Labels()
    """Of text that is kept: each sentence's document."""
    bounded: Collection[int] = ()
    """Of one piece of a table: the orders whose counts it marks as lower bounds."""
    arcs_table: str | None = None
    """Of one piece of a table: its name, if it says that it counts arcs."""

    def by_part(self) -> Iterator[tuple[str, "Lines"]]:
        """Lines that are not split are the part with no name."""
        if not len(self.parts.of_line):
            yield "", self
            return
        order, starts = self.parts.of_line.argsort(kind="stable"), offsets_of(self.lengths)
        ends = np.bincount(self.parts.of_line).cumsum()
        for name, own in zip(self.parts.names, np.split(order, ends[:-1]), strict=False):
            if len(own):
                words = self.words.take(ranges_of(starts[own], self.lengths[own]))
                counts, of_line = (
                    of[own if len(of) else own[:0]] for of in (self.counts, self.sources.of_line)
                )
                sources = self.sources._replace(of_line=of_line)
                yield name, Lines(words, self.lengths[own], counts, sources=sources)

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
        Labels.joined([part.parts for part in parts]),
        Labels.joined([part.sources for part in parts]),
    )
    return lines, len(parts)
