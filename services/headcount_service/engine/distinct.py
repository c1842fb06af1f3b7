"""The distinct fillers of some matches, counted in a hash table.

A filler's key has its codes as digits. Where those do not fit 64 bits, the key is only a hash, and
two fillers with one key are read again and compared.
"""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import borrowing_kernel, kernel
from headcount_service.engine.lookup import Batch
from headcount_service.engine.matches import Matches
from headcount_service.native.memory import (
    Array,
    leading_zeros,
    prefetch,
    signed,
    wrapping_add,
    wrapping_multiply,
)
from headcount_service.native.rows import doubled
from headcount_service.store.columns import Layout, code_at, read_codes
from headcount_service.store.reader import Reader
from headcount_service.work import spend

# An entry: a key, how often it came, and the number of its first match among `Matches.positions`.
_KEY, TIMES, MATCH = range(3)
_BLOCK, _MOST_AT_FIRST = 1 << 9, 1 << 17
_ODD = 0x2545F4914F6CDD1D
# The price of room for an entry bounds the memory too.
_ENTRY_COST = 16


class Filling(NamedTuple):
    layout: Layout
    batch: Batch
    shown: Array
    """By slot."""
    column: int
    codes: int
    """The number of those that it has."""


@kernel
def distinct_fillers(
    reader: Reader, filling: Filling, matches: Matches, shapes: Array, meter: Array
) -> Array:
    """Their entries. Stops early when the work runs out."""
    base, width, total, used = filling.batch.queries[matches.first], 0, 0, 0
    for shape in shapes:
        width = max(width, len(_places_of(filling, shape)))
        total += matches.offsets[shape - base + 1] - matches.offsets[shape - base]
    radix = filling.codes + 1 | 1
    is_exact, most = float(radix) ** width < 2.0**63, int(min(float(radix) ** width, total))
    entries: Array = np.empty((min(most, _MOST_AT_FIRST) + min(total, _BLOCK), MATCH + 1), np.int64)
    slots, both = _slots_for(entries, 0), np.empty((2, width), np.int64)
    for shape in shapes:
        places, end = _places_of(filling, shape), matches.offsets[shape - base + 1]
        for first in range(matches.offsets[shape - base], end, _BLOCK):
            positions = matches.positions[first : min(first + _BLOCK, end)]
            if used + len(positions) > len(entries) and spend(meter, _ENTRY_COST * len(entries)):
                entries = doubled(entries)
                slots = _slots_for(entries, used)
            if not spend(meter, (3 + width) * len(positions)):
                return entries[:0]
            keys = _keys_of(reader, filling, positions, places, radix)
            if is_exact:
                used = _count(keys, first, slots, entries, used)
            else:
                used = _count_unsure(
                    reader, filling, matches, keys, first, slots, entries, used, both
                )
    return entries[:used]


@kernel
def _places_of(filling: Filling, shape: int) -> Array:
    shapes = filling.batch.shapes
    return np.flatnonzero(filling.shown[shapes[shape] : shapes[shape + 1]])


@kernel
def _keys_of(
    reader: Reader, filling: Filling, positions: Array, places: Array, radix: int
) -> Array:
    keys = np.zeros(len(positions), np.int64)
    for ahead in places:
        codes = read_codes(reader, filling.layout, filling.column, positions, ahead)
        for row in range(len(keys)):
            keys[row] = wrapping_add(wrapping_multiply(keys[row], radix), codes[row] + 1)
    return keys


@kernel
def _slots_for(entries: Array, used: int) -> Array:
    """Each has an entry's number plus 1, or 0. At most half of them fill."""
    slots = np.zeros(2 << 64 - leading_zeros(len(entries)), np.uint32)
    for entry in range(used):
        slot = _home(slots, entries[entry, _KEY])
        while slots[slot]:
            slot = slot + 1 & len(slots) - 1
        slots[slot] = entry + 1
    return slots


@borrowing_kernel
def _home(slots: Array, key: int) -> int:
    slot: int = wrapping_multiply(key, _ODD) >> leading_zeros(len(slots)) + 1 & len(slots) - 1
    return slot


@kernel
def _count(keys: Array, first: int, slots: Array, entries: Array, used: int) -> int:
    """Returns the new number of entries."""
    homes = np.empty(len(keys), np.int64)
    for row in range(len(keys)):
        homes[row] = _home(slots, keys[row])
        prefetch(signed(slots.ctypes.data) + 4 * homes[row])
    for home in homes:
        prefetch(signed(entries.ctypes.data) + entries.strides[0] * (slots[np.uint64(home)] - 1))
    for row in range(len(keys)):
        _draft(entries, used, keys[row], first + row)
        used = _add(slots, entries, _slot_of(slots, entries, homes[row], used), used)
    return used


@kernel
def _count_unsure(
    reader: Reader,
    filling: Filling,
    matches: Matches,
    keys: Array,
    first: int,
    slots: Array,
    entries: Array,
    used: int,
    both: Array,
) -> int:
    for row in range(len(keys)):
        _draft(entries, used, keys[row], first + row)
        read_filler(reader, filling, matches, first + row, both[0])
        slot = _slot_of(slots, entries, _home(slots, keys[row]), used)
        while slots[slot]:
            read_filler(reader, filling, matches, entries[signed(slots[slot]) - 1, MATCH], both[1])
            if np.all(both[0] == both[1]):
                break
            slot = _slot_of(slots, entries, slot + 1 & len(slots) - 1, used)
        used = _add(slots, entries, slot, used)
    return used


@borrowing_kernel
def _draft(entries: Array, used: int, key: int, match: int) -> None:
    """An empty slot stands for this entry, so that a new key takes no branch of its own."""
    entry = np.uint64(used)
    entries[entry, _KEY], entries[entry, TIMES], entries[entry, MATCH] = key, 0, match


@borrowing_kernel
def _entry_in(slots: Array, slot: int, used: int) -> int:
    return min(np.uint32(slots[np.uint64(slot)] - 1), np.uint32(used))  # type: ignore[return-value]


@borrowing_kernel
def _slot_of(slots: Array, entries: Array, slot: int, used: int) -> int:
    """From one on, the first that has the draft's key or is empty."""
    while entries[_entry_in(slots, slot, used), _KEY] != entries[np.uint64(used), _KEY]:
        slot = slot + 1 & len(slots) - 1
    return slot


@borrowing_kernel
def _add(slots: Array, entries: Array, slot: int, used: int) -> int:
    entry = _entry_in(slots, slot, used)
    entries[entry, TIMES] += 1
    slots[np.uint64(slot)] = entry + 1
    return used + (entry == used)


@kernel
def read_filler(
    reader: Reader, filling: Filling, matches: Matches, match: int, filler: Array
) -> None:
    """Its codes, padded with -1."""
    batch, width = filling.batch, 0
    shape = batch.queries[matches.first] + np.searchsorted(matches.offsets, match, "right") - 1
    for slot in range(batch.shapes[shape], batch.shapes[shape + 1]):
        if filling.shown[slot]:
            position = matches.positions[match] + slot - batch.shapes[shape]
            filler[width], width = (
                code_at(reader, filling.layout, filling.column, position),
                width + 1,
            )
    filler[width:] = -1
