"""What every reader yields."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from headcount_common.corpora.layers import NO_VALUE
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of, ranges_of
from headcount_service.native.words import Words, concatenate_words
from headcount_service.read.remarks import Remark

NO_TOKENIZER = ""


class Labels(NamedTuple):
    """A text for each line, or for none. A layer has one for each token."""

    names: Sequence[str] = ()
    of_line: Array = np.zeros(0, np.int64)

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Labels":
        numbers: dict[str, int] = defaultdict(count().__next__)
        of_line = np.fromiter(map(numbers.__getitem__, texts), np.int64, len(texts))
        return cls(list(numbers), of_line)

    def take(self, chosen: Array) -> "Labels":
        return self._replace(of_line=self.of_line[chosen])

    @classmethod
    def joined(cls, parts: Sequence["Labels"]) -> "Labels":
        numbers: dict[str, int] = {}
        of_line = []
        for names, own in parts:
            used, places = np.unique(own, return_inverse=True)
            new = [numbers.setdefault(names[number], len(numbers)) for number in used.tolist()]
            of_line.append(np.array(new, np.int64)[places])
        return cls(list(numbers), np.concatenate(of_line))


class Details(NamedTuple):
    """Of text that is kept: what is known of each token, sentence marks included."""

    is_joined: Array = np.zeros(0, np.bool_)
    """Whether no space follows it."""
    layers: Mapping[str, Labels] = {}

    def take(self, chosen: Array) -> "Details":
        if not len(self.is_joined):
            return self
        layers = {name: layer.take(chosen) for name, layer in self.layers.items()}
        return Details(self.is_joined[chosen], layers)

    def layer(self, name: str) -> Labels:
        return self.layers.get(name) or Labels([NO_VALUE], np.zeros(len(self.is_joined), np.int64))

    @classmethod
    def joined(cls, parts: Sequence["Details"]) -> "Details":
        names = dict.fromkeys(name for part in parts for name in part.layers)
        return cls(
            np.concatenate([part.is_joined for part in parts]),
            {name: Labels.joined([part.layer(name) for part in parts]) for name in names},
        )

    @property
    def nbytes(self) -> int:
        return self.is_joined.nbytes + sum(layer.of_line.nbytes for layer in self.layers.values())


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
    """Of text that is kept: each sentence's document, as its name and then a tab before each of
    its fields' names and values."""
    details: Details = Details()
    field_names: frozenset[str] = frozenset()
    """Of text that is kept: all that its documents have, kept or not."""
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
                tokens = ranges_of(starts[own], self.lengths[own])
                words, details = self.words.take(tokens), self.details.take(tokens)
                counts, of_line = (
                    of[own if len(of) else own[:0]] for of in (self.counts, self.sources.of_line)
                )
                sources = self.sources._replace(of_line=of_line)
                yield (
                    name,
                    Lines(words, self.lengths[own], counts, sources=sources, details=details),
                )

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (*self.words, self.lengths, self.counts, self.details))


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
        Details.joined([part.details for part in parts]),
        frozenset().union(*(part.field_names for part in parts)),
    )
    return lines, len(parts)
