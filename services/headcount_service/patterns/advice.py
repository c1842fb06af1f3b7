"""Other tools' syntax, which is only tokens here, and how to ask for the same."""

import re
from collections.abc import Callable
from typing import NamedTuple

from headcount_service.patterns.conditions import BRACKETED, OPENING
from headcount_service.patterns.notation import Query

_LONGEST_PATTERN = 200
_MOST_STEPS = 6
_WORD = r"[\w'*-]+"
_LETTER = r"[^\W\d_]"
_QUOTED = re.compile(r"""["“„'‘`]([^"“”]+)["”“'’`]""")
_BOUNDS = re.compile(r"(?<!\S)(?:(?:\[\]|\.)\{|\*\{(?=\d+(?:-|, | ,))|\* \{)(\d+) ?[,-] ?(\d+)\}")
_GAP = re.compile(r"(?<!\S)(?:\.{2,}|…|\*{2,})(?!\S)|(?<=\w)(?:\.{3}|…)(?=\w)")
_ANY_WORD = re.compile(r"(?<=\S )[?%+](?= \S)|(?<!\S)(?:_|\[\])(?!\S)|^\?(?= )|(?<=\w )\?$")
_ANY_LETTERS = re.compile(r"(?<=[^\W\d])(?:\.[*+]|\\w[*+]|%)|(?:\.[*+]|\\w[*+]|%)(?=[^\W\d])")
# `(not)?`, and `not?` within a phrase, unless that looks like a question.
_OPTIONAL = re.compile(r"(?<!\S)(?:(\([\w' \ue000-]+\))\?(?!\S)|(\w[\w'|-]*)\?(?= [a-z]))")
_NEEDLESS_BRACKETS = re.compile(r"(?<!\S)\((?=[^()|]*\ue000)(\S[^()|]*)\)(?!\S)")
_QUOTED_TOKEN = re.compile(r"""(?<!\S)"(\w[\w'|-]*)"(?!\S)""")
_CONDITION = re.compile(rf"(?={OPENING}){BRACKETED.pattern}", re.DOTALL)
_HIDDEN = "\ue000"
"""Stands for a condition, whose own syntax needs no advice."""
_NO_QUOTES = "quotes are tokens here, so leave them out"
_QUESTION = re.compile(
    r"(?:[\w'-]+|(?:what|who|why|when|where|which|how) [^?()]*"
    r"|[^?()]* (?:I|you|he|she|it|we|they|this|there))\? [^?{]*",
    re.IGNORECASE,
)
_UNSURE_LETTER = re.compile(rf"(?<!\S)({_LETTER}*)({_LETTER})(\?|\{{0,1\}})({_LETTER}+)(?!\S)")
_UNSURE_PLURAL = re.compile(rf"(?<!\S)({_LETTER}{{3,}})s\?(?= [a-z])")
# `walk(s|ed)`, `colo(u)r` and `gr[ae]y`.
_INNER_CHOICE = re.compile(
    rf"(?<!\S)(?={_LETTER}{{2}}|\S*[\])]\??{_LETTER})(?P<head>{_LETTER}*)"
    rf"(?:\((?P<parts>{_LETTER}+(?:\|{_LETTER}+)*)\)|\[(?P<letters>{_LETTER}+)\])"
    rf"(?P<optional>\??)(?P<tail>{_LETTER}*)(?!\S)"
)
_CHOICE = re.compile(
    rf"(?<!\S)[\[{{] ?(?P<listed>{_WORD}(?:[ ,|/]+{_WORD})+) ?[\]}}]"
    rf"|\((?P<enclosed>{_WORD}(?:(?: OR |/){_WORD})+)\)"
    rf"|(?P<spaced>{_WORD}(?:(?: \| ?|\| | OR |/){_WORD})+)(?![^()]*\))"
)


class Advice(NamedTuple):
    cause: str
    query: str
    """The way to ask."""

    @property
    def text(self) -> str:
        return f"{self.cause}: {self.query}"


