"""What a training reads, and in what order: the treebank's buckets, mixed with the silver text's.

A round is a whole pass, or with silver text a part of one. Only one round's inputs are held.
"""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from headcount_client import Client
from headcount_parser.arrays import Floats
from headcount_parser.learning.tokens import Tokens
from headcount_parser.network.classes import Lesson
from headcount_parser.network.examples import Example, Examples
from headcount_parser.network.model import Network
from headcount_parser.network.silver import Silver
from headcount_parser.web_features.overlap import Overlap

_TREEBANK_TO_SILVER = 0.2
"""The treebank is repeated until it has at least this ratio to the silver text."""


class Course:
    def __init__(
        self,
        network: Network,
        client: Client | None,
        lessons: Sequence[Lesson],
        tokens: Tokens,
        hiding: Floats | None,
        silver: Silver,
        overlap: Overlap | None,
    ) -> None:
        """`lessons` and `tokens` are the treebank's, and `overlap` is the silver text's."""
        self._network, self._client, self._hiding = network, client, hiding
        self._silver, self._overlap, self._seed = silver, overlap, network.settings.seed
        self._treebank = Examples(network, lessons, tokens, network.count(tokens, client), hiding)
        self.rounds = (network.settings.passes or 0) * silver.rounds
        self._treebank_runs = lru_cache(1)(
            lambda reading: self._treebank.runs(self._random(0, reading), evenly=True)
        )
        self._buckets = len(self._treebank_runs(0))
        beside_silver = _TREEBANK_TO_SILVER * silver.words / network.settings.batch_words
        self._buckets_a_round = math.ceil(max(self._buckets, beside_silver) / silver.rounds)

    def _random(self, use: int, number: int) -> np.random.Generator:
        """No round depends on those before it, so a training can go on from any."""
        return np.random.default_rng([self._seed, use, number])

    def round(self, number: int) -> Iterator[tuple[float, Example]]:
        """Each example, with the share of the whole training that is done."""
        random, start = self._random(1, number), number * self._buckets_a_round
        places = (divmod(at, self._buckets) for at in range(start, start + self._buckets_a_round))
        runs = [(self._treebank, self._treebank_runs(reading)[run]) for reading, run in places]
        if self._silver.words:
            silver = self._silver_examples(number)
            runs += [(silver, run) for run in silver.runs(random)]
        for step, chosen in enumerate(random.permutation(len(runs))):
            examples, run = runs[chosen]
            yield (number + (step + 0.5) / len(runs)) / self.rounds, examples.example(run, random)

    def specimen(self) -> Example:
        """Any example passes through every layer, and so makes its weights."""
        return self._treebank.example(np.zeros(1, np.int64), self._random(3, 0))

    def _silver_examples(self, number: int) -> Examples:
        reading, part = divmod(number, self._silver.rounds)
        lessons = list(self._silver.lessons(self._silver.shuffled(self._random(2, reading))[part]))
        tokens = Tokens([lesson.words for lesson in lessons])
        if self._overlap:
            tokens = self._overlap.marked(tokens)
        counted = self._network.count(tokens, self._client)
        return Examples(self._network, lessons, tokens, counted, self._hiding)
