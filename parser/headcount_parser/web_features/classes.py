"""Word classes: clusters of the vectors that the counts give."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from headcount_parser.learning.features import Column, Group, Templates, joined, table
from headcount_parser.learning.operators import matmul
from headcount_parser.learning.tokens import Attributes, Tokens, Vectors, distance_bin
from headcount_parser.web_features.lookup import Arcs, Lookup
from headcount_parser.web_features.vectors import STEPS, WordVectors, learn_vectors, unit

_CONTEXTS = 2000
_DIMENSIONS = 64
_CLUSTERS = {"class": 64, "subclass": 512}
_STORED_WORDS = 10_000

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
class WordClasses(WordVectors):
    centres: dict[str, NDArray[np.float16]]

    def is_sound(self) -> bool:
        sizes = [len(self.centres[name]) for name in _CLUSTERS]
        return (
            super().is_sound()
            and all(own.shape[1:] == (self.dimensions,) for own in self.centres.values())
            and sizes == [min(most, max(sizes)) for most in _CLUSTERS.values()]
        )

    def classify(self, lookup: Lookup) -> tuple[Attributes, Vectors]:
        """Each word's `class` and `subclass`, and its vector."""
        vectors, rows = self.of_tokens(lookup)
        attributes = {}
        for name, centres in self.centres.items():
            nearest = matmul(vectors, centres.astype(np.float32).T).argmax(axis=1)
            attributes[name] = np.where(vectors.any(axis=1), nearest, -1)[rows]
        return attributes, (vectors, rows)


def class_group(tokens: Tokens, arcs: Arcs, templates: Templates) -> Group:
    head, argument = arcs.head, arcs.argument
    one, other = tokens.vectors[tokens.vector_of[[head, argument]]]
    extras: dict[str, Column] = {
        "COSINE": np.floor(np.einsum("ij,ij->i", one, other) * 8).astype(np.int64),
        "dir": argument > head,
        "dist": distance_bin(head, argument),
    }
    return tokens.group(templates, arcs.numbers, {"h": head, "a": argument}, extras)


def learn_classes(lookup: Lookup) -> WordClasses:
    """Fit the projection and the clusters to the words of a treebank."""
    from sklearn.cluster import KMeans

    learnt = learn_vectors(lookup.client, lookup.words, _CONTEXTS, _DIMENSIONS, _STORED_WORDS)
    points = np.unique(learnt.vectors, axis=0).astype(np.float32) / STEPS
    centres = {}
    for name, size in _CLUSTERS.items():
        clusters = KMeans(min(size, len(points)), max_iter=20, random_state=0).fit(points)
        centres[name] = unit(clusters.cluster_centers_).astype(np.float16)
    return WordClasses(**vars(learnt), centres=centres)
