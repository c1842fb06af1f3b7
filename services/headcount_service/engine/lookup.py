"""From slots of words to slots of ids."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.engine.globbing import find_matches
from headcount_service.native.globs import ANY
from headcount_service.native.memory import Array, signed
from headcount_service.native.rows import doubled, offsets_of
from headcount_service.native.words import Words
from headcount_service.patterns.notation import written_choice
from headcount_service.patterns.patterns import Patterns, run_of
from headcount_service.store.folding import folded_hash
from headcount_service.store.reader import Reader
from headcount_service.store.vocabulary import UNKNOWN, bring_near, find_word
from headcount_service.work import Work, spend

# A further spelling, or id in a slot, is held in memory, which its price also bounds.
_PROBE_COST, _SPELLING_COST, ID_COST = 64, 100, 20
_WORDS_TOGETHER = 32


class Batch(NamedTuple):
    """`Patterns` over ids. A slot's ids are sorted and distinct; UNKNOWN ones match nothing."""

    queries: Array
    shapes: Array
    slots: Array
    ids: Array

    @classmethod
    def of_shapes(cls, shapes: Array, slots: Array, ids: Array) -> "Batch":
        """Each is a query."""
        return cls(np.arange(len(shapes)), shapes, slots, ids)

    def without(self, positions: list[int]) -> "Batch":
        """These queries keep their slots, but with an unknown word in each, and match nothing."""
        is_query_kept = np.ones(len(self.queries) - 1, np.bool_)
        is_query_kept[positions] = False
        is_kept = is_query_kept.repeat(np.diff(self.shapes[self.queries]))
        sizes = np.diff(self.slots)
        new_sizes = np.where(is_kept, sizes, 1)
        ids = np.full(new_sizes.sum(), UNKNOWN)
        ids[is_kept.repeat(new_sizes)] = self.ids[: self.slots[-1]][is_kept.repeat(sizes)]
        return self._replace(slots=offsets_of(new_sizes), ids=ids)


def look_up(
    reader: Reader, patterns: Patterns, any_case: bool, work: Work, given: Mapping[int, Array] = {}
) -> tuple[Batch, Array]:
    """The batch, and whether each of its words is unknown.

    `given` has the ids of conditions, by their numbers. One with none is a wildcard.
    """
    starts, ids = find_ids(reader, patterns.words, any_case, work)
    ends, starts, numbers, slots = starts[1:], starts[:-1], patterns.numbers, patterns.slots
    # Most batches have one id for each word, and one word in each slot that is no wildcard.
    is_plain = len(ids) == len(starts) and len(numbers) == np.count_nonzero(~patterns.wildcards)
    globs = patterns.globs.tolist()
    found = {glob: _matches(reader, patterns, glob, any_case, work) for glob in globs}
    found.update(given)
    if found:
        offsets, ends = len(ids) + offsets_of(np.array([*map(len, found.values())])), ends.copy()
        starts[list(found)], ends[list(found)] = offsets[:-1], offsets[1:]
        ids, is_plain = np.concatenate([ids, *found.values()]), False
    is_unknown = ids.take(starts, mode="clip") == UNKNOWN
    if given:
        is_unknown[list(given)] = False
    if is_plain:
        return Batch(patterns.queries, patterns.shapes, slots, ids.take(numbers)), is_unknown
    room = offsets_of((ends - starts).take(numbers))[slots]
    needs = ID_COST * (room - slots)[patterns.shapes[patterns.queries[1:]]]
    work.charge_each(needs)
    filled = np.empty(room[-1], np.int64)
    fill_slots(slots, numbers, starts, ends, ids, room, filled)
    return Batch(patterns.queries, patterns.shapes, room, filled), is_unknown