def syntax_advice(
    query: Query, longest: int, is_known: Callable[[str], bool] = lambda word: True
) -> Advice | None:
    """`longest` is the most tokens that the index can answer."""
    if not isinstance(query, str) or len(query) > _LONGEST_PATTERN:
        return None
    query, causes = " ".join(query.replace(_HIDDEN, "").split()), list[str]()
    conditions = [found[0] for found in _CONDITION.finditer(query)]
    if conditions and _QUOTED_TOKEN.search(query := _CONDITION.sub(_HIDDEN, query)):
        query, causes = _QUOTED_TOKEN.sub(r"\1", query), [_NO_QUOTES]
    while len(causes) < _MOST_STEPS and (step := _first_advice(query, longest, is_known)):
        query = step.query
        causes.append(step.cause)
    query = re.sub(_HIDDEN, lambda _: conditions.pop(0), query)
    return Advice("; ".join(dict.fromkeys(causes)), query) if causes else None


def _first_advice(query: str, longest: int, is_known: Callable[[str], bool]) -> Advice | None:
    if quoted := _QUOTED.fullmatch(query):
        return Advice(_NO_QUOTES, quoted[1])
    if _BOUNDS.search(query):
        return Advice(
            "a gap is a star and its lengths, with a comma and no spaces",
            _BOUNDS.sub(r"*{\1,\2}", query),
        )
    if (plural := _UNSURE_PLURAL.search(query)) and is_known(word := plural[1]):
        return Advice("alternatives are whole words", _replaced(plural, f"{word}|{word}s"))
    if _OPTIONAL.search(query) and not _QUESTION.fullmatch(query):
        return Advice("what may be missing has {0,1} after it", _OPTIONAL.sub(r"\1\2{0,1}", query))
    if _NEEDLESS_BRACKETS.search(query):
        cause = "round brackets without a bar or a repeat are tokens, so leave them out"
        return Advice(cause, _NEEDLESS_BRACKETS.sub(r"\1", query))
    if unsure := _UNSURE_LETTER.search(query):
        return _instead_of_unsure_letter(unsure, is_known)
    if _INNER_CHOICE.search(query):
        return Advice("alternatives are whole words", _INNER_CHOICE.sub(_whole_words, query))
    if _CHOICE.search(query):
        return Advice("alternatives have bars between them", _CHOICE.sub(_barred, query))
    if mark := _ANY_WORD.search(query):
        cause = f"“{mark[0]}” is a token here, and * is the wildcard"
        return Advice(cause, _ANY_WORD.sub("*", query))
    if _ANY_LETTERS.search(query):
        return Advice("a star alone stands for any letters", _ANY_LETTERS.sub("*", query))
    # Last, since the room for gaps depends on the rest.
    if gaps := _GAP.findall(query):
        most = max(1, min(3, (longest - len(_GAP.sub(" ", query).split())) // len(gaps)))
        gapped = " ".join(_GAP.sub(f" *{{0,{most}}} ", query).split())
        return Advice(f"“{gaps[0]}” is a token here, and a gap gives its lengths", gapped)
    return None


def _instead_of_unsure_letter(unsure: re.Match[str], is_known: Callable[[str], bool]) -> Advice:
    """The letter before the mark may be missing, as in `colou?r`, or it stands for one: `wom?n`."""
    head, letter, mark, tail = unsure.groups()
    words = head + tail, head + letter + tail
    if mark != "?":
        return Advice("alternatives are whole words", _replaced(unsure, "|".join(words)))
    choices = [f"{head}{letter}*{tail}"]
    if len(head) > 1 and all(map(is_known, words)):
        choices.insert(0, words[0])
    cause = "“?” is a token here, and a star stands for any letters or none"
    return Advice(cause, _replaced(unsure, "|".join(choices)))


def _whole_words(choice: re.Match[str]) -> str:
    parts = choice["parts"].split("|") if choice["parts"] else list(choice["letters"])
    if choice["optional"] or len(parts) == 1:
        parts.insert(0, "")
    return "|".join(choice["head"] + part + choice["tail"] for part in parts)


def _barred(choice: re.Match[str]) -> str:
    return "|".join(re.findall(_WORD, choice[0].replace(" OR ", " ")))


def _replaced(found: re.Match[str], text: str) -> str:
    return " ".join((found.string[: found.start()] + text + found.string[found.end() :]).split())
