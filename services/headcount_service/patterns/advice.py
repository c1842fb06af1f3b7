"""Other tools' syntax, which is only tokens here, and how to ask for the same."""

import re
from collections.abc import Callable
from typing import NamedTuple

from headcount_service.patterns.notation import Query

_LONGEST_PATTERN = 200
_MOST_STEPS = 6
_MOST_SPELLED_OUT = 4
_WORD = r"[\w'*-]+"
_LETTER = r"[^\W\d_]"
_QUOTED = re.compile(r"""["“„'‘`]([^"“”]+)["”“'’`]""")
_BOUNDS = re.compile(r"(?<!\S)(?:(?:\[\]|\.)\{|\*\{(?=\d+(?:-|, | ,))|\* \{)(\d+) ?[,-] ?(\d+)\}")
_GAP = re.compile(r"(?<!\S)(?:\.{2,}|…|\*{2,})(?!\S)|(?<=\w)(?:\.{3}|…)(?=\w)")
_ANY_WORD = re.compile(r"(?<=\S )[?%+](?= \S)|(?<!\S)(?:_|\[\])(?!\S)|^\?(?= )|(?<=\w )\?$")
_ANY_LETTERS = re.compile(r"(?<=[^\W\d])(?:\.[*+]|\\w[*+]|%)|(?:\.[*+]|\\w[*+]|%)(?=[^\W\d])")
# `not{0,1}`, `(not)?`, and `not?` within a phrase, unless that looks like a question.
_REPEAT = re.compile(
    r"(?<!\S)(?:\((?P<group>[\w'| -]+)\)|(?P<word>\w[\w'|-]*))"
    r"(?:\{(?=[\d,])(?P<least>\d?)(?P<comma>,?) ?(?P<most>\d?)\}(?!\S)|\?(?= [a-z])|(?<=\))\?$)"
)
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
_CHOICE_OF_PHRASES = re.compile(r"\((?=[^()]*\w \w)(?![^()]* OR )([\w' -]+(?:\|[\w' -]+)+)\)")
_CHOICE = re.compile(
    rf"(?<!\S)[\[{{] ?(?P<listed>{_WORD}(?:[ ,|/]+{_WORD})+) ?[\]}}]"
    rf"|\((?P<enclosed>{_WORD}(?:(?: ?\| ?| OR |/){_WORD})+)\)"
    rf"|(?P<spaced>{_WORD}(?:(?: \| ?|\| | OR |/){_WORD})+)"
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
    query, causes = " ".join(query.split()), list[str]()
    while len(causes) < _MOST_STEPS and (step := _first_advice(query, longest, is_known)):
        query = step.query
        causes.append(step.cause)
    return Advice("; ".join(dict.fromkeys(causes)), query) if causes else None


def _first_advice(query: str, longest: int, is_known: Callable[[str], bool]) -> Advice | None:
    if quoted := _QUOTED.fullmatch(query):
        return Advice("quotes are tokens here, so leave them out", quoted[1])
    if _BOUNDS.search(query):
        return Advice("a gap has a comma, and no spaces", _BOUNDS.sub(r"*{\1,\2}", query))
    if (plural := _UNSURE_PLURAL.search(query)) and is_known(word := plural[1]):
        return Advice("alternatives are whole words", _replaced(plural, f"{word}|{word}s"))
    if (repeat := _REPEAT.search(query)) and not _QUESTION.fullmatch(query):
        return _instead_of_repeat(repeat)
    if unsure := _UNSURE_LETTER.search(query):
        return _instead_of_unsure_letter(unsure, is_known)
    if _INNER_CHOICE.search(query):
        return Advice("alternatives are whole words", _INNER_CHOICE.sub(_whole_words, query))
    if choice := _CHOICE_OF_PHRASES.search(query):
        first, *others = (_replaced(choice, phrase) for phrase in choice[1].split("|"))
        return Advice(f"an alternative is one word, so ask for {_quoted(others)} apart", first)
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


def _instead_of_repeat(repeat: re.Match[str]) -> Advice | None:
    words, least, most = repeat["word"] or repeat["group"], 0, 1
    if repeat["least"] is not None:
        least = int(repeat["least"] or 0)
        most = max(least, int(repeat["most"] or (least + 2 if repeat["comma"] else least)))
    each = [_replaced(repeat, " ".join([words] * times)) for times in range(least, most + 1)]
    each = list(filter(None, each))[:_MOST_SPELLED_OUT]
    if len(each) < 2:
        return Advice("a word can't be repeated, so write it out", each[0]) if each else None
    if repeat.start() == 0 or repeat.end() == len(repeat.string):  # A gap there finds anything.
        return Advice(f"only a gap has lengths, so ask for {_quoted(each[:-1])} apart", each[-1])
    size = len(words.split())
    cause = f"only a gap has lengths, so ask for {_quoted(each)}, or let any word stand there"
    return Advice(cause, _replaced(repeat, f"*{{{least * size},{most * size}}}"))


def _whole_words(choice: re.Match[str]) -> str:
    parts = choice["parts"].split("|") if choice["parts"] else list(choice["letters"])
    if choice["optional"] or len(parts) == 1:
        parts.insert(0, "")
    return "|".join(choice["head"] + part + choice["tail"] for part in parts)


def _barred(choice: re.Match[str]) -> str:
    return "|".join(re.findall(_WORD, choice[0].replace(" OR ", " ")))


def _replaced(found: re.Match[str], text: str) -> str:
    return " ".join((found.string[: found.start()] + text + found.string[found.end() :]).split())


def _quoted(queries: list[str]) -> str:
    return " and ".join(f"“{query}”" for query in queries)
