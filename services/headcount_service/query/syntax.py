"""Other tools' syntax, which is only tokens here, and how to ask for the same."""

import json
import re
from typing import NamedTuple

from headcount_service.query.patterns import Query, slots_of

_LONGEST_PATTERN = 200
_QUOTED = re.compile(r"""["“„'‘`]([^"“”]+)["”“'’`]""")
_GAP = re.compile(r"(?<!\S)(?:\.{2,}|…|\*{2,}|\*\{\d*,?\d*\}|\[\])(?!\S)|(?<=\w)(?:\.{3}|…)(?=\w)")
_ANY_WORD = re.compile(r"(?<=\S )[?_%+](?= \S)|(?<!\S)_(?!\S)|^\?(?= )|(?<=\w )\?$")
_CHOICE = re.compile(
    r"[\[{] ?(?P<listed>[\w'-]+(?:[ ,|/]+[\w'-]+)+) ?[\]}]"
    r"|\(?(?P<barred>[\w'-]+(?:(?: ?\| ?| OR |/)[\w'-]+)+)\)?"
)
_STAR_IN_A_WORD = re.compile(r"(?<!\\)\*(?=\S)|(?<=[^\s\\])\*")


class Advice(NamedTuple):
    text: str
    query: Query | None
    """The way to ask that the text ends with."""


def syntax_advice(query: Query) -> Advice | None:
    if not isinstance(query, str) or len(query) > _LONGEST_PATTERN:
        return None
    query = " ".join(query.split())
    if quoted := _QUOTED.fullmatch(query):
        return Advice(f"quotes are tokens here, so leave them out: {quoted[1]}", quoted[1])
    if gap := _GAP.search(query):
        starred = " ".join(_GAP.sub(" * ", query).split())
        each = "write one * for each token between, and ask for each length"
        return Advice(f"“{gap[0]}” is no wildcard here; {each}: {starred}", starred)
    if _CHOICE.search(query):
        slots = _with_alternatives(query)
        return Advice(f"alternatives go in a list: {json.dumps(slots, ensure_ascii=False)}", slots)
    if mark := _ANY_WORD.search(query):
        starred = _ANY_WORD.sub("*", query)
        return Advice(f"“{mark[0]}” is a token here, and * is the wildcard: {starred}", starred)
    if _STAR_IN_A_WORD.search(query):
        return Advice("* is a wildcard only as a whole token, with spaces around it", None)
    return None


def _with_alternatives(query: str) -> Query:
    slots, start = [], 0
    for choice in _CHOICE.finditer(query):
        words = re.findall(r"[\w'-]+", (choice["listed"] or choice["barred"]).replace(" OR ", " "))
        slots += [*slots_of(query[start : choice.start()]), words]
        start = choice.end()
    return slots + slots_of(query[start:])
