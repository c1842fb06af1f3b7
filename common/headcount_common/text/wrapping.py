"""Whether lines were wrapped, and putting wrapped paragraphs back together.

A wrapper breaks a line where the next word would not have fitted, whatever the sentence is doing.
So wrapped lines are about equally long, and many of them stop in the middle of a sentence.
"""

import math
import re
from collections import Counter
from functools import cached_property
from itertools import groupby, pairwise
from typing import NamedTuple

from headcount_common.text import english

_NARROWEST, _WIDEST = 30, 250
_SAMPLED_BREAKS = 600
_CHARACTERS_A_SENTENCE = 500
"""Text with fewer periods than one in so many characters is not punctuated as prose is."""
_FEW_BREAKS = 4

_CLOSERS = "\"'”’»)]*_"
_STOPS = tuple(".?!…。？！؟।")
_PERIOD = re.compile(r"""[^\W_A-Z]{2}[)"'”’]*[.。।]["'”’)]*(?!\S)""")
_FIRST_LETTERS = re.compile(r"""["'“‘(\[_*]*([^\W\d_]*)""")
_BULLET = re.compile(r"\s*(?:[-*+•·◦▪–>#]+|\(?(?:\d{1,3}|[a-z])[.)])\s")
_ABBREVIATION = re.compile(r"(?:[A-Za-z]\.)+|[A-Z][a-z]{0,3}\.")
_HYPHENATED = re.compile(r"[^\W_][-\u2010]")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_LETTERS = re.compile(r"[^\W\d_]*")


class Wrapping(NamedTuple):
    width: float
    """A line that had room for the next word within this ends its paragraph."""
    is_spaced: bool
    """Whether blank lines part the paragraphs."""


UP_TO_BLANK_LINES = Wrapping(0, is_spaced=True)


class _Break(NamedTuple):
    """A line, and the one after it. Neither is blank, nor ends in white space."""

    line: str
    following: str

    @property
    def last_word(self) -> str:
        return self.line.rsplit(None, 1)[-1]

    @property
    def next_word(self) -> str:
        return self.following.split(None, 1)[0]

    @property
    def next_letters(self) -> str:
        found = _FIRST_LETTERS.match(self.next_word)
        return found[1] if found else ""

    @property
    def reach(self) -> int:
        """The width that the line would have had with the next word."""
        return len(self.line) + 1 + len(self.next_word)

    @property
    def is_finished(self) -> bool:
        if not self.line.rstrip(_CLOSERS).endswith(_STOPS) or self.dangles:
            return False
        return not (_ABBREVIATION.fullmatch(self.last_word) and self.next_letters.islower())

    @property
    def dangles(self) -> bool:
        """Whether the line ends as no sentence or heading does."""
        word = self.last_word.lstrip("\"'“‘(")
        if word.endswith("."):
            return word[:-1].lower() in english.LEADING_ABBREVIATIONS
        return (word.lower() if len(word) > 1 and word.isupper() else word) in english.NEVER_LAST

    @property
    def seems_to_go_on(self) -> bool:
        """In punctuated prose, that is."""
        return (
            self.next_letters.islower()
            or self.line.endswith(",")
            or self.last_word in english.FUNCTION_WORDS
            or self.dangles
        )


