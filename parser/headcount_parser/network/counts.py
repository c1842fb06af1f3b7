"""What a network asks of the counts, and the real numbers that it makes of the answers."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from headcount_client import IndexInfo
from headcount_parser.arrays import Floats, Ints
from headcount_parser.learning.blas import matmul
from headcount_parser.learning.tokens import Tokens
from headcount_parser.web_features.lookup import Lookup
from headcount_parser.web_features.trained import TrainedCounts
from headcount_parser.web_features.vectors import WordVectors

REACH = 16
"""Words further apart are not looked up, so look-ups grow only with a sentence's length."""
_PRIOR = 0.25
_WORDS_A_REQUEST = 50_000


class CountInputs(NamedTuple):
    """By position. Counts are scaled to a corpus of the size that the network was trained with."""

    vectors: Floats
    words: Floats
    gaps: Floats
    """[position, distance to the later word less 1, gap]"""
    corpus_size: int

    def without_pairs(self) -> "CountInputs":
        return self._replace(words=self.words * 0, gaps=self.gaps * 0)

    def without_vectors(self) -> "CountInputs":
        return self._replace(vectors=self.vectors * 0)


@dataclass(frozen=True)
class NetworkCounts(TrainedCounts):
    corpus_size: int
    case: str
    commonest: dict[str, float]
    """Some words' shares of the corpus, by which another index is judged."""
    gaps: int
    """How many gaps each pair is counted at. 0 for a network that reads no pairs."""
    vectors: WordVectors | None

    def fetch(self, lookup: Lookup, tokens: Tokens) -> CountInputs:
        size, scale = tokens.nowhere + 1, self.corpus_size / lookup.corpus_size
        vectors = np.zeros((size, self.vectors.dimensions if self.vectors else 0), np.float32)
        if self.vectors:
            rows, row_of_token = self.vectors.of_tokens(lookup)
            vectors[tokens.words] = rows[row_of_token]
        words, gaps = np.zeros(size, np.float32), np.zeros((size, REACH, self.gaps), np.float32)
        if self.gaps:
            later = tokens.lengths[tokens.sentence[tokens.words]] - tokens.place[tokens.words]
            for start in range(0, len(later), _WORDS_A_REQUEST):
                word, step = np.nonzero(later[start:, None][:_WORDS_A_REQUEST] > np.arange(REACH))
                first = tokens.words[start + word]
                found = lookup.pairs(first, first + step + 1)
                gaps[first, step] = found.gaps[:, : self.gaps] * scale
                words[first] = found.first_count * scale
                words[first + step + 1] = found.second_count * scale
        return CountInputs(vectors, words, gaps, self.corpus_size)


def letter_case(index: IndexInfo) -> str:
    return "lower" if index.lowercase else index.conventions.case


def pair_numbers(gaps: Floats, words: Floats, corpus_size: int) -> Floats:
    """[sentence, place, distance less 1, number], from arrays by sentence and place.

    A pair that has a word without a count says nothing, and is all zeros.
    """
    padded = np.pad(words, ((0, 0), (0, REACH)))
    later: Ints = np.arange(words.shape[1])[:, None] + np.arange(1, REACH + 1)
    expected = (words[..., None] / np.float32(corpus_size) * padded[:, later])[..., None]
    seen = np.log(gaps + _PRIOR)
    anywhere = matmul(gaps, np.ones((gaps.shape[-1], 1), np.float32))
    numbers = [
        seen - np.float32(np.log(_PRIOR)),
        seen - np.log(expected + _PRIOR),
        np.log((anywhere + _PRIOR) / (expected * gaps.shape[-1] + _PRIOR)),
        np.log(expected + 1e-3) / 2,
        np.full_like(expected, 2),
    ]
    known: Floats = np.concatenate(numbers, axis=-1) * ((expected > 0) * np.float32(1 / 3))
    return known
