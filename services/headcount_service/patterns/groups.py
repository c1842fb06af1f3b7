"""Strings with groups, repeats or conditions: `(must|have to) not{0,1}` becomes four shapes."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from headcount_service.native.memory import Array
from headcount_service.native.words import byte_set
from headcount_service.patterns import conditions
from headcount_service.patterns.failures import PatternError
from headcount_service.patterns.notation import (
    REPEAT,
    REPEATED_TOKEN,
    TOKEN,
    Spelling,
    choices_of,
    gap_of,
    is_literal,
    repeats_of,
    slot_of,
)
from headcount_service.patterns.patterns import Patterns, run_of
from headcount_service.patterns.queries import Queries
from headcount_service.patterns.shapes import MAX_SHAPES, Splitting, ways_of
from headcount_service.store.text import MAX_LENGTH
from headcount_service.work import Work

Run = tuple[str | tuple[str, ...] | None, ...]
"""Some slots in a row."""

_DEEPEST = 16
_ROWS_A_CHARACTER, _ROWS_A_SLOT, _ROWS_A_PATTERN = 40, 100, 2000
_TELLING_BYTES, _OPENING_BYTES = byte_set(b"={|"), byte_set(b"[({")
_MAY_OPEN = re.compile(r"\[|(?:^|[|}?])\(|(?<!^\*)\{[\d,]")
_MARK = re.compile(rf"\\.|(?<![^\s(|)\]}}?])(?P<condition>{conditions.OPENING})|[()|]", re.DOTALL)
_AFTER_A_GROUP = re.compile(rf"(?:{REPEAT}|[?+*])?(?:[\s()|[]|\Z)")
_OPENS_A_WAY = re.compile(rf"\w|{conditions.OPENING}")
_COUNTED = re.compile(REPEAT)
_QUANTIFIER = re.compile(rf"(?:{REPEAT}|[?+*])(?=\s|\Z)")


class _Mark(NamedTuple):
    start: int
    end: int
    text: str
    """`(`, `|`, `)`, or a condition after its MARK."""


def read_groups(
    queries: Queries, tokens: Patterns, spell: Spelling, split: Splitting | None, work: Work
) -> dict[int, list[Run]]:
    """By position, the shapes of the strings that have any of this notation."""
    found = {}
    for position in _candidates(queries, tokens).tolist():
        text = queries[position]
        work.charge(_ROWS_A_CHARACTER * len(text), position)
        try:
            if (marks := _marks_in(text)) or any(
                map(REPEATED_TOKEN.fullmatch, TOKEN.findall(text))
            ):
                work.charge(_ROWS_A_PATTERN, position)
                found[position] = _Reader(spell, split, work, position).shapes(text, marks)
        except PatternError as error:
            tokens.failures.add(position, error.cause)
            found[position] = [()]
    return found


def _candidates(queries: Queries, tokens: Patterns) -> Array:
    """The strings that have both a bracket and one of `=`, `|` and `{`."""

    def having(is_sought: Array) -> Array:
        entries = np.flatnonzero(is_sought.take(tokens.numbers))
        return run_of(tokens.shapes, run_of(tokens.slots, entries))

    if not np.count_nonzero(is_telling := tokens.words.having(_TELLING_BYTES)):
        return np.zeros(0, np.int64)
    is_opening = tokens.words.having(_OPENING_BYTES)
    words = tokens.words.take(numbers := np.flatnonzero(is_opening)).strings()
    is_opening[numbers] = [bool(_MAY_OPEN.search(word)) for word in words]
    if not is_opening.any():
        return np.zeros(0, np.int64)
    positions = np.intersect1d(having(is_opening), having(is_telling))
    found: Array = positions[queries.are_strings[positions]]
    return found


def _marks_in(text: str) -> list[_Mark]:
    """The conditions, and the brackets and bars of groups. Any others are ordinary text."""
    marks, unclosed, at = list[_Mark](), list[list[_Mark]](), 0
    last_group = -1
    while found := _MARK.search(text, at):
        start, at = found.span()
        if found["condition"]:
            if not (whole := conditions.BRACKETED.match(text, start)):
                raise PatternError(None, f"{text[start:][:80]} lacks a closing quote or ]")
            marks.append(_Mark(start, at := whole.end(), conditions.MARK + whole[1]))
        elif found[0] == "(":
            unclosed.append([_Mark(start, at, "(")])
        elif found[0] == "|" and unclosed:
            unclosed[-1].append(_Mark(start, at, "|"))
        elif found[0] == ")" and unclosed:
            group = [*unclosed.pop(), _Mark(start, at, ")")]
            has_bar = len(group) > 2 or last_group > group[0].start
            if (has_bar or _COUNTED.match(text, at)) and _is_group(text, group):
                marks, last_group = marks + group, start
    return sorted(marks)


def _is_group(text: str, marks: Sequence[_Mark]) -> bool:
    """`walk(s|ed)` is none, and nor is `(|[ * )|]`, in which the brackets are alternatives."""
    before = text[: marks[0].start][-1:]
    if (before.strip() and before not in "(|)]}?") or not _AFTER_A_GROUP.match(text, marks[-1].end):
        return False
    ways = [text[one.end : other.start].strip() for one, other in pairwise(marks)]
    return all(ways) or (any(ways) and all(map(_OPENS_A_WAY.match, filter(None, ways))))


class _Level(NamedTuple):
    """The pattern, or a group that is still open."""

    alternatives: list[Run]
    items: list[list[Run]]
    """Of the alternative that is being read: the runs that may stand at each place."""


class _Reader:
    def __init__(self, spell: Spelling, split: Splitting | None, work: Work, position: int) -> None:
        self._spell, self._split, self._work, self._position = spell, split, work, position

    def shapes(self, text: str, marks: Sequence[_Mark]) -> list[Run]:
        levels, at, follows_item = [_Level([], [])], 0, False
        for mark in [*marks, _Mark(len(text), len(text), "")]:
            between, items = text[at : mark.start], levels[-1].items
            if follows_item and (quantifier := _QUANTIFIER.match(between)):
                items[-1] = self._repeated(items[-1], _times(quantifier[0]))
                between = between[quantifier.end() :]
            opens_item = mark.text[:1] in ("(", conditions.MARK)
            if (follows_item and between[:1] == "|") or (opens_item and between[-1:] == "|"):
                raise PatternError(None, 'such alternatives need round brackets: ([upos="X"]|the)')
            items += self._items(between, is_shown=len(levels) > 1)
            if mark.text == "(":
                if len(levels) > _DEEPEST:
                    raise PatternError(None, f"groups may be nested {_DEEPEST} deep at most")
                levels.append(_Level([], []))
            elif opens_item:
                conditions.parse_condition(condition := " ".join(TOKEN.findall(mark.text[1:])))
                items.append([((conditions.MARK + condition,),)])
            else:
                levels[-1].alternatives.extend(self._product(items))
                items.clear()
                if mark.text == ")":
                    closed = _merged(levels.pop().alternatives)
                    levels[-1].items.append(closed)
            at, follows_item = mark.end, mark.text[:1] in (")", conditions.MARK)
        return levels[0].alternatives

    def _items(self, text: str, *, is_shown: bool) -> Iterator[list[Run]]:
        # Tokenized text has no word with any kind of space in it.
        for token in text.split() if self._split else TOKEN.findall(text):
            if gap := gap_of(token):
                yield self._repeated([(None,)], gap)
            elif found := REPEATED_TOKEN.fullmatch(token):
                yield self._repeated(self._runs(found[1], is_shown=True), _times(found[2]))
            else:
                yield self._runs(token, is_shown=is_shown)

    def _runs(self, token: str, *, is_shown: bool) -> list[Run]:
        if not is_literal(word := slot_of(token)):
            return [*ways_of(choices_of(token), self._spell, self._split)] if word else [(None,)]
        runs = self._split([str(word)]) if self._split else [[str(word)]]
        return [tuple((word,) if is_shown else word for word in run) for run in runs]

    def _repeated(self, runs: list[Run], times: range) -> list[Run]:
        if times[-1] > MAX_LENGTH:
            raise PatternError(None, f"the pattern can have over {MAX_LENGTH} tokens")
        found, power = list[Run](), list[Run]([()])
        for number in range(times[-1] + 1):
            power = self._product([power, runs]) if number else power
            if number in times:
                _check_number(len(found := [*dict.fromkeys(found + power)]))
        return found

    def _product(self, items: Iterable[list[Run]]) -> list[Run]:
        runs: list[Run] = [()]
        for item in items:
            if (longest := max(map(len, runs)) + max(map(len, item))) > MAX_LENGTH:
                raise PatternError(None, f"the pattern can have over {MAX_LENGTH} tokens")
            self._work.charge(_ROWS_A_SLOT * len(runs) * len(item) * longest, self._position)
            joined: dict[Run, None] = {}
            for run in runs:
                joined |= dict.fromkeys([run + more for more in item])
                _check_number(len(joined))
            runs = list(joined)
        return runs


def _check_number(shapes: int) -> None:
    if shapes > MAX_SHAPES:
        cause = f"its groups and repeats make over {MAX_SHAPES:,} patterns of fixed length"
        raise PatternError(None, cause)


def _times(quantifier: str) -> range:
    if quantifier in "+*":
        cause = (
            f"the repeat {quantifier} needs a greatest number, as in {{{int(quantifier == '+')},3}}"
        )
        raise PatternError(None, cause)
    return range(2) if quantifier == "?" else repeats_of(quantifier)


def _merged(runs: Iterable[Run]) -> list[Run]:
    """The alternatives of one word or glob share a slot."""
    words, others = list[str](), list[Run]()
    for run in runs:
        if len(run) == 1 and isinstance(run[0], tuple) and run[0][0][0] != conditions.MARK:
            words += run[0]
        else:
            others.append(run)
    merged = [*([(tuple(words),)] if words else []), *dict.fromkeys(others)]
    _check_number(len(merged))
    return merged
