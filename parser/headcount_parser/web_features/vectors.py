"""Word vectors, from the words that the counts show on either side of a word.

A word's counts with the commonest words, as log(1 + ratio to chance), are projected to a short
vector. Any word in the index gets one, seen in training or not.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount_client import Client
from headcount_common.kernels import fast_math_kernel
from headcount_parser.arrays import Floats, Ints, offsets_of, spread
from headcount_parser.errors import WrongCountsError
from headcount_parser.web_features.lookup import Lookup
from headcount_parser.web_features.own_counts import MARKS, OwnCounts

STEPS = 127
_TOP_NEIGHBOURS = 1000
_FEW_WORDS = 16
_CACHED_WORDS, _LONGEST_CACHED_WORD = 50_000, 40
_SWAYED_BY_ONE_SENTENCE = 100
"""A word with a higher count has much the same vector without any one of its sentences."""


class _Neighbours(NamedTuple):
    """Word w has the sides 2w and 2w + 1, and side s the rows `offsets[s]:offsets[s + 1]`."""

    offsets: Ints
    context: Ints
    counts: Ints
    totals: Ints
    """By side."""

    @classmethod
    def fetch(
        cls, client: Client, words: Sequence[str], contexts: Mapping[str, int]
    ) -> "_Neighbours":
        queries = [query for word in words for query in ([None, word], [word, None])]
        # To name thousands of contexts takes longer than to get all of a few words' neighbours.
        tops = client.top(queries, _TOP_NEIGHBOURS) if len(words) <= _FEW_WORDS else None
        if tops is None or (np.diff(tops.offsets) == _TOP_NEIGHBOURS).any():
            tops = client.top(queries, _TOP_NEIGHBOURS, among=list(contexts))
        numbers = np.array([contexts.get(word, -1) for word in tops.words], np.int64)
        context = numbers[tops.fill.reshape(-1)]
        kept = context >= 0
        return cls(offsets_of(kept)[tops.offsets], context[kept], tops.counts[kept], tops.total)

    def profiles(self, shares: NDArray[np.float64]) -> tuple[Ints, Ints, Floats]:
        """Each word's association with its neighbours: the offsets, columns and values of rows."""
        side, _ = spread(np.diff(self.offsets))
        values = np.log1p(self.counts / (self.totals[side].clip(1) * shares[self.context]))
        columns = self.context + side % 2 * len(shares)
        return self.offsets[::2].astype(np.int64), columns, values.astype(np.float32)


