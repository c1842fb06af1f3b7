"""Lemmas: those of the treebank's own words by look-up, and others by an edit of the word."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from headcount_common.text.characters import index_spelling
from headcount_parser.arrays import Floats
from headcount_parser.formats.conllu import Sentence
from headcount_parser.formats.tags import Tag

_CASES: dict[str, Callable[[str], str]] = {"lower": str.lower, "kept": str, "title": str.capitalize}
_LEAST_WORDS = 3
_LONGEST_WORD = 100


class Edit(NamedTuple):
    """Change the letter case, then the word's beginning, then its end."""

    case: str = "kept"
    old_start: str = ""
    new_start: str = ""
    old_end: str = ""
    new_end: str = ""

    def applied(self, form: str) -> str | None:
        word, start, end = _CASES[self.case](form), len(self.old_start), len(self.old_end)
        if (
            len(word) > start + end
            and word.startswith(self.old_start)
            and word.endswith(self.old_end)
        ):
            return self.new_start + word[start : len(word) - end] + self.new_end
        return None


@lru_cache(maxsize=1 << 16)
def edit_between(form: str, lemma: str) -> Edit | None:
    """The edit that keeps the most of the word. None if they share nothing."""
    best, most = None, 0
    for case, change in _CASES.items() if max(len(form), len(lemma)) <= _LONGEST_WORD else ():
        word = change(form)
        at, to, size = SequenceMatcher(None, word, lemma, autojunk=False).find_longest_match()
        if size > most:
            best, most = (
                Edit(case, word[:at], lemma[:to], word[at + size :], lemma[to + size :]),
                size,
            )
    return best


@dataclass(frozen=True)
class Lemmas:
    edits: list[tuple[str, str, str, str, str]]
    known: dict[str, str]
    """The commonest lemma of each word with its tags."""

    @classmethod
    def learn(cls, sentences: Iterable[Sentence]) -> "Lemmas":
        words = (word for s in sentences for word in zip(s.forms, s.tags, s.lemmas, strict=True))
        uses = Counter(word for word in words if word[2] != "_")
        edits = Counter(edit_between(form, lemma) for form, _, lemma in uses)
        common = [edit for edit, count in edits.most_common() if edit and count >= _LEAST_WORDS]
        known = {_key(form, tag): lemma for (form, tag, lemma), _ in reversed(uses.most_common())}
        ranked = dict.fromkeys([Edit(), *common])
        return cls([(*edit,) for edit in ranked], known)

    def choose(self, forms: Sequence[str], tags: Sequence[Tag], scores: Floats) -> list[str]:
        """`scores` are [word, edit]. The first edit fits any word."""
        return [
            self.known.get(_key(form, tag)) or self._edited(form, scores[word])
            for word, (form, tag) in enumerate(zip(forms, tags, strict=True))
        ]

    def _edited(self, form: str, scores: Floats) -> str:
        lemmas = (Edit(*self.edits[edit]).applied(form) for edit in np.argsort(-scores).tolist())
        return next(filter(None, lemmas), form)


def _key(form: str, tag: Tag) -> str:
    return f"{index_spelling(form)}\t{tag[0]}\t{tag[1]}"
