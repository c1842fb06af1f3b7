"""Lemmas: those of known words by look-up, and others by the edit that best makes a word.

The network scores the edits. `wiped` then gives `wipe` and not `wip`, because the counts have far
more of it, because it is some known word's lemma, or because the known `swiped` gives `swipe`.
"""

import math
from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import NamedTuple

from headcount_client import Client
from headcount_common.text.characters import index_spelling
from headcount_parser.arrays import Floats
from headcount_parser.formats.conllu import Annotation, Sentence
from headcount_parser.formats.tags import Tag, coarse_tag
from headcount_parser.learning.tokens import Tokens
from headcount_parser.network.lemma_contexts import Contexts, learn_contexts, settled_by_context
from headcount_parser.web_features.spelling import spell_all

_CASES: dict[str, Callable[[str], str]] = {"lower": str.lower, "kept": str, "title": str.capitalize}
_LEAST_WORDS = 3
_LONGEST_WORD = 100
_LEAST_RHYME = 2
"""The letters before their endings that two words must share, to be taken as alike."""
# These are in the units of the network's scores, which are natural logarithms of odds.
_FURTHEST_BEHIND = 5.0
_FOR_A_KNOWN_LEMMA = 2.0
_FOR_A_RHYME = 3.0
_MOST_FOR_A_COUNT = 1.0
"""A lemma far rarer than its form is hardly a word. One far commoner may be just another word."""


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


class _Rhymes(dict[str, str]):
    """The lemmas of one tag's known words, in lower case."""

    @cached_property
    def _backwards(self) -> list[str]:
        return sorted(form[::-1] for form in self)

    def lemma_for(self, form: str) -> str | None:
        """As that of a word that ends most like it: one of its neighbours, if sorted backwards."""
        at = bisect(self._backwards, end := form[::-1])
        beside = self._backwards[max(at - 1, 0) : at + 1]
        rhymes = [(_shared_start(end, other), other[::-1]) for other in beside]
        shared, rhyme = max(rhymes, default=(0, ""))
        stem = _shared_start(rhyme, lemma := self.get(rhyme, ""))
        if shared < len(rhyme) - stem + _LEAST_RHYME:
            return None
        return form.removesuffix(rhyme[stem:]) + lemma[stem:]


@dataclass(frozen=True)
class _Vocabulary:
    """The known words of one coarse tag, in lower case."""

    lemmas: set[str] = field(default_factory=set)
    lemma_of: dict[str, str] = field(default_factory=dict)
    """Empty for a form that has several."""
    plainness: Counter[str] = field(default_factory=Counter)
    """By XPOS: how many more words are their own lemma than are not."""
    rhymes: dict[str, _Rhymes] = field(default_factory=lambda: defaultdict(_Rhymes))
    """By XPOS."""

    def add(self, form: str, xpos: str, lemma: str) -> None:
        self.lemmas.add(lemma.lower())
        self.rhymes[xpos][form] = lemma.lower()
        self.plainness[xpos] += 1 if form == lemma.lower() else -1
        if self.lemma_of.setdefault(form, lemma) != lemma:
            self.lemma_of[form] = ""

    def vouches_for(self, lemma: str, form: str, xpos: str) -> bool:
        """A singular such as `farming` is as likely a lemma as any that is known, like `farm`."""
        return lemma in self.lemmas or (lemma == form and self.plainness[xpos] > 0)


