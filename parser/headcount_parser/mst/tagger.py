"""A tagger for UPOS and XPOS together."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from headcount_common.progress import Progress
from headcount_parser.arrays import Ints, offsets_of
from headcount_parser.formats.tags import Tag
from headcount_parser.learning.features import Templates, row_keys, table
from headcount_parser.learning.sequences import Items, SequenceModel, train_sequences
from headcount_parser.learning.tokens import Tokens

FOLDS = 10
_PASSES = 6
_MARGIN, _MARGIN_WITH_CLASSES = 50.0, 100.0
_VECTOR_SCALE = 2.0

# The first three are also joined with the tag before.
_TEMPLATES = table("""
    w.first, w.word, w.suffix2
    w.form, w.shape, w.shape w.first, w.shape w.casing, w.word w.shape w.casing
    w.prefix1, w.prefix2, w.prefix3, w.prefix4
    w.suffix1, w.suffix3, w.suffix4, w.suffix5, w.suffix2 w.shape
    w-1.word, w+1.word, w-2.word, w+2.word, w-1.word w.word, w.word w+1.word, w-1.word w+1.word
    w-2.word w-1.word, w+1.word w+2.word, w.word w+2.word, w-2.word w.word
    w-1.suffix3, w+1.suffix3, w+1.suffix2, w+2.suffix2, w.word w+1.suffix2, w-1.word w.suffix2
    w.suffix2 w+1.word, w-1.shape w.shape, w.shape w+1.shape, w-1.shape w.shape w+1.shape
    w.word w+1.shape
""")
_CLASS_TEMPLATES = table("""
    w.class, w.subclass, w-1.class, w+1.class, w+1.subclass, w-1.subclass, w+2.class, w-2.class
    w.class w.shape, w.subclass w.shape, w.class w.suffix2, w.class w+1.class, w-1.class w.class
    w.word w+1.class, w-1.class w.word, w.word w+2.class, w+1.class w+2.class
    w-1.word w.class, w.class w+1.word, w.word w+1.class w+2.class
""")


@dataclass(frozen=True)
class Tagger:
    templates: Templates
    model: SequenceModel

    def tag(self, tokens: Tokens) -> list[Tag]:
        return self.model.predict(_items(tokens, self.templates))


class Jackknifed(NamedTuple):
    tagger: Tagger
    tags: list[Tag]
    """The training words' tags, each from a tagger that was trained without its sentence."""


def train_tagger(
    tokens: Tokens, *, table_bits: int, precision: float, seed: int, progress: Progress
) -> Jackknifed:
    templates = _TEMPLATES + (_CLASS_TEMPLATES if tokens.vectors.size else ())
    items, sentences = _items(tokens, templates), np.arange(len(tokens.lengths))

    def train(chosen: Ints) -> SequenceModel:
        return train_sequences(
            items,
            tokens.tags,
            chosen,
            passes=_PASSES,
            margin=_MARGIN_WITH_CLASSES if tokens.vectors.size else _MARGIN,
            table_bits=table_bits,
            precision=precision,
            seed=seed,
        )

    tags: list[Tag] = []
    # Folds are runs of sentences, so that a held-out word is as new as one of another document.
    for done, fold in enumerate(np.array_split(sentences, FOLDS)):
        progress("Training the tagger", done, FOLDS + 1)
        if len(fold):
            tags += train(np.setdiff1d(sentences, fold)).predict(items, fold)
    progress("Training the tagger", FOLDS, FOLDS + 1)
    return Jackknifed(Tagger(templates, train(sentences)), tags)


def _items(tokens: Tokens, templates: Templates) -> Items:
    words = tokens.words
    # A capital says less in a headline, and its absence less where the writer uses none.
    capitalised = np.array([word[:1].isupper() for word in tokens.types])[tokens.type_of[words]]
    share = np.bincount(tokens.sentence[words], capitalised) / tokens.lengths
    casing = np.digitize(share, [0.001, 0.4, 0.7])[tokens.sentence[words]]
    group = tokens.adding({"casing": casing}).group(templates, np.arange(len(words)), {"w": words})
    keys = row_keys(group)
    near = np.column_stack([tokens.neighbours(offset)[words] for offset in (-1, 0, 1)])
    vectors = tokens.vectors * np.float32(_VECTOR_SCALE)
    return Items(offsets_of(tokens.lengths), keys, vectors, tokens.vector_of[near])
