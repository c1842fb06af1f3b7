"""Other tools' syntax, which is only tokens here, and how to ask for the same."""

import re
from typing import NamedTuple

from headcount_service.query.notation import Query

_LONGEST_PATTERN = 200
_WORD = r"[\w'*-]+"
_QUOTED = re.compile(r"""["“„'‘`]([^"“”]+)["”“'’`]""")
_BOUNDS = re.compile(r"(?<!\S)(?:(?:\[\]|\.)\{|\*\{(?=\d+(?:-|, | ,))|\* \{)(\d+) ?[,-] ?(\d+)\}")
_GAP = re.compile(r"(?<!\S)(?:\.{2,}|…|\*{2,})(?!\S)|(?<=\w)(?:\.{3}|…)(?=\w)")
_ANY_WORD = re.compile(r"(?<=\S )[?%+](?= \S)|(?<!\S)(?:_|\[\])(?!\S)|^\?(?= )|(?<=\w )\?$")
_ANY_LETTERS = re.compile(r"(?<=[^\W\d])(?:\.[*+]|%)|(?:\.[*+]|%)(?=[^\W\d])")
_CHOICE = re.compile(
    rf"(?<!\*)[\[{{] ?(?P<listed>{_WORD}(?:[ ,|/]+{_WORD})+) ?[\]}}]"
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


def syntax_advice(query: Query, longest: int) -> Advice | None:
    """`longest` is the most tokens that the index can answer."""
    if not isinstance(query, str) or len(query) > _LONGEST_PATTERN:
        return None
    query = " ".join(query.split())
    if quoted := _QUOTED.fullmatch(query):
        return Advice("quotes are tokens here, so leave them out", quoted[1])
    if _BOUNDS.search(query):
        return Advice("a gap has a comma, and no spaces", _BOUNDS.sub(r"*{\1,\2}", query))
    if gaps := _GAP.findall(query):
        most = max(1, min(3, (longest - len(_GAP.sub(" ", query).split())) // len(gaps)))
        gapped = " ".join(_GAP.sub(f" *{{0,{most}}} ", query).split())
        return Advice(f"“{gaps[0]}” is a token here, and a gap gives its lengths", gapped)
    if _CHOICE.search(query):
        return Advice("alternatives have bars between them", _CHOICE.sub(_barred, query))
    if mark := _ANY_WORD.search(query):
        cause = f"“{mark[0]}” is a token here, and * is the wildcard"
        return Advice(cause, _ANY_WORD.sub("*", query))
    if _ANY_LETTERS.search(query):
        return Advice("a star alone stands for any letters", _ANY_LETTERS.sub("*", query))
    return None


def _barred(choice: re.Match[str]) -> str:
    return "|".join(re.findall(_WORD, choice[0].replace(" OR ", " ")))
