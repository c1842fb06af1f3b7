"""Keeping those of many candidates at which a shape matches, by one test after another.

A candidate is the position of a shape's first token. Each kernel here moves those that it keeps to
the front, and returns their number.
"""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.engine import programs as steps
from headcount_service.engine.lookup import Batch
from headcount_service.engine.programs import PASSED, REST, Programs, codes_of, passes, tests_of
from headcount_service.engine.scanning import is_scanned
from headcount_service.native.memory import Array, prefetch
from headcount_service.store.columns import (
    ENDS,
    IN_SHARD,
    SHARD_SHIFT,
    WORDS,
    Layout,
    address_of,
    bring_children_near,
    read_codes,
    read_heads,
)
from headcount_service.store.documents import Selection, is_selected
from headcount_service.store.reader import Reader
from headcount_service.work import spend

LOOK_AHEAD = 8


class Scope(NamedTuple):
    """The text that is searched."""

    layout: Layout
    selection: Selection
    stretches: Array
    """The chosen positions, as rows of a start and an end."""
    size: int
    """Their number."""


class Known(NamedTuple):
    """What all the candidates are known to pass."""

    start: int
    stop: int
    """The slots up to this one, from the other, have their words."""
    were_scanned: bool


class Bench(NamedTuple):
    """What one thread works with."""

    marks: Array
    """By code. It is all false between tests."""
    meter: Array


@kernel
def keep_in_scope(scope: Scope, found: Array, length: int, meter: Array) -> int:
    kept = 0
    for position in found:
        found[kept] = position
        kept += (position & IN_SHARD) + length <= scope.layout.sizes[position >> SHARD_SHIFT]
    if not len(scope.selection.is_chosen):
        return kept
    spend(meter, kept)
    size, kept = kept, 0
    for position in found[:size]:
        found[kept] = position
        kept += is_selected(scope.selection, position)
    return kept


@kernel
def keep_matches(
    reader: Reader,
    layout: Layout,
    batch: Batch,
    programs: Programs,
    shape: int,
    known: Known,
    found: Array,
    bench: Bench,
) -> int:
    """The cheaper tests come first."""
    first, end, size = batch.shapes[shape], batch.shapes[shape + 1], len(found)
    for slot in range(first, first if known.were_scanned else end):
        for step in range(*tests_of(programs, programs.of_slots[slot])):
            if is_scanned(layout, programs, step):
                ahead = slot - first
                size = _keep_passing(reader, layout, programs, step, ahead, found[:size], bench)
    for slot in range(first, end):
        ids, ahead = batch.ids[batch.slots[slot] : batch.slots[slot + 1]], slot - first
        if programs.of_slots[slot] < 0 and len(ids) and not known.start <= slot < known.stop:
            words = read_codes(reader, layout, WORDS, found[:size], ahead)
            size = _keep_among(found, words, ids, False, bench)
        for step in range(*tests_of(programs, programs.of_slots[slot])):
            if not is_scanned(layout, programs, step):
                size = _keep_passing(reader, layout, programs, step, ahead, found[:size], bench)
    for slot in range(first, end):
        condition, ahead = programs.of_slots[slot], slot - first
        if condition >= 0 and programs.conditions[condition, REST] != PASSED:
            size = _keep_by_steps(
                reader, layout, programs, condition, ahead, found[:size], bench.meter
            )
        elif condition < 0 and slot + 1 < end and not known.start <= slot < known.stop - 1:
            ends = read_codes(reader, layout, ENDS, found[:size], ahead)
            size = _keep_among(found, ends, np.zeros(1, np.int64), False, bench)
    return size


@kernel
def _keep_passing(
    reader: Reader,
    layout: Layout,
    programs: Programs,
    step: int,
    ahead: int,
    found: Array,
    bench: Bench,
) -> int:
    test, tokens = programs.steps[step], found
    if test[steps.DEPTH]:
        tokens, kept = read_heads(reader, layout, found, ahead), 0
        for place in range(len(found)):
            position, head = found[place], tokens[place]
            found[kept], tokens[kept] = position, head
            kept += head != position + ahead
        tokens, ahead = tokens[:kept], 0
    codes = read_codes(reader, layout, test[steps.COLUMN], tokens, ahead)
    return _keep_among(found, codes, codes_of(programs, step), test[steps.IS_NEGATED] != 0, bench)


@kernel
def _keep_among(found: Array, codes: Array, wanted: Array, is_negated: bool, bench: Bench) -> int:
    """The first of `found` have these `codes`."""
    if not len(codes) or not spend(bench.meter, 2 * len(codes) + (len(wanted) >> 2)):
        return 0
    marks, kept = bench.marks, 0
    for code in wanted:
        marks[max(code, 0)] |= code >= 0
    for place in range(len(codes)):
        found[np.uint64(kept)] = found[place]
        kept += marks[np.uint64(codes[place])] != is_negated
    for code in wanted:
        marks[max(code, 0)] = False
    return kept


@kernel
def _keep_by_steps(
    reader: Reader,
    layout: Layout,
    programs: Programs,
    condition: int,
    ahead: int,
    found: Array,
    meter: Array,
) -> int:
    tokens, kept = np.empty(steps.MOST_DEPTHS, np.int64), 0
    children = np.empty((steps.MOST_DEPTHS, layout.most_children), np.int64)
    relatives = steps.Relatives(tokens, children, np.empty_like(tokens))
    rest, columns = programs.conditions[condition, REST], steps.columns_of_rest(programs, condition)
    for place in range(len(found)):
        later = found[min(place + LOOK_AHEAD, len(found) - 1)] + ahead
        bring_children_near(reader, layout, later)
        for column in columns:
            address = address_of(reader, layout, column, later)
            prefetch(address - 16)
            prefetch(address + 32)
        tokens[0], found[kept] = found[place] + ahead, found[place]
        kept += passes(reader, layout, programs, rest, relatives, meter)
    return kept