def find_wrapping(lines: list[str]) -> Wrapping | None:
    """How the lines were wrapped, if they were. They end in no white space."""
    breaks = [_Break(*pair) for pair in pairwise(lines) if all(pair)]
    blanks = sum(bool(line) and not following for line, following in pairwise(lines))
    stride = len(breaks) // _SAMPLED_BREAKS + 1
    breaks = breaks[::stride]
    unfinished = [
        at
        for at in breaks
        if len(at.line) <= _WIDEST
        and not at.is_finished
        and " " in at.line.strip()
        and not _BULLET.match(at.following)
    ]
    if 5 * len(unfinished) < len(breaks) or not unfinished:
        return None
    if not (inner := _inner_breaks(unfinished, breaks, lines)):
        return None
    widths, reaches = sorted(len(at.line) for at in inner), sorted(at.reach for at in inner)
    width = min(widths[len(widths) * 98 // 100], reaches[len(reaches) // 100] - 1)
    unspaced = stride * sum(at.reach <= width and at.is_finished for at in breaks)
    return Wrapping(width, is_spaced=blanks > unspaced)


def _inner_breaks(unfinished: list[_Break], breaks: list[_Break], lines: list[str]) -> list[_Break]:
    """The breaks that fall inside sentences, if they show that the text is wrapped."""
    text = "\n".join(lines[:: len(lines) // _SAMPLED_BREAKS + 1])
    dangling = [at for at in unfinished if at.dangles]
    often_dangles = 10 * len(dangling) >= len(unfinished)
    is_closed = text.rstrip(_CLOSERS + "\n").endswith((*_STOPS, ":"))
    stops = len(_PERIOD.findall(text)) or is_closed
    may_be_strays = text.islower() and stops < 3 and not (is_closed and len(lines[0]) >= _NARROWEST)
    if stops * _CHARACTERS_A_SENTENCE < len(text) or may_be_strays:
        # Without punctuation, a lower-case letter says nothing. Lists have no dangling words.
        is_even = often_dangles and _are_even(unfinished, lines, 0.8)
        return unfinished if is_even else dangling * (2 * len(dangling) > len(unfinished))

    inner = [at for at in unfinished if at.seems_to_go_on]
    if 4 * len(inner) >= len(unfinished) and _are_even(inner, lines, 0.7):
        return inner
    # Text that was broken by hand, or at several widths, is ragged.
    in_lower_case = sum(at.next_letters.islower() for at in unfinished) >= 0.8 * len(unfinished)
    starts = [lines[0][:1], *(at.next_letters[:1] for at in breaks if at.is_finished)]
    has_capitals = 2 * sum(map(str.islower, starts)) < len(starts)
    if 3 * len(inner) >= len(breaks) and (often_dangles or (in_lower_case and has_capitals)):
        return inner
    if text.lower() == text.upper():  # A script without capitals.
        return unfinished * _are_even(unfinished, lines, 0.9)
    return unfinished * (len(breaks) <= _FEW_BREAKS and _is_short_paragraph(unfinished, lines))


def _is_short_paragraph(breaks: list[_Break], lines: list[str]) -> bool:
    """A few full lines may all happen to break before names and numbers. So may headlines."""
    widest, last = max(map(len, lines)), next(filter(None, reversed(lines)))
    if not last.rstrip(_CLOSERS).endswith((".", "!", "?", ":")):
        return False
    if any(at.reach <= max(widest, _NARROWEST) for at in breaks):
        return False
    if any(_PERIOD.search(line[:-2]) for line in lines):
        return True
    return (last.rstrip(_CLOSERS)[-1] in ".!" and len(last) < 0.9 * widest) and all(
        at.last_word[0].isupper()
        and at.next_letters not in english.SENTENCE_OPENERS
        and 3 * sum(map(str.islower, at.line.split())) > at.line.count(" ")
        for at in breaks
    )


def _are_even(breaks: list[_Break], lines: list[str], share: float) -> bool:
    """Whether that share of the breaks lie near one width, which most of the text keeps to."""
    usual = sorted(len(at.line) for at in breaks)[len(breaks) // 2]
    most = 1.2 * usual + 8
    near = sum(at.reach > 0.9 * usual and len(at.line) <= most for at in breaks)
    beyond = sum(len(line) for line in lines if len(line) > most and " " in line)
    return usual >= 18 and near >= share * len(breaks) and 2 * beyond <= sum(map(len, lines))


def unwrapped(lines: list[str], wrapping: Wrapping) -> list[str]:
    """Each paragraph on its first line. Its other lines stay, blank, to keep the numbering."""
    joiner, paragraphs = _Joiner(lines), [[line] for line in lines]
    first, listed = 0, _in_lists(lines) if wrapping.width else set()
    for number, pair in enumerate(pairwise(lines), 1):
        if (
            all(pair)
            and number not in listed
            and _goes_on(at := _Break(*pair), lines[first], wrapping)
        ):
            paragraphs[first][-1] = joiner.ending(paragraphs[first][-1], at)
            paragraphs[first].append(paragraphs[number].pop().lstrip())
        else:
            first = number
    return list(map("".join, paragraphs))


def _in_lists(lines: list[str]) -> set[int]:
    """The lines of blocks such as headlines, in which no sentence ends and none runs on."""
    listed = set[int]()
    for is_filled, group in groupby(range(len(lines)), lambda number: bool(lines[number])):
        block = list(group)
        if is_filled and len(block) > 2 and lines[block[-1]][-1].isalnum():
            breaks = (_Break(lines[number - 1], lines[number]) for number in block[1:])
            stand_alone = [at.next_letters[:1].isupper() and not at.seems_to_go_on for at in breaks]
            if sum(stand_alone) >= 0.9 * len(stand_alone):
                listed.update(block)
    return listed


def _goes_on(at: _Break, opening_line: str, wrapping: Wrapping) -> bool:
    if not wrapping.width:
        return True
    is_full = at.reach > wrapping.width * (0.75 if wrapping.is_spaced else 1)
    if _BULLET.match(at.following) and not at.dangles:
        return is_full and not at.line.endswith(":") and not _BULLET.match(opening_line)
    if is_full or at.dangles or _ABBREVIATION.fullmatch(at.last_word):
        return True
    if at.is_finished:
        return wrapping.is_spaced or at.next_letters.islower()
    if wrapping.is_spaced and at.line.rstrip(_CLOSERS).endswith((",", ";", ":", "-", "—")):
        return True
    return at.seems_to_go_on and " " in at.line.strip() + at.following.strip()


class _Joiner:
    """Tells `infor-` `mation` from `door-` `handle`, by how the text spells its words elsewhere."""

    def __init__(self, lines: list[str]) -> None:
        self._lines = lines

    def ending(self, piece: str, at: _Break) -> str:
        """A paragraph's last piece so far, made ready for the next line to follow it."""
        if piece.endswith("\xad"):
            return piece
        if not self._is_cut(at):
            return piece + " "
        # In typeset text, most hyphens at the ends of lines are the printer's.
        needed = {True: 0, None: 3, False: math.inf}[self._is_one_word(at)]
        return piece[:-1] if self._printers_hyphens >= needed else piece

    @staticmethod
    def _is_cut(at: _Break) -> bool:
        if not _HYPHENATED.fullmatch(at.line[-2:]):
            return False
        return at.next_word[0].isalnum() and at.next_word not in ("and", "or", "to", "und", "oder")

    def _is_one_word(self, at: _Break) -> bool | None:
        """None if nothing shows it."""
        head, tail = _letters(at.last_word[-2::-1])[::-1], _letters(at.next_word)
        if not (head and tail.islower()):
            return False
        joined, apart = (self._words[f"{head}{joint}{tail}".lower()] for joint in ("", "-"))
        if joined or apart:
            return joined > apart
        # Each half occurs once for this very break.
        return False if min(self._words[head.lower()], self._words[tail]) > 1 else None

    @cached_property
    def _words(self) -> Counter[str]:
        return Counter(_WORD.findall(" ".join(self._lines).lower()))

    @cached_property
    def _printers_hyphens(self) -> int:
        """How many more hyphens are shown to cut one word than to join two."""
        breaks = (_Break(*pair) for pair in pairwise(self._lines) if all(pair))
        shown = Counter(self._is_one_word(at) for at in breaks if self._is_cut(at))
        return shown[True] - shown[False]


def _letters(word: str) -> str:
    found = _LETTERS.match(word)
    return found[0] if found else ""
