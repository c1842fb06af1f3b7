"""A treebank as buckets to learn from, disguised anew in each pass."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from headcount_parser.arrays import Ints
from headcount_parser.decoding.spans import Spans, span_number, spans_of
from headcount_parser.formats.conllu import Sentence
from headcount_parser.formats.tree import Tree
from headcount_parser.learning.tokens import Tokens
from headcount_parser.network.buckets import Bucket, by_length, make_bucket, positions_of, rows_of
from headcount_parser.network.classes import IGNORED, Answers, chains_of, numbers_in
from headcount_parser.network.counts import CountInputs
from headcount_parser.network.model import Network
from headcount_parser.network.spelling import UNKNOWN, chances_of_hiding

# Of sentences. The network then copes with a smaller index, and explanations can take counts away.
_THINNED, _WITHOUT_PAIRS, _WITHOUT_VECTORS = 0.15, 0.04, 0.02
_WORDS_WITHOUT_VECTORS = 0.05


class Example(NamedTuple):
    bucket: Bucket
    answers: Answers
    """By sentence and place."""
    spans: Spans | None
    phrases: Ints | None
    """Each span's class."""


class Examples:
    def __init__(
        self,
        network: Network,
        tokens: Tokens,
        counted: CountInputs,
        sentences: Sequence[Sentence],
        trees: Sequence[Tree],
    ) -> None:
        self._tokens, self._counted, self._words = tokens, counted, network.settings.batch_words
        self._pieces = network.spelling.rows(tokens)
        self._hiding = chances_of_hiding(self._pieces, network.spelling.size)
        self._answers = np.full((len(Answers._fields), tokens.nowhere + 1), IGNORED)
        self._answers[:, tokens.words] = network.classes.answers(sentences)
        self._phrases = [
            (
                [span_number(*span, len(tree.words)) for span in chains],
                numbers_in(network.classes.phrases, chains.values()),
            )
            for tree in trees
            for chains in [chains_of(tree)]
        ]

    def __len__(self) -> int:
        return len(self._runs(np.random.default_rng(0)))

    def shuffled(self, random: np.random.Generator) -> Iterator[Example]:
        runs = self._runs(random)
        return (self._example(runs[run], random) for run in random.permutation(len(runs)))

    def _runs(self, random: np.random.Generator) -> list[Ints]:
        lengths = self._tokens.lengths
        order = np.argsort(lengths + random.random(len(lengths)))
        return list(by_length(lengths, order, self._words, 0.25))

    def _example(self, sentences: Ints, random: np.random.Generator) -> Example:
        at, lengths = positions_of(self._tokens, sentences), self._tokens.lengths[sentences]
        pieces = self._pieces[at]
        pieces[random.random(pieces.shape, np.float32) < self._hiding[pieces]] = UNKNOWN
        bucket = make_bucket(pieces, _disguised(rows_of(self._counted, at), random), lengths)
        answers = Answers(*self._answers[:, at])
        if not self._phrases:
            return Example(bucket, answers, None, None)
        spans = spans_of(lengths, at.shape[1])
        phrases = np.zeros(len(spans.firsts), np.int64)
        for start, sentence in zip(spans.offsets, sentences.tolist(), strict=False):
            numbers, classes = self._phrases[sentence]
            phrases[start:][numbers] = classes
        return Example(bucket, answers, spans, phrases)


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