@dataclass(frozen=True)
class Lemmas:
    edits: list[tuple[str, str, str, str, str]]
    known: dict[str, str]
    """The commonest lemma of each word with its tags, by `known_key`."""
    contexts: Contexts = field(default_factory=dict)

    @classmethod
    def learn(cls, sentences: Sequence[Sentence]) -> "Lemmas":
        words = (word for s in sentences for word in zip(s.forms, s.tags, s.lemmas, strict=True))
        uses = Counter(word for word in words if word[2] != "_")
        edits = Counter(edit_between(form, lemma) for form, _, lemma in uses)
        common = [edit for edit, count in edits.most_common() if edit and count >= _LEAST_WORDS]
        rarest_first = reversed((uses - Counter(_broken_words(sentences))).most_common())
        known = {known_key(form, tag): lemma for (form, tag, lemma), _ in rarest_first}
        ranked = dict.fromkeys([Edit(), *common])
        return cls([(*edit,) for edit in ranked], known, learn_contexts(sentences))

    def choose(
        self, tokens: Tokens, parse: Annotation, scores: Floats, client: Client | None
    ) -> list[str]:
        """`scores` are [word, edit]."""
        forms, tags = tokens.forms, parse.tags
        lemmas = [self.known.get(key, "") for key in map(known_key, forms, tags)]
        for word, lemma in settled_by_context(self.contexts, tokens, parse):
            lemmas[word] = lemma
        contests: dict[int, dict[str, float]] = {}
        for word in [word for word, lemma in enumerate(lemmas) if not lemma]:
            if self._has_plain_spelling:
                forms[word] = index_spelling(forms[word])
            if lemma := self._nearly_known(forms[word], tags[word]):
                lemmas[word] = lemma
            elif len(candidates := self._candidates(forms[word], tags[word], scores[word])) == 1:
                [lemmas[word]] = candidates
            else:
                contests[word] = candidates
        asked = {each for word, rivals in contests.items() for each in (forms[word], *rivals)}
        counts = _counts(list(asked), client)
        for word, candidates in contests.items():
            lemmas[word] = _best(forms[word], candidates, counts)
        return lemmas

    def _nearly_known(self, form: str, tag: Tag) -> str:
        """`Children` is known as `children`, and the participle `won` as a past tense. Or empty."""
        word, vocabulary = index_spelling(form).lower(), self._vocabularies[coarse_tag(tag)]
        lemma = self.known.get(known_key(word, tag), "")
        if not lemma and word not in vocabulary.lemmas:
            lemma = vocabulary.lemma_of.get(word, "")
        # Where only the letter case is in question, the edits decide.
        return lemma if lemma.lower() != word else ""

    def _candidates(self, form: str, tag: Tag, scores: Floats) -> dict[str, float]:
        """The network's best lemmas, with their scores. No two differ only in letter case."""
        vocabulary, found = self._vocabularies[coarse_tag(tag)], dict[str, tuple[str, float]]()
        # `30,000` is commoner than its lemma `30000`, so the counts are no judge of numbers.
        least, behind = -math.inf, 0 if form[:1].isdigit() else _FURTHEST_BEHIND
        # A name is like no other: `Obamas` is not as `Bahamas` is.
        by_rhyme = vocabulary.rhymes[tag[1]].lemma_for(form) if form.islower() else None
        for edit in (-scores).argsort():
            if (score := float(scores[edit])) < least:
                break
            if lemma := Edit(*self.edits[edit]).applied(form):
                least = max(least, score - behind)
                if vocabulary.vouches_for(lemma.lower(), form.lower(), tag[1]):
                    score += _FOR_A_KNOWN_LEMMA
                if lemma.lower() == by_rhyme:
                    score += _FOR_A_RHYME
                found.setdefault(lemma.lower(), (lemma, score))
        return dict(found.values()) or {form: 0.0}

    @cached_property
    def _has_plain_spelling(self) -> bool:
        """Whether the treebank writes its lemmas with straight apostrophes, whatever its words."""
        return all(lemma == index_spelling(lemma) for lemma in self.known.values())

    @cached_property
    def _vocabularies(self) -> dict[str, _Vocabulary]:
        found: dict[str, _Vocabulary] = defaultdict(_Vocabulary)
        for key, lemma in self.known.items():
            form, upos, xpos = key.rsplit("\t", 2)
            found[coarse_tag((upos, xpos))].add(form.lower(), xpos, lemma)
        return found


def known_key(form: str, tag: Tag) -> str:
    return f"{index_spelling(form)}\t{tag[0]}\t{tag[1]}"


def _shared_start(one: str, other: str) -> int:
    return sum(takewhile(bool, map(str.__eq__, one, other)))


def _broken_words(sentences: Sequence[Sentence]) -> Iterable[tuple[str, Tag, str]]:
    """The first part of a word such as `any one`. Its lemma is that of the whole word."""
    for each in sentences:
        arcs = zip(each.heads, each.labels, strict=True)
        for head in {head for head, label in arcs if head and label == "goeswith"}:
            yield each.forms[head - 1], each.tags[head - 1], each.lemmas[head - 1]


def _counts(words: list[str], client: Client | None) -> dict[str, int]:
    if not (client and words):
        return dict.fromkeys(words, 0)
    found = client.counts([[word] for word in spell_all(words, client.info())])
    return dict(zip(words, found.tolist(), strict=True))


def _best(form: str, candidates: Mapping[str, float], counts: Mapping[str, int]) -> str:
    def score(lemma: str) -> float:
        ratio = (counts[lemma] + 2) / (counts[form] + 2)
        return candidates[lemma] + min(math.log(ratio), _MOST_FOR_A_COUNT)

    return max(candidates, key=score)
