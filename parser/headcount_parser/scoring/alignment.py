"""Which words of two tokenizations of one text are the same, by the CoNLL 2018 task's rules."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from headcount_common.errors import HeadcountError
from headcount_parser.arrays import Ints
from headcount_parser.formats.conllu import FORM, Row, Sentence

_LARGEST_TABLE = 1_000_000


class _Token(NamedTuple):
    start: int
    end: int
    words: range
    multiword: bool


class Text:
    """A file's tokens, as spans of its characters without white space."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.words = [word for sentence in sentences for word in sentence.words]
        self.tokens: list[_Token] = []
        self._places: list[tuple[Sentence, Row]] = []
        pieces, start, word = [], 0, 0
        for sentence in sentences:
            multiword, number = sentence.multiword_tokens(), 1
            while number <= len(sentence.words):
                last, row = multiword.get(number, (number, sentence.words[number - 1]))
                pieces.append(_squeezed(row[FORM]))
                end, words = start + len(pieces[-1]), range(word, word + last - number + 1)
                self.tokens.append(_Token(start, end, words, number in multiword))
                self._places.append((sentence, row))
                start, word, number = end, words.stop, last + 1
        self.characters = "".join(pieces)

    def starts(self) -> Ints:
        """The first character of each word's token."""
        return np.array([token.start for token in self.tokens for _ in token.words], np.int64)

    def describe(self, character: int) -> str:
        for token, (sentence, row) in zip(self.tokens, self._places, strict=True):
            if token.end > character:
                return str(sentence.error(row, repr(row[FORM][:40])))
        return "the end of the file"


def align(gold: Text, system: Text) -> Ints:
    """For each gold word, the number of the system's word that is the same, or -1."""
    if gold.characters != system.characters:
        pairs = enumerate(zip_longest(gold.characters, system.characters))
        at = next(at for at, (one, other) in pairs if one != other)
        raise HeadcountError(
            f"the two files must hold the same text, but the gold one has {gold.describe(at)} "
            f"where the other has {system.describe(at)}"
        )
    match = np.full(len(gold.words), -1)
    for ours, theirs, by_form in _regions(gold.tokens, system.tokens):
        if not by_form:
            match[ours[0]] = theirs[0]
            continue
        forms = (
            [_squeezed(text.words[w][FORM]).lower() for w in words]
            for text, words in ((gold, ours), (system, theirs))
        )
        for one, other in _common_subsequence(*forms):
            match[ours[one]] = theirs[other]
    return match


def _regions(
    gold: Sequence[_Token], system: Sequence[_Token]
) -> Iterator[tuple[list[int], list[int], bool]]:
    """The words of plain tokens with equal spans, and of each stretch of multiword tokens."""
    sides, at = (gold, system), [0, 0]
    while at[0] < len(gold) and at[1] < len(system):
        one, other = fronts = gold[at[0]], system[at[1]]
        if not one.multiword and not other.multiword:
            if one[:2] == other[:2]:
                yield [*one.words], [*other.words], False
                at[1] += 1
            at[one.start > other.start] += 1
            continue
        leader = 0 if one.multiword else 1
        if not fronts[1 - leader].multiword and fronts[1 - leader].start < fronts[leader].start:
            at[1 - leader] += 1
        end, words = fronts[leader].end, (list[int](), list[int]())
        while True:
            waiting = [(sides[s][at[s]], s) for s in (0, 1) if at[s] < len(sides[s])]
            if not any(t.start < end if t.multiword else t.end <= end for t, _ in waiting):
                break
            token, side = min(waiting, key=lambda front: front[0].start)
            end = max(end, token.end) if token.multiword else end
            words[side].extend(token.words)
            at[side] += 1
        yield *words, True


def _common_subsequence(one: Sequence[str], other: Sequence[str]) -> Iterator[tuple[int, int]]:
    if len(one) * len(other) > _LARGEST_TABLE:
        raise HeadcountError(f"multiword tokens overlap for {len(one):,} words, from {one[0]!r}")
    longest = [[0] * (len(other) + 1) for _ in range(len(one) + 1)]
    for i in reversed(range(len(one))):
        for j in reversed(range(len(other))):
            taken = longest[i + 1][j + 1] + (one[i] == other[j])
            longest[i][j] = max(taken, longest[i + 1][j], longest[i][j + 1])
    i = j = 0
    while i < len(one) and j < len(other):
        if one[i] == other[j]:
            yield i, j
            i, j = i + 1, j + 1
        elif longest[i][j] == longest[i + 1][j]:
            i += 1
        else:
            j += 1


def _squeezed(form: str) -> str:
    """Decomposed, so that both spellings of an accent agree. A token of spaces keeps a place."""
    return "".join(unicodedata.normalize("NFD", form).split()) or " "