@dataclass(frozen=True)
class WordVectors:
    contexts: list[str]
    context_shares: NDArray[np.float64]
    projection: NDArray[np.float16]
    """[left contexts and then right contexts, dimension]"""
    words: list[str]
    """The commonest words have the most neighbours to fetch, so a model keeps their vectors."""
    vectors: NDArray[np.int8]

    def __getstate__(self) -> dict[str, object]:
        """Without what is cached."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return _numbers_of(self.words)

    @cached_property
    def _contexts(self) -> dict[str, int]:
        return _numbers_of(self.contexts)

    @cached_property
    def _fetched(self) -> dict[tuple[str, str], bytes]:
        """Other words' vectors, by their index's fingerprint and the word."""
        return {}

    @cached_property
    def _projection(self) -> Floats:
        return self.projection.astype(np.float32)

    @property
    def dimensions(self) -> int:
        return int(self.projection.shape[1])

    def is_sound(self) -> bool:
        return (
            self.context_shares.shape == (len(self.contexts),)
            and self.projection.shape == (2 * len(self.contexts), self.dimensions)
            and self.vectors.shape == (len(self.words), self.dimensions)
        )

    def of_tokens(self, lookup: Lookup) -> tuple[Floats, Ints]:
        """Vectors of length 1, or 0 for a word with no neighbours; and each token's among them."""
        stored = np.array([self._numbers.get(word, -1) for word in lookup.words], np.int64)
        steps: NDArray[np.int8] = np.zeros((len(stored), self.dimensions), np.int8)
        steps[stored >= 0] = self.vectors[stored[stored >= 0]]
        if others := [lookup.words[word] for word in np.flatnonzero(stored < 0)]:
            steps[stored < 0] = self._of_others(lookup.client, others)
        rows = lookup.word_of_token.copy()
        if lookup.own:
            swayed, without = self._without_own(lookup.client, lookup.own)
            rows[swayed] = len(steps) + np.arange(len(swayed))
            steps = np.concatenate([steps, without])
        return np.divide(steps, STEPS, dtype=np.float32), rows

    def _of_others(self, client: Client, words: list[str]) -> NDArray[np.int8]:
        index, cache = client.info().fingerprint, self._fetched
        # Another thread may empty the cache at any time.
        found = {word: cache.get((index, word), b"") for word in words}
        if missing := [word for word in words if not found[word]]:
            steps = self._steps(_Neighbours.fetch(client, missing, self._contexts))
            for word, vector in zip(missing, steps, strict=True):
                if len(cache) >= _CACHED_WORDS:
                    cache.clear()
                found[word] = vector.tobytes()
                if len(word) <= _LONGEST_CACHED_WORD:
                    cache[index, word] = found[word]
        return np.frombuffer(b"".join(found.values()), np.int8).reshape(len(words), -1)

    def _steps(self, neighbours: _Neighbours) -> NDArray[np.int8]:
        return _rounded(_project(*neighbours.profiles(self.context_shares), self._projection))

    def _without_own(self, client: Client, own: OwnCounts) -> tuple[Ints, NDArray[np.int8]]:
        """The tokens of rare words, and the vector that each has without its own sentence."""
        word, sentence = own.stream[own.is_word], own.sentence[own.is_word]
        counts = client.counts([[text] for text in own.words])
        copies = own.copies[sentence]
        swayed = np.flatnonzero((copies > 0) & (counts[word] <= _SWAYED_BY_ONE_SENTENCE * copies))
        word, sentence = word[swayed], sentence[swayed]
        distinct, number = np.unique(word, return_inverse=True)
        whole = _Neighbours.fetch(client, [own.words[each] for each in distinct], self._contexts)
        sides = (2 * number[:, None] + np.arange(2)).reshape(-1)
        sizes = np.diff(whole.offsets)[sides]
        side, place = spread(sizes)
        rows, token = whole.offsets[sides][side] + place, side // 2
        numbers = _numbers_of(own.words)
        other = np.array([numbers.get(text, -1) for text in self.contexts])[whole.context[rows]]
        bigrams = np.where(side % 2, (word[token], other), (other, word[token]))
        left = (whole.counts[rows] - own.count(sentence[token], dict(enumerate(bigrams)))).clip(0)
        totals = whole.totals[sides] - own.count(sentence, {0: word}).repeat(2)
        return swayed, self._steps(
            _Neighbours(offsets_of(sizes), whole.context[rows], left, totals)
        )


def learn_vectors(
    client: Client, among: Iterable[str], contexts: int, dimensions: int, stored: int
) -> WordVectors:
    """Fit the projection to these words, of which the commonest serve as contexts."""
    from scipy.sparse import csr_array
    from sklearn.utils.extmath import randomized_svd

    words = sorted({*among, *MARKS})
    counts = client.counts([[word] for word in words])
    ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    words = [words[number] for number in ranked]
    shares = counts[ranked[:contexts]] / client.info().orders[1].total
    neighbours = _Neighbours.fetch(client, words, _numbers_of(words[:contexts]))
    offsets, columns, values = neighbours.profiles(shares)
    if not len(values):
        raise WrongCountsError(
            f"the index {client.info().name} has no bigram of the treebank's words; "
            "are they in the same language?"
        )
    matrix = csr_array((values, columns, offsets), shape=(len(words), 2 * len(shares)))
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1)).clip(1e-9)
    matrix = csr_array(matrix / lengths[:, None])
    _, strengths, axes = randomized_svd(matrix, dimensions, n_iter=3, random_state=0)
    # Half whitened, or the first few axes, which mostly tell frequency, would rule the rest.
    projection = (axes.T / np.sqrt(strengths.clip(1e-3))).astype(np.float16)
    steps = _rounded(_project(offsets, columns, values, projection.astype(np.float32)))
    return WordVectors(words[:contexts], shares, projection, words[:stored], steps[:stored])


def _numbers_of(words: Sequence[str]) -> dict[str, int]:
    return {word: number for number, word in enumerate(words)}


@fast_math_kernel
def _project(offsets: Ints, columns: Ints, values: Floats, projection: Floats) -> Floats:
    vectors = np.zeros((len(offsets) - 1, projection.shape[1]), np.float32)
    for row in range(len(vectors)):
        for at in range(offsets[row], offsets[row + 1]):
            for axis in range(projection.shape[1]):
                vectors[row, axis] += values[at] * projection[columns[at], axis]
    return vectors


def unit(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    return vectors / lengths


def _rounded(vectors: Floats) -> NDArray[np.int8]:
    return np.rint(unit(vectors) * STEPS).astype(np.int8)
