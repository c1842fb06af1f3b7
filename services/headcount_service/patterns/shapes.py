"""What a string's notation stands for: `a|b *{0,1}` becomes the shapes `a|b` and `a|b *`."""

import math
from collections.abc import Callable, Iterable
from itertools import chain, product

import numpy as np

from headcount_service.native.globs import ANY
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of, ranges_of
from headcount_service.native.words import Words, byte_set
from headcount_service.patterns.failures import PatternError
from headcount_service.patterns.notation import (
    SPECIAL,
    Spelling,
    choices_of,
    gap_of,
    is_literal,
    slot_of,
)
from headcount_service.patterns.patterns import Patterns, Slot, run_of, take_runs
from headcount_service.patterns.scanner import TOKEN, WILDCARD
from headcount_service.store.text import MAX_LENGTH
from headcount_service.work import Work

MAX_SHAPES = 1024
Splitting = Callable[[list[str]], list[list[str]]]
"""From alternatives as they were typed to the distinct runs of tokens that they stand for."""
_Run = tuple[int, ...]
"""The numbers of some slots in a row."""
_Part = range | list[_Run]
"""A place in a pattern: the lengths of a gap, or the runs that may stand there."""
_ROWS_A_SHAPE, _ROWS_A_CHARACTER, _ROWS_A_WORD = 300, 20, 40
_SPECIAL_BYTES = byte_set(SPECIAL.encode())
_SIGMA, _INNER_SIGMA, _FINAL_SIGMA = "Σσς"


def expand(patterns: Patterns, spell: Spelling, work: Work, split: Splitting | None) -> Patterns:
    """With `split`, an alternative of several tokens, as in `can't|won't`, is a shape too."""
    if not np.count_nonzero(is_special := patterns.words.having(_SPECIAL_BYTES)):
        return patterns
    entries = np.flatnonzero(is_special.take(patterns.numbers))
    slots = run_of(patterns.slots, entries)
    in_string = patterns.kinds[slots] == TOKEN
    slots, numbers = slots[in_string], patterns.numbers[entries[in_string]]

    # Each distinct token is read once. Most stand for one slot, whatever their pattern.
    distinct = np.flatnonzero(np.bincount(numbers))
    notation = _Notation(len(patterns.kinds), spell, split)
    stand_ins = np.full(len(is_special), -1)
    for number, token in zip(distinct, patterns.words.take(distinct).strings(), strict=True):
        work.charge(_ROWS_A_SHAPE + _ROWS_A_CHARACTER * len(token), 0)
        stand_ins[number] = notation.read(int(number), token)
    varying = slots[stand_ins[numbers] < 0]
    if not len(varying) and in_string.all() and all(map(is_literal, notation.slots[1:])):
        unescaped = Words.of(map(str, notation.slots[1:]))  # That is all there is to do.
        return patterns._replace(words=patterns.words.replaced(distinct, unescaped))
    pool = patterns.joined(Patterns.of([[notation.slots]]))
    chosen = np.arange(len(patterns.kinds))
    chosen[slots] = stand_ins[numbers]
    if not len(varying):
        return pool.rearranged(patterns.queries, patterns.shapes, chosen)

    # A shape with one of the others becomes several, which are numbered after all the old ones.
    shapes = np.unique(run_of(patterns.shapes, varying))
    tokens = dict(zip(slots.tolist(), numbers.tolist(), strict=True))
    sizes, runs = _multiplied(patterns, shapes, tokens, notation, work)
    firsts = np.arange(len(sizes))
    firsts[shapes] = len(sizes) + offsets_of(sizes[shapes])[:-1]
    ends = len(chosen) + np.fromiter(map(len, runs), np.int64).cumsum()
    offsets, places = take_runs(np.append(patterns.shapes, ends), ranges_of(firsts, sizes))
    slots = np.concatenate([chosen, np.fromiter(chain.from_iterable(runs), np.int64)])
    return pool.rearranged(offsets_of(sizes)[patterns.queries], offsets, slots[places])


