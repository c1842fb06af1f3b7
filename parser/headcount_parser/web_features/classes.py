"""Word vectors and classes from the words that the counts show on either side of a word.

A word's counts with the commonest words, as log(1 + ratio to chance), are projected to a short
vector, and the vectors are clustered. Any word in the index gets a class, seen in training or not.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from headcount_client import Client
from headcount_common.kernels import fast_math_kernel
from headcount_parser.arrays import Floats, Ints, offsets_of
from headcount_parser.errors import WrongCountsError
from headcount_parser.learning.features import Column, Group, Templates, joined, table
from headcount_parser.learning.tokens import Attributes, Tokens, distance_bin
from headcount_parser.web_features.lookup import Arcs, Lookup

_CONTEXTS = 2000
_TOP_NEIGHBOURS = 1000
_DIMENSIONS = 64
_CLUSTERS = {"class": 64, "subclass": 512}
_STORED_WORDS = 10_000
"""The commonest words have the most neighbours to fetch, so a model keeps their vectors."""
_STEPS = 127

TEMPLATES = {
    "classes": (
        *joined(
            table("""
            h.class a.class, h.class a.tag, h.tag a.class, h.subclass a.pos, h.pos a.subclass
            h.subclass a.subclass, h.subclass a.class, h.class a.subclass
            h.class a.lead a.pos, h.subclass a.lead, h.pos a.lead a.class, h.pos a.lead a.subclass
            h.class a.lead a.class, h.class a.word, h.word a.class
            h.class h+1.class a.pos, h-1.class h.class a.pos
            h.pos a.class a+1.class, h.pos a-1.class a.class
            COSINE h.pos a.pos, COSINE h.pos a.pos a.lead
            """),
            "dir",
        ),
        *joined(table("h.class a.class, h.class a.pos, h.pos a.class"), "dir dist"),
    )
}


@dataclass(frozen=True)
class WordClasses:
    contexts: list[str]
    context_shares: NDArray[np.float64]
    projection: NDArray[np.float16]
    """[left contexts and then right contexts, dimension]"""
    centres: dict[str, NDArray[np.float16]]
    words: list[str]
    vectors: NDArray[np.int8]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

    @cached_property
    def _projection(self) -> Floats:
        return self.projection.astype(np.float32)

    @property
    def dimensions(self) -> int:
        return int(self.projection.shape[1])

    def is_sound(self) -> bool:
        sizes = [len(self.centres[name]) for name in _CLUSTERS]
        return (
            self.context_shares.shape == (len(self.contexts),)
            and self.projection.shape == (2 * len(self.contexts), self.dimensions)
            and self.vectors.shape == (len(self.words), self.dimensions)
            and all(own.shape[1:] == (self.dimensions,) for own in self.centres.values())
            and sizes == [min(most, max(sizes)) for most in _CLUSTERS.values()]
        )

    def classify(self, lookup: Lookup) -> tuple[Attributes, Floats]:
        """Each word's `class` and `subclass`, and each type's vector."""
        stored = np.array([self._numbers.get(word, -1) for word in lookup.words], np.int64)
        steps = np.zeros((len(stored), self.projection.shape[1]), np.int8)
        steps[stored >= 0] = self.vectors[stored[stored >= 0]]
        if others := [lookup.words[word] for word in np.flatnonzero(stored < 0)]:
            rows = _profiles(lookup.client, others, self.contexts, self.context_shares)
            steps[stored < 0] = _rounded(_project(*rows, self._projection))
        vectors, attributes = np.divide(steps, _STEPS, dtype=np.float32), {}
        for name, centres in self.centres.items():
            nearest = (vectors @ centres.astype(np.float32).T).argmax(axis=1)
            attributes[name] = np.where(steps.any(axis=1), nearest, -1)[lookup.word_of_token]
        return attributes, vectors[lookup.word_of_type]


def class_group(tokens: Tokens, arcs: Arcs, templates: Templates) -> Group:
    head, argument = arcs.head, arcs.argument
    one, other = tokens.vectors[tokens.type_of[head]], tokens.vectors[tokens.type_of[argument]]
    extras: dict[str, Column] = {
        "COSINE": np.floor(np.einsum("ij,ij->i", one, other) * 8).astype(np.int64),
        "dir": argument > head,
        "dist": distance_bin(head, argument),
    }
    return tokens.group(templates, arcs.numbers, {"h": head, "a": argument}, extras)


def learn_classes(lookup: Lookup) -> WordClasses:
    """Fit the projection and the clusters to the words of a treebank."""
    from scipy.sparse import csr_array
    from sklearn.cluster import KMeans
    from sklearn.utils.extmath import randomized_svd

    words = sorted({*lookup.words, "<S>", "</S>"})
    counts = lookup.client.counts([[word] for word in words])
    ranked = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
    words = [words[number] for number in ranked]
    contexts, shares = words[:_CONTEXTS], counts[ranked[:_CONTEXTS]] / lookup.corpus_size
    offsets, columns, values = _profiles(lookup.client, words, contexts, shares)
    if not len(values):
        raise WrongCountsError(
            f"the index {lookup.client.info().name} has no bigram of the treebank's words; "
            "are they in the same language?"
        )
    matrix = csr_array((values, columns, offsets), shape=(len(words), 2 * len(contexts)))
    lengths = np.sqrt(matrix.multiply(matrix).sum(axis=1)).clip(1e-9)
    matrix = csr_array(matrix / lengths[:, None])
    _, strengths, axes = randomized_svd(matrix, _DIMENSIONS, n_iter=3, random_state=0)
    # Half whitened, or the first few axes, which mostly tell frequency, would rule the rest.
    projection = (axes.T / np.sqrt(strengths.clip(1e-3))).astype(np.float16)
    steps = _rounded(_project(offsets, columns, values, projection.astype(np.float32)))
    points = np.unique(steps[:_STORED_WORDS], axis=0).astype(np.float32) / _STEPS
    centres = {}
    for name, size in _CLUSTERS.items():
        clusters = KMeans(min(size, len(points)), max_iter=20, random_state=0).fit(points)
        centres[name] = _unit(clusters.cluster_centers_).astype(np.float16)
    stored = slice(_STORED_WORDS)
    return WordClasses(contexts, shares, projection, centres, words[stored], steps[stored])


def _profiles(
    client: Client, words: Sequence[str], contexts: list[str], shares: NDArray[np.float64]
) -> tuple[Ints, Ints, Floats]:
    """Each word's association with its neighbours, as the offsets, columns and values of rows."""
    queries = [query for word in words for query in ([None, word], [word, None])]
    tops = client.top(queries, _TOP_NEIGHBOURS, among=contexts)
    numbers = {word: number for number, word in enumerate(contexts)}
    context = np.array([numbers[word] for word in tops.words], np.int64)[tops.fill.reshape(-1)]
    sizes = np.diff(tops.offsets)
    query = np.repeat(np.arange(len(queries)), sizes)
    values = np.log1p(tops.counts / (tops.total[query] * shares[context])).astype(np.float32)
    return offsets_of(sizes)[::2].copy(), context + query % 2 * len(contexts), values


@fast_math_kernel
def _project(offsets: Ints, columns: Ints, values: Floats, projection: Floats) -> Floats:
    vectors = np.zeros((len(offsets) - 1, projection.shape[1]), np.float32)
    for row in range(len(vectors)):
        for at in range(offsets[row], offsets[row + 1]):
            for axis in range(projection.shape[1]):
                vectors[row, axis] += values[at] * projection[columns[at], axis]
    return vectors


def _unit(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=1, keepdims=True).clip(1e-9)
    return vectors / lengths


def _rounded(vectors: Floats) -> NDArray[np.int8]:
    return np.rint(_unit(vectors) * _STEPS).astype(np.int8)
