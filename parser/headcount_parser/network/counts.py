"""What a network asks of the counts, and the real numbers that it makes of the answers."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from headcount_client import IndexInfo
from headcount_common.kernels import borrowing_kernel, kernel
from headcount_parser.arrays import Floats
from headcount_parser.learning.tokens import Tokens
from headcount_parser.web_features.lookup import Lookup
from headcount_parser.web_features.trained import TrainedCounts
from headcount_parser.web_features.vectors import WordVectors

REACH = 16
"""Words further apart are not looked up, so look-ups grow only with a sentence's length."""
_PRIOR, _LEAST_EXPECTED, _SCALE = np.float32(0.25), np.float32(1e-3), np.float32(1 / 3)
_LOG_PRIOR = np.log(_PRIOR)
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

    def by_chance(self) -> "CountInputs":
        """For one sentence: each pair's counts are those that chance gives. Counts of 0 stay."""
        first = np.arange(len(self.words))[:, None]
        later = self.words.take(first + np.arange(1, REACH + 1), mode="clip")
        expected = np.rint(self.words[first] / self.corpus_size * later)
        return self._replace(gaps=np.where(self.gaps > 0, expected[..., None], self.gaps))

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


@kernel
def pair_numbers(gaps: Floats, words: Floats, corpus_size: int) -> Floats:
    """[sentence, place, distance less 1, number], from arrays by sentence and place.

    A pair that has a word without a count says nothing, and is all zeros.
    """
    count, size, _, width = gaps.shape
    numbers = np.zeros((count, size, REACH, 2 * width + 3), np.float32)
    for sentence, place in np.ndindex(count, size):
        share = words[sentence, place] / np.float32(corpus_size)
        for step in range(min(REACH, size - place - 1)):
            expected = share * words[sentence, place + step + 1]
            if expected > 0:
                _describe(gaps[sentence, place, step], expected, numbers[sentence, place, step])
    return numbers


@borrowing_kernel
def _describe(counts: Floats, expected: np.float32, numbers: Floats) -> None:
    """Logarithms of each gap's count, of its ratio to chance, of their sum's, and of chance."""
    width, chance, anywhere = len(counts), np.log(expected + _PRIOR), np.float32(0)
    for gap in range(width):
        seen = np.log(counts[gap] + _PRIOR) if counts[gap] else _LOG_PRIOR
        numbers[gap], numbers[width + gap] = (seen - _LOG_PRIOR) * _SCALE, (seen - chance) * _SCALE
        anywhere += counts[gap]
    numbers[-3] = np.log((anywhere + _PRIOR) / (expected * np.float32(width) + _PRIOR)) * _SCALE
    numbers[-2] = np.log(expected + _LEAST_EXPECTED) / 2 * _SCALE
    numbers[-1] = 2 * _SCALE
