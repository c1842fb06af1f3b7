"""Labelled bracket scores, with the conventions of EVALB's COLLINS.prm."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from headcount_common.errors import HeadcountError, InputError
from headcount_common.files.passages import source_name
from headcount_common.text.treebank_words import BRACKET_NAMES, plain_spelling
from headcount_parser.arrays import Ints
from headcount_parser.formats.brackets import files_under
from headcount_parser.formats.kbest import Candidates, read_candidates
from headcount_parser.formats.tags import PUNCTUATION
from headcount_parser.formats.tree import Tree
from headcount_parser.scoring.bootstrap import f1, paired_bootstrap

ORACLE_SIZES = (1, 2, 10, 25, 50, 100)
CORRECT, GOLD, SYSTEM = range(3)

_ESCAPES = {name: bracket for bracket, name in BRACKET_NAMES.items()}
_ESCAPES |= {"$$": "/", "RSQUO": "'", "XTILDE": "~"}  # MASC's


class BracketScores(NamedTuple):
    """In percent, over the sentences that were not skipped."""

    precision: float
    recall: float
    f1: float
    exact_match: float
    tagging: float
    sentences: int
    failed: int
    skipped: int


class Gain(NamedTuple):
    baseline_f1: float
    error_reduction: float
    """The percentage of the baseline's distance from 100 that the system makes up."""
    p_value: float


def tally(gold: Tree, trees: Sequence[Tree]) -> Ints:
    """[tree, (CORRECT, GOLD, SYSTEM)]. The gold tags say which words are punctuation."""
    before = [0, *accumulate(tag not in PUNCTUATION for tag in gold.tags)]
    wanted = _brackets(gold, before)
    given = [_brackets(tree, before) for tree in trees]
    return np.array([(len(wanted & own), len(wanted), len(own)) for own in given], np.int64)


def best_candidate(tallies: Ints) -> int:
    """The first with the highest F1."""
    return int(f1(tallies).argmax())


def _brackets(tree: Tree, before: list[int]) -> set[tuple[object, ...]]:
    """A bracket that occurs again is numbered, so that sets match it as often as it is in both."""
    found = [
        ("ADVP" if label == "PRT" else label, before[start], before[end])
        for label, start, end in tree.phrases
        if before[start] < before[end]
    ]
    distinct: set[tuple[object, ...]] = set(found)
    if len(distinct) < len(found):
        distinct |= {(*key, n) for key, times in Counter(found).items() for n in range(1, times)}
    return distinct


def paired(
    gold: Iterable[Tree], lists: Iterable[tuple[int, Candidates]], source: str
) -> Iterable[tuple[Tree, Candidates]]:
    """Each gold tree with its list, which is refused if it is for other words.

    A gold tree of nothing but traces or markup needs no list.
    """
    return _paired(gold, ((source, line, own) for line, own in lists), source)


def _paired(
    gold: Iterable[Tree], lists: Iterable[tuple[str, int, Candidates]], source: str
) -> Iterable[tuple[Tree, Candidates]]:
    """Each list comes with its file and line."""
    rest = iter(lists)
    upcoming = next(rest, None)
    for number, tree in enumerate(gold, 1):
        if not tree.words and (upcoming is None or upcoming[-1].trees):
            continue
        if upcoming is None:
            raise HeadcountError(f"{source} ends before the treebank's sentence {number:,}")
        file, line, candidates = upcoming
        if candidates.trees and (cause := _mismatch(candidates.first.words, tree.words)):
            raise InputError(file, line, f"{cause} in the treebank's sentence {number:,}")
        yield tree, candidates
        upcoming = next(rest, None)
    if upcoming:
        raise InputError(*upcoming[:2], "the treebank ends before this sentence")


def _mismatch(given: Sequence[str], wanted: Sequence[str]) -> str | None:
    for place, words in enumerate(zip_longest(given, wanted, fillvalue=""), 1):
        one, other = words
        if one != other and not (one and other and _unescaped(one) == _unescaped(other)):
            shown = (repr(word[:40]) if word else "missing" for word in words)
            return "word {} is {}, but {}".format(place, *shown)
    return None


def _unescaped(word: str) -> str:
    """Treebanks and parsers escape the same word in many ways."""
    for escape, plain in _ESCAPES.items():
        word = word.replace(escape, plain)
    return plain_spelling(word)


