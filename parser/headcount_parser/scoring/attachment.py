"""Scores of words, tags and attachments, and one system's gain over another."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from headcount_common.errors import HeadcountError
from headcount_parser.arrays import Flags, Ints
from headcount_parser.formats.conllu import DEPREL, FEATS, FORM, LEMMA, UPOS, XPOS, Row, Sentence
from headcount_parser.formats.tags import ROOT, coarse_tag
from headcount_parser.scoring.alignment import Text, align
from headcount_parser.scoring.bootstrap import paired_bootstrap

_PENN_PUNCTUATION = ("``", "''", ",", ":", ".")
# The CoNLL 2018 task scores only these.
_UNIVERSAL_FEATURES = {
    *("Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender"),
    *("Mood", "Number", "NumType", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex"),
    *("Tense", "VerbForm", "Voice"),
}


class Score(NamedTuple):
    precision: float
    recall: float
    f1: float


class ErrorChange(NamedTuple):
    words: int
    baseline_errors: int
    system_errors: int

    @property
    def reduction(self) -> float:
        """The share of the baseline's errors that is gone, in per cent."""
        return 100 * (self.baseline_errors - self.system_errors) / max(self.baseline_errors, 1)


class Gain(NamedTuple):
    overall: ErrorChange
    p_value: float
    by_dependent_tag: dict[str, ErrorChange]
    by_head_tag: dict[str, ErrorChange]


class Evaluation:
    """A system's output beside the gold trees. Labels are compared without their subtypes."""

    def __init__(
        self,
        gold: Iterable[Sentence],
        system: Iterable[Sentence],
        *,
        punctuation: bool = True,
        tags: bool = True,
        morphology: bool = False,
    ) -> None:
        """`tags` is false for a system that was given the gold tags, and earns nothing by them.

        `morphology` scores lemmas and features too.
        """
        gold, system = [s for s in gold if s.words], [s for s in system if s.words]
        if not gold:
            raise HeadcountError("the gold file has no sentences")
        ours, theirs = Text(gold), Text(system)
        match = align(ours, theirs)
        found = match >= 0
        self.words, self.heads = ours.words, _heads(gold)

        def same(column: int) -> Flags:
            pairs = zip(ours.words, (theirs.words[m] for m in match.tolist()), strict=True)
            equal: Flags = np.array([_agree(a[column], b[column], column) for a, b in pairs])
            return equal & (match >= 0)

        expected = np.where(self.heads < 0, -1, np.where(found, match, -2)[self.heads])
        attached = found & (_heads(system)[match] == expected)
        self.correct = {"Words": found}
        if tags:
            self.correct |= {"UPOS": same(UPOS), "XPOS": same(XPOS)}
        if morphology:
            self.correct |= {"UFeats": same(FEATS), "Lemmas": same(LEMMA)}
        self.correct |= {"UAS": attached, "LAS": attached & same(DEPREL)}
        self.scored, system_scored = (
            _scored(ours.words, punctuation),
            _scored(theirs.words, punctuation),
        )
        system_scored[match[found]] = self.scored[found]
        self._sentence = np.repeat(np.arange(len(gold)), [len(s.words) for s in gold])
        over = np.searchsorted(ours.starts(), theirs.starts()[system_scored], side="right") - 1
        self._system_words = np.bincount(self._sentence[over], minlength=len(gold))

    def tallies(self, metric: str) -> Ints:
        """For each gold sentence: the words that are right, the gold words, the system's words."""
        size = len(self._system_words)
        chosen = (self.scored & self.correct[metric], self.scored)
        counts = [np.bincount(self._sentence[words], minlength=size) for words in chosen]
        return np.column_stack([*counts, self._system_words])

    def scores(self) -> dict[str, Score]:
        """In per cent."""
        totals = {metric: self.tallies(metric).sum(axis=0).tolist() for metric in self.correct}
        return {
            metric: Score(*(100 * right / max(n, 1) for n in (system, gold, (gold + system) / 2)))
            for metric, (right, gold, system) in totals.items()
        }

    def gain_over(self, baseline: "Evaluation") -> Gain:
        """In unlabelled attachment, split by gold tags, commonest first."""
        wrong = [self.scored & ~each.correct["UAS"] for each in (baseline, self)]
        tags = np.array([*(coarse_tag((word[UPOS], word[XPOS])) for word in self.words), ROOT])

        def change(among: Flags) -> ErrorChange:
            return ErrorChange(*(int((among & each).sum()) for each in (self.scored, *wrong)))

        def split(tag_of: NDArray[np.str_]) -> dict[str, ErrorChange]:
            ranked = Counter(tag_of[self.scored].tolist()).most_common()
            return {tag: change(tag_of == tag) for tag, _ in ranked}

        p_value = paired_bootstrap(self.tallies("UAS"), baseline.tallies("UAS"))
        return Gain(change(self.scored), p_value, split(tags[:-1]), split(tags[self.heads]))


def _heads(sentences: Sequence[Sentence]) -> Ints:
    """Each word's head, counting through the whole file from 0; -1 for a root."""
    heads: list[int] = []
    for sentence in sentences:
        first = len(heads)
        heads += [first + head - 1 if head else -1 for head in sentence.heads]
    return np.array(heads, np.int64)


def _agree(gold: str, system: str, column: int) -> bool:
    if column == DEPREL:
        return gold.partition(":")[0] == system.partition(":")[0]
    if column == FEATS and gold != system:
        differing = set(gold.split("|")) ^ set(system.split("|"))
        return _UNIVERSAL_FEATURES.isdisjoint(feature.partition("=")[0] for feature in differing)
    return gold == system or (column == LEMMA and gold == "_")


def _scored(words: Sequence[Row], punctuation: bool) -> Flags:
    """Without universal tags, punctuation is told by Penn tags or, as in CoNLL-X, by characters."""
    if punctuation:
        return np.ones(len(words), np.bool_)
    if any(word[UPOS] == "PUNCT" for word in words):
        return np.array([word[UPOS] != "PUNCT" for word in words])
    if {"NN", "DT", "."} <= {word[XPOS] for word in words}:
        return np.array([word[XPOS] not in _PENN_PUNCTUATION for word in words])
    return np.array([any(unicodedata.category(c)[0] != "P" for c in word[FORM]) for word in words])
