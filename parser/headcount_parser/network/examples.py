"""Sentences as buckets to learn from, disguised anew each time."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from headcount_parser.arrays import Floats, Ints
from headcount_parser.decoding.spans import Spans, spans_of
from headcount_parser.learning.tokens import Tokens
from headcount_parser.network.buckets import Bucket, by_length, make_bucket, positions_of, rows_of
from headcount_parser.network.classes import IGNORED, Answers, Lesson
from headcount_parser.network.counts import CountInputs
from headcount_parser.network.model import Network
from headcount_parser.network.spelling import UNKNOWN

# Of sentences. The network then copes with a smaller index, and explanations can take counts away.
_THINNED, _WITHOUT_PAIRS, _WITHOUT_VECTORS = 0.15, 0.04, 0.02
_WORDS_WITHOUT_VECTORS = 0.05
_PADDING = 0.25
_MOST_REPEATS = 4


class Example(NamedTuple):
    bucket: Bucket
    answers: Answers[Ints]
    """By sentence and place."""
    spans: Spans
    """Of the sentences that have trees."""
    phrases: Ints
    """Each span's class."""


class Examples:
    def __init__(
        self,
        network: Network,
        lessons: Sequence[Lesson],
        tokens: Tokens,
        counted: CountInputs,
        hiding: Floats | None,
    ) -> None:
        """`hiding` has the chance that each row of the embedding table is taken for unknown."""
        self._tokens, self._counted, self._hiding = tokens, counted, hiding
        self._words, self._pieces = network.settings.batch_words, network.reader.rows(tokens)
        self._lengths = network.reader.lengths(tokens, self._pieces)
        self._answers = answers_of(lessons, tokens)
        self._phrases = [lesson.phrases for lesson in lessons]
        self._has_tree = np.array([phrases is not None for phrases in self._phrases])

    def runs(self, random: np.random.Generator, *, evenly: bool = False) -> list[Ints]:
        """The sentences of each bucket of one pass, in a random order. Each pass has as many.

        `evenly` repeats the smaller of two treebanks.
        """
        sentences = np.arange(len(self._lengths)).repeat(self._repeats() if evenly else 1)
        order = sentences[np.argsort(self._lengths[sentences] + random.random(len(sentences)))]
        runs = list(by_length(self._lengths, order, self._words, _PADDING))
        return [runs[run] for run in random.permutation(len(runs))]

    def _repeats(self) -> Ints:
        kind = self._has_tree.astype(np.int64)
        words = np.bincount(kind, self._tokens.lengths)
        repeats: Ints = np.rint(words.max() / words[kind]).astype(np.int64)
        return repeats.clip(max=_MOST_REPEATS)

    def example(self, sentences: Ints, random: np.random.Generator) -> Example:
        at, lengths = positions_of(self._tokens, sentences), self._tokens.lengths[sentences]
        pieces = self._pieces[at]
        if self._hiding is not None:
            pieces[random.random(pieces.shape, np.float32) < self._hiding[pieces]] = UNKNOWN
        bucket = make_bucket(pieces, _disguised(rows_of(self._counted, at), random), lengths)
        spans = spans_of(np.where(self._has_tree[sentences], lengths, 0), at.shape[1])
        phrases = np.zeros(len(spans.firsts), np.int64)
        for start, sentence in zip(spans.offsets.tolist(), sentences.tolist(), strict=False):
            for span, labels in self._phrases[sentence] or ():
                phrases[start + span] = labels
        return Example(bucket, Answers(*(row[at] for row in self._answers)), spans, phrases)


def answers_of(lessons: Sequence[Lesson], tokens: Tokens) -> Answers[Ints]:
    """By position."""
    table = np.full((len(Answers._fields), tokens.nowhere + 1), IGNORED)
    for number, row in enumerate(table):
        row[tokens.words] = list(chain.from_iterable(each.answers[number] for each in lessons))
    return Answers(*table)


def _disguised(counted: CountInputs, random: np.random.Generator) -> CountInputs:
    """Changes the arrays, which are copies."""
    vectors, words, gaps, _ = counted
    lots = random.random(len(words))
    for sentence in np.flatnonzero(lots > 1 - _THINNED):
        share = 10 ** random.uniform(-1.5, 0)
        gaps[sentence] = random.binomial(gaps[sentence].astype(np.int64), share) / share
    words[lots < _WITHOUT_PAIRS] = 0
    vectors[lots < _WITHOUT_VECTORS] = 0
    vectors[random.random(words.shape) < _WORDS_WITHOUT_VECTORS] = 0
    return counted
