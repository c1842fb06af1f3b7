"""Automatic parses to learn from. They wait in a scratch file, and are read a round at a time."""

import hashlib
import os
from array import array
from collections.abc import Iterable
from typing import BinaryIO

import numpy as np
import orjson

from headcount_parser.arrays import Ints
from headcount_parser.network.classes import IGNORED, Analysis, Answers, Classes, Lesson

ROUND_WORDS = 200_000
_SAMPLE_WORDS = 1_000_000


class Silver:
    def __init__(self, analyses: Iterable[Analysis], classes: Classes, scratch: BinaryIO) -> None:
        self.words = self.strange_words = 0
        """The strange ones have tags that the treebank lacks."""
        digest, ends = hashlib.sha256(), array("q", [0])
        for analysis in analyses:
            lesson = classes.lesson(analysis, is_silver=True)
            record = orjson.dumps(lesson, default=list)
            ends.append(ends[-1] + scratch.write(record))
            digest.update(record)
            answers = Answers(*lesson.answers)
            self.words += len(lesson.words)
            self.strange_words += (answers.tags if analysis.sentence else answers.tree_tags).count(
                IGNORED
            )
        scratch.flush()
        self._scratch, self._ends, self.digest = scratch, ends, digest.hexdigest()
        self.sentences = len(ends) - 1
        self.rounds = max(1, round(self.words / ROUND_WORDS))
        """In each pass."""

    def shuffled(self, random: np.random.Generator) -> list[Ints]:
        """The sentences of each round of one pass."""
        return np.array_split(random.permutation(self.sentences), self.rounds)

    def sample(self) -> Ints:
        """Enough sentences to learn a vocabulary from."""
        wanted = self.sentences * _SAMPLE_WORDS // max(self.words, 1)
        return np.random.default_rng(0).permutation(self.sentences)[:wanted]

    def lessons(self, sentences: Ints) -> Iterable[Lesson]:
        for sentence in np.sort(sentences):
            start, end = self._ends[sentence : sentence + 2]
            yield Lesson(*orjson.loads(os.pread(self._scratch.fileno(), end - start, start)))
