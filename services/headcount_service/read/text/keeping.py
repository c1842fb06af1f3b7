"""What numbering the words would lose of a text that is kept."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.native.hashing import mix
from headcount_service.native.interning import hash_words
from headcount_service.native.memory import Array, wrapping_add
from headcount_service.native.words import Words
from headcount_service.read.lines import Details, Labels, Lines
from headcount_service.store.text import ODD, case_of


class Kept(NamedTuple):
    cases: Array
    """A code for each token."""
    spellings: Array
    """A line for each token whose case is ODD."""
    sources: Labels
    details: Details
    digest: int
    """A sum over the sentences with their sources, so that their order has no effect on it."""

    @classmethod
    def of(cls, lines: Lines, numbers: Array, originals: str, stored: str) -> "Kept":
        """The last two have a line for each number."""
        words = Words.from_lines(originals.encode())
        cases: Array = np.zeros(len(words.spans), np.uint8)
        if originals != stored:
            pairs = zip(originals.split("\n")[:-1], stored.split("\n"), strict=False)
            cases[:] = [one != other and case_of(one, other) for one, other in pairs]
        cases = cases.take(numbers)
        sources = hash_words(Words.of(lines.sources.names))[lines.sources.of_line]
        digest = sum_sentences(hash_words(words), numbers, lines.lengths, sources)
        spellings = words.take(numbers[cases == ODD]).lines()
        return cls(cases, spellings, lines.sources, lines.details, digest)

    @classmethod
    def joined(cls, parts: Sequence["Kept"]) -> "Kept":
        return cls(
            np.concatenate([part.cases for part in parts]),
            np.concatenate([part.spellings for part in parts]),
            Labels.joined([part.sources for part in parts]),
            Details.joined([part.details for part in parts]),
            sum(part.digest for part in parts) % (1 << 64),
        )


@kernel
def sum_sentences(hashes: Array, numbers: Array, lengths: Array, sources: Array) -> int:
    total = first = 0
    for sentence in range(len(lengths)):
        state, length = mix(sources[sentence], 1), lengths[sentence]
        for position in range(first, first + length):
            state = mix(mix(state, hashes[numbers[position]]), 1)
        total, first = wrapping_add(total, state), first + length
    return total
