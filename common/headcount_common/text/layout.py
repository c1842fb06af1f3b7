"""What a text's lines are: paragraphs, wrapped prose, or separate items."""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import groupby, pairwise
from typing import NamedTuple

from headcount_common.files.passages import Passage, recut
from headcount_common.text.wrapping import UP_TO_BLANK_LINES, find_wrapping, unwrapped

STRETCH_CHARACTERS = 1 << 18
"""A long file is judged a stretch at a time, since it may be many texts end to end."""

_ENOUGH_TO_JUDGE = STRETCH_CHARACTERS // 4
_DOUBLE_SPACED_LINES = 12
_MAY_HOLD_TWO_SENTENCES = re.compile(r"[.?!…。？！؟।:;][^\w\n.?!…。？！؟।:;]*\w")
_QUOTE_MARKS = re.compile(r"(?:> ?)*> ")
# Where to end a stretch, from the surest end of a sentence to the least sure.
_BOUNDARIES = [
    re.compile(r"(?s).*[.?!\"”]\n(?:[^\S\n]*\n)+(?=[^\sa-z])"),
    re.compile(r"(?s).*\n[^\S\n]*\n"),
    re.compile(r"(?s).*[a-z]{7}\. *\n(?=[A-Z][a-z])"),
    re.compile(r"(?s).*[^\W_A-Z]{4}[.?!。।][\"”]? *\n"),
]


class Layout(StrEnum):
    PARAGRAPHS = "paragraphs"
    WRAPPED = "wrapped"
    SENTENCES = "sentences"

    @property
    def remark(self) -> str:
        how = {
            Layout.PARAGRAPHS: "one paragraph a line",
            Layout.WRAPPED: "wrapped prose, with its lines rejoined",
            Layout.SENTENCES: "separate items, one a line",
        }
        return f"read as {how[self]} (--lines {self})"


class Stretch(NamedTuple):
    """A passage that no sentence runs out of."""

    passage: Passage
    before: str
    """The text before it, which helps to judge a short one."""


def stretches(passages: Iterable[Passage]) -> Iterator[Stretch]:
    before = ""
    for passage in recut(passages, _BOUNDARIES, None):
        yield Stretch(passage, before if len(passage.text) < _ENOUGH_TO_JUDGE else "")
        before = passage.text


def with_line_feeds(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def arrange(text: str, asked: Layout | None = None, before: str = "") -> tuple[str, Layout]:
    """The text with each paragraph or item on one line, and what its lines were taken for.

    Every line keeps its number: one that is joined to an earlier one is left blank.
    """
    if asked in (Layout.PARAGRAPHS, Layout.SENTENCES):
        return text, asked
    if not (quoted := _quoted_paragraphs(text, asked)):
        return _arranged(text, asked, before)
    unquoted = ("" if at in quoted else line for at, line in enumerate(text.split("\n")))
    lines = _arranged("\n".join(unquoted), asked, before)[0].split("\n")
    return "\n".join(quoted.get(at, line) for at, line in enumerate(lines)), Layout.WRAPPED


def _quoted_paragraphs(text: str, asked: Layout | None) -> dict[int, str]:
    """By number, the lines of wrapped prose that an email quotes: rejoined, and without `> `."""
    rejoined: dict[int, str] = {}
    if "\n>" not in text:
        return rejoined
    for marks, group in groupby(enumerate(text.split("\n")), lambda line: _marks_of(line[1])):
        if marks:
            lines = {at: line[len(marks) :].rstrip() for at, line in group}
            block = list(lines.values())
            if wrapping := find_wrapping(block) or (asked and UP_TO_BLANK_LINES):
                rejoined.update(zip(lines, unwrapped(block, wrapping), strict=True))
    return rejoined


def _marks_of(line: str) -> str:
    found = _QUOTE_MARKS.match(line)
    return found[0] if found else ""


def _arranged(text: str, asked: Layout | None, before: str) -> tuple[str, Layout]:
    lines = list(map(str.rstrip, text.split("\n")))
    sample = list(map(str.rstrip, before.split("\n")[:-1])) + lines
    if wrapping := find_wrapping(sample):
        return "\n".join(unwrapped(lines, wrapping)), Layout.WRAPPED
    if single := _single_spaced(lines, sample):
        return "\n".join(single), Layout.WRAPPED
    if asked:
        return "\n".join(unwrapped(lines, UP_TO_BLANK_LINES)), asked
    # Named so only where both would give the same sentences.
    is_list = len(text) < _ENOUGH_TO_JUDGE and not before and "\n" in text.strip()
    is_list = is_list and not _MAY_HOLD_TWO_SENTENCES.search(text)
    return text, Layout.SENTENCES if is_list else Layout.PARAGRAPHS


def _single_spaced(lines: list[str], sample: list[str]) -> list[str] | None:
    """The paragraphs of wrapped text that has a blank line after each of its lines."""
    if sum(map(bool, sample)) < _DOUBLE_SPACED_LINES or any(map(all, pairwise(sample))):
        return None
    if not (wrapping := find_wrapping([sample[at] for at in _unspaced(sample)])):
        return None
    places, arranged = _unspaced(lines), [""] * len(lines)
    for at, line in zip(places, unwrapped([lines[at] for at in places], wrapping), strict=True):
        arranged[at] = line
    return arranged


def _unspaced(lines: list[str]) -> list[int]:
    return [at for at, line in enumerate(lines) if line or not lines[at - 1]]