def _matches(reader: Reader, patterns: Patterns, glob: int, any_case: bool, work: Work) -> Array:
    text, spans = patterns.words
    ids = find_matches(reader, text[spans[glob, 0] : spans[glob, 1]], any_case, work.meter)
    if not spend(work.meter, 0):
        slot = run_of(patterns.slots, int(np.argmax(patterns.numbers == glob)))
        raise work.refusal(patterns.query_of(int(run_of(patterns.shapes, slot))))
    ids.sort()
    return ids if len(ids) else np.array([UNKNOWN])


@kernel
def fill_slots(
    slots: Array, numbers: Array, starts: Array, ends: Array, ids: Array, room: Array, filled: Array
) -> None:
    """Gives each slot its words' ids, sorted and distinct, and `room` the slots' offsets."""
    used = 0
    for slot in range(len(slots) - 1):
        first, is_sorted = used, True
        for word in numbers[slots[slot] : slots[slot + 1]]:
            for place in range(starts[word], ends[word]):
                is_sorted &= used == first or filled[used - 1] < ids[place]
                filled[used], used = ids[place], used + 1
        if not is_sorted:
            _heap_sort(filled[first:used])
            end, used = used, first + 1
            for place in range(first + 1, end):
                if filled[place] != filled[used - 1]:
                    filled[used], used = filled[place], used + 1
        room[slot + 1] = used


@kernel
def _heap_sort(numbers: Array) -> None:
    """numba's own sort takes seconds to compile."""
    for root in range(len(numbers) // 2 - 1, -1, -1):
        _sift(numbers, root, len(numbers))
    for end in range(len(numbers) - 1, 0, -1):
        numbers[0], numbers[end] = numbers[end], numbers[0]
        _sift(numbers, 0, end)


@kernel
def _sift(numbers: Array, hole: int, end: int) -> None:
    while 2 * hole + 1 < end:
        child = 2 * hole + 1
        if child + 1 < end and numbers[child + 1] > numbers[child]:
            child += 1
        if numbers[hole] >= numbers[child]:
            break
        numbers[hole], numbers[child] = numbers[child], numbers[hole]
        hole = child


def find_ids(reader: Reader, words: Words, any_case: bool, work: Work) -> tuple[Array, Array]:
    """Word w has the ids starts[w] to starts[w + 1]: one for each spelling, or UNKNOWN alone."""
    starts, ids = _find_ids(reader, *words, any_case, work.meter)
    work.charge(0, 0)
    return starts, ids


def unknown_words(words: Words, is_unknown: Array) -> list[str]:
    unknown = dict.fromkeys(words.take(is_unknown.nonzero()[0]).strings())
    return [written_choice(word) if ANY in word else word for word in unknown]


@kernel
def _find_ids(
    reader: Reader, text: Array, spans: Array, any_case: bool, meter: Array
) -> tuple[Array, Array]:
    """Stops early when the work runs out."""
    base = signed(text.ctypes.data)
    starts, used = np.zeros(len(spans) + 1, np.int64), 0
    ids: Array = np.empty(len(spans) + 1, np.int64)
    hashes = np.empty(len(spans), np.int64)
    for word in range(len(spans)):
        start, end = spans[word, 0], spans[word, 1]
        hashes[word] = folded_hash(reader.folding, base + start, end - start)
    for word in range(len(spans)):
        if not word % _WORDS_TOGETHER:
            bring_near(reader, hashes[word : word + _WORDS_TOGETHER])
        address, size, skip = base + spans[word, 0], spans[word, 1] - spans[word, 0], 0
        while True:
            found, skip = find_word(reader, hashes[word], address, size, any_case, skip)
            if found != UNKNOWN or used == starts[word]:
                if used == len(ids):
                    ids = doubled(ids)
                ids[used] = found
                used += 1
            if found == UNKNOWN or not any_case:
                break
        starts[word + 1] = used
        # All spellings of a word lie in one run of the table, which a few words make long.
        if not spend(meter, _PROBE_COST * (skip >> 3) + _SPELLING_COST * (used - starts[word] - 1)):
            break
    return starts, ids[:used]