class BracketEvaluation:
    """Strict scoring counts every sentence. With `evalb`, a failed parse is skipped, and so is one
    whose own tags leave other words once punctuation is removed."""

    def __init__(self, pairs: Iterable[tuple[Tree, Candidates]], *, evalb: bool = False) -> None:
        oracles, tags, skipped = [], [], []
        self.longest_list = self._failed = 0
        for gold, candidates in (pair for pair in pairs if pair[0].words):
            first = candidates.first
            trees = candidates.trees[: ORACLE_SIZES[-1]] or [first]
            if evalb:
                tallies = tally(gold, trees)
            else:
                tallies = tally(gold.without_repeats(), [own.without_repeats() for own in trees])
            if evalb and _content(first) == _content(gold):
                tallies[0] = tally(_without_punctuation(gold), [_without_punctuation(first)])[0]
            oracles.append([tallies[best_candidate(tallies[:k])] for k in ORACLE_SIZES])
            words = [
                pair for pair in zip_longest(gold.tags, first.tags) if pair[0] not in PUNCTUATION
            ]
            tags.append((sum(wanted == given for wanted, given in words), len(words)))
            skipped.append(evalb and (not first.words or _content(first) != _content(gold)))
            self._failed += not first.words
            self.longest_list = max(self.longest_list, len(candidates.trees))
        if not oracles:
            raise HeadcountError("there are no trees to score")
        self._oracles, self._tags = np.array(oracles), np.array(tags)
        self._counted = ~np.array(skipped)

    def scores(self) -> BracketScores:
        tallies, tags = self._oracles[self._counted, 0], self._tags[self._counted].sum(axis=0)
        correct, gold, system = tallies.sum(axis=0)
        exact = np.count_nonzero(2 * tallies[:, CORRECT] == tallies[:, GOLD] + tallies[:, SYSTEM])
        if len(tallies) and not (gold or system or self._failed):
            correct = gold = system = 1  # No bracket was wanted, and none was given.
        return BracketScores(
            precision=_percent(correct, system),
            recall=_percent(correct, gold),
            f1=_percent(2 * correct, gold + system),
            exact_match=_percent(int(exact), len(tallies)),
            tagging=_percent(*tags) if tags[1] or not len(tallies) else 100.0,
            sentences=len(tallies),
            failed=self._failed,
            skipped=len(self._counted) - len(tallies),
        )

    def oracle(self) -> dict[int, float]:
        """F1 with the best of each list's first k trees, up to the k that takes in whole lists."""
        scores = (100 * f1(self._oracles[self._counted].sum(axis=0))).tolist()
        sizes = 1 + sum(k < self.longest_list for k in ORACLE_SIZES)
        return dict(zip(ORACLE_SIZES[:sizes], scores, strict=False))

    def gain_over(self, baseline: "BracketEvaluation") -> Gain:
        """On the sentences that neither skips."""
        both = self._counted & baseline._counted
        if not both.any():
            raise HeadcountError("every sentence is skipped in one output or the other")
        ours, theirs = self._oracles[both, 0], baseline._oracles[both, 0]
        new, old = float(f1(ours.sum(axis=0))), float(f1(theirs.sum(axis=0)))
        return Gain(100 * old, _percent(new - old, 1 - old), paired_bootstrap(ours, theirs))


def evaluate_file(
    gold: Iterable[Tree], path: Path, *, evalb: bool = False, encoding: str = "utf-8"
) -> BracketEvaluation:
    """The file, or each file under the folder, holds trees or k-best lists."""
    placed = (
        (source_name(file), line, candidates)
        for file in files_under(path)
        for line, candidates in read_candidates(file, encoding=encoding, plain_trees=True)
    )
    return BracketEvaluation(_paired(gold, placed, source_name(path)), evalb=evalb)


def _content(tree: Tree) -> list[str]:
    tagged = zip(tree.words, tree.tags, strict=True)
    return [_unescaped(word) for word, tag in tagged if tag not in PUNCTUATION]


def _without_punctuation(tree: Tree) -> Tree:
    before = [0, *accumulate(tag not in PUNCTUATION for tag in tree.tags)]
    phrases = [(label, before[start], before[end]) for label, start, end in tree.phrases]
    return Tree(_content(tree), [tag for tag in tree.tags if tag not in PUNCTUATION], phrases)


def _percent(part: float, whole: float) -> float:
    return float(100 * part / whole) if whole else 0.0
