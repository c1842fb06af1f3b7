"""Keeps a list's labels, such as `1.)`, `b.` and `• 9.`, with the items that they number.

In `See page 2. Go on.` the number ends a sentence, and in `Stop. 2. Go on.` it opens one. So a
label counts where a sentence starts, or where it is the next of a list that has begun.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from headcount_common.text import english
from headcount_common.text.marks import ALL_ENDS, ENDS, MAY_BE_LABEL, SURE_ENDS, WORD_JOINT

_ROMAN = "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx".split()  # noqa: SIM905
ROMAN_NUMERALS = frozenset(_ROMAN)
_BULLETS = "•◦▪▫●○■□‣⁃·*+–-"
_NAME = rf"\d{{1,3}}(?:\.\d\d?){{0,3}}|[A-Za-z]|(?ai:{'|'.join(_ROMAN)})"
LABEL_CHUNK = re.compile(rf"[{_BULLETS}]?\(?(?:{_NAME})(?:\.\)?|\))")

_FIRST_LABEL = re.compile(
    rf"{MAY_BE_LABEL}(?:(?<![^\n].)|(?<=[{SURE_ENDS}:{_BULLETS}] .)).*",
)
_LABEL = re.compile(
    rf"(?:^|(?P<end>[{ALL_ENDS}]?) )"
    rf"(?P<label>(?:[{_BULLETS}] )?{MAY_BE_LABEL}(?:[{_BULLETS}] )?(?:\( )?"
    rf"(?P<name>{_NAME})(?: ?\.(?: \))?| \)))"
    rf"""[{ALL_ENDS}]?(?= (?:["'(\[] ){{0,4}}(?P<word>[^ {WORD_JOINT}]+))"""
)
_LONGEST_ASIDE = 100


class _Label(NamedTuple):
    shape: str
    """The label without its name, as in `( )`."""
    name: str

    @classmethod
    def of(cls, found: re.Match[str]) -> "_Label":
        return cls(found["label"].replace(found["name"], "").replace(" ", ""), found["name"])

    def next_ones(self) -> Iterator["_Label"]:
        """After `i` may come `j` or `ii`."""
        if self.name[0].isdecimal():
            section, dot, number = self.name.rpartition(".")
            yield self._replace(name=f"{section}{dot}{int(number) + 1}")
        elif len(self.name) == 1:
            yield self._replace(name=chr(ord(self.name) + 1))
        if self.name.lower() in _ROMAN[:-1]:
            numeral = _ROMAN[_ROMAN.index(self.name.lower()) + 1]
            yield self._replace(name=numeral.upper() if self.name.isupper() else numeral)


def resolve_labels(text: str) -> str:
    """In lines of marked chunks, move the ends of sentences from after labels to before them."""
    parts, done = [], 0
    while found := _FIRST_LABEL.search(text, done):
        start = text.rfind("\n", 0, found.start()) + 1
        parts += [text[done:start], _resolve_line(text[start : found.end()])]
        done = found.end()
    return "".join([*parts, text[done:]]).replace(MAY_BE_LABEL, "")


def _resolve_line(line: str) -> str:
    labels = [found for found in _LABEL.finditer(line) if not _closes_an_aside(found)]
    opening = {_Label.of(found) for found in labels if _opens_a_sentence(found)}
    has_periods = line[-1] in ALL_ENDS
    parts, done, expected = [], 0, set[_Label]()
    for found in labels:
        label, is_capital = _Label.of(found), _is_before_a_capital(found)
        if _opens_a_sentence(found):
            end = ENDS if is_capital or label in expected else found["end"]
        elif label in expected and is_capital and (found["end"] or not has_periods):
            end = ENDS
        elif line.endswith(":", 0, found.start()) and opening.intersection(label.next_ones()):
            end = ""
        else:
            continue
        before = "" if found["end"] is None else f"{end} "
        parts += [line[done : found.start()], before, found["label"]]
        done, expected = found.end(), set(label.next_ones())
    return "".join([*parts, line[done:]])


def _opens_a_sentence(found: re.Match[str]) -> bool:
    return found.start() == 0 or found["end"] in tuple(SURE_ENDS)


def _is_before_a_capital(found: re.Match[str]) -> bool:
    """`B. Jones` is a name, and `B. The` is an item."""
    if found["label"][-1] == "." and len(found["name"]) == 1 and found["name"].isupper():
        return found["word"] in english.SENTENCE_OPENERS
    return found["word"][0].isupper()


def _closes_an_aside(found: re.Match[str]) -> bool:
    """As `5.)` does in `(See Matt. 5.)`."""
    before = found.string[max(0, found.start() - _LONGEST_ASIDE) : found.start()]
    is_open = before.rfind("(") > before.rfind(")")
    return is_open and found["label"][-1] == ")" and "(" not in found["label"]