class _Notation:
    """What a batch's special tokens stand for, by their numbers."""

    def __init__(self, first_slot: int, spell: Spelling, split: Splitting | None) -> None:
        self._spell, self._split = spell, split
        self.wildcard = first_slot
        self.slots: list[Slot] = [None]
        """New slots, which are numbered from `first_slot` on."""
        self.parts: dict[int, list[_Part]] = {}
        self.bars: dict[int, int] = {}
        self.faults: dict[int, str] = {}

    def read(self, number: int, token: str) -> int:
        """Returns the one slot that stands for it, or -1 if there is no such slot."""
        try:
            # Tokenized text has no word with any kind of space in it.
            parts = list(map(self._part_of, token.split() if self._split else [token]))
        except PatternError as error:
            self.faults[number] = error.cause
            return -1
        self.parts[number], self.bars[number] = parts, token.count("|")
        newest = self.wildcard + len(self.slots) - 1
        return newest if parts == [[(newest,)]] else -1

    def _part_of(self, token: str) -> _Part:
        if gap := gap_of(token):
            return gap
        if is_literal(word := slot_of(token)):
            return [(self._added(word),)]
        ways = ways_of(choices_of(token), self._spell, self._split)
        return [tuple(map(self._added, way)) for way in ways]

    def _added(self, slot: Slot) -> int:
        self.slots.append(slot)
        return self.wildcard + len(self.slots) - 1


def ways_of(
    choices: list[str], spell: Spelling, split: Splitting | None
) -> list[tuple[tuple[str, ...], ...]]:
    """The runs of slots for a token's words and globs. Those of one token share a slot."""
    runs = split(choices) if split and choices[1:] else [[choice] for choice in choices]
    single = tuple(form for run in runs if len(run) == 1 for form in _sigma_forms(run[0], spell))
    longer: list[tuple[tuple[str, ...], ...]] = [
        tuple((word,) for word in run) for run in runs if len(run) > 1
    ]
    return [(single,), *longer] if single else longer


def _sigma_forms(choice: str, spell: Spelling) -> list[str]:
    """Greek's small sigma has another form at a word's end, which a star leaves open."""
    if _SIGMA not in choice or ANY not in choice or spell(_SIGMA) == _SIGMA:
        return [choice]
    head, _, tail = choice.rpartition(_SIGMA)
    head = head.replace(_SIGMA + ANY, _INNER_SIGMA + ANY)
    return [head + small + tail for small in (_INNER_SIGMA, _FINAL_SIGMA)]


def _multiplied(
    patterns: Patterns, shapes: Array, tokens: dict[int, int], notation: _Notation, work: Work
) -> tuple[Array, list[_Run]]:
    """How many shapes each becomes, and those of the given ones. `tokens` are by slot."""
    sizes, runs = np.ones(len(patterns.shapes) - 1, np.int64), list[_Run]()
    kinds = patterns.kinds.tobytes()
    rows = shapes, run_of(patterns.queries, shapes), *patterns.shapes[[shapes, shapes + 1]]
    for shape, position, start, end in np.transpose(rows).tolist():
        parts, bars = list[_Part](), 0
        try:
            for slot in range(start, end):
                if (number := tokens.get(slot)) is None:
                    parts.append(range(1, 2) if kinds[slot] == WILDCARD else [(slot,)])
                elif number in notation.faults:
                    raise PatternError(position, notation.faults[number])
                else:
                    parts += notation.parts[number]
                    bars += notation.bars[number]
            ways, longest = _ways(parts, notation.wildcard)
        except PatternError as error:
            patterns.failures.add(position, error.cause)
            runs.append(())
            continue
        sizes[shape] = size = math.prod(map(len, ways))
        work.charge(size * (_ROWS_A_SHAPE + _ROWS_A_WORD * (longest + bars)), position)
        runs += map(tuple, map(chain.from_iterable, product(*ways)))
    return sizes, runs


def _ways(parts: Iterable[_Part], wildcard: int) -> tuple[list[list[_Run]], int]:
    """The runs that may stand at each place, and the most tokens that the pattern can have."""
    places: list[_Part] = []
    longest = 0
    for part in parts:
        longest += part[-1] if isinstance(part, range) else 1
        if isinstance(part, range) and places and isinstance(before := places[-1], range):
            # Gaps that touch are one, so that no length counts twice.
            places[-1] = range(before[0] + part[0], before[-1] + part[-1] + 1)
        else:
            places.append(part)
    if longest > MAX_LENGTH:
        raise PatternError(None, f"the pattern can have over {MAX_LENGTH} tokens")
    if math.prod(map(len, places)) > MAX_SHAPES:
        cause = f"its gaps and alternatives make over {MAX_SHAPES:,} patterns of fixed length"
        raise PatternError(None, cause)
    ways = [
        [(wildcard,) * length for length in place] if isinstance(place, range) else place
        for place in places
    ]
    return ways, longest
