"""Keeping those of many candidates at which a shape matches, by one test after another.

A candidate is the position of a shape's first token. No test waits for the candidate before it, so
their reads wait for memory together.
"""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import borrowing_kernel, kernel
from headcount_service.engine import programs as steps
from headcount_service.engine.lookup import Batch
from headcount_service.engine.programs import END_TEST, FIRST_TEST, PASSED, REST, Programs, passes
from headcount_service.native.memory import Array
from headcount_service.store.documents import Selection, is_selected
from headcount_service.store.layers import ENDS, IN_SHARD, SHARD_SHIFT, WORDS, Layout, code_at
from headcount_service.store.reader import Reader
from headcount_service.work import spend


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
    slot: int
    step: int
    """A test of that slot, or -1."""


class Bench(NamedTuple):
    """What one thread works with."""

    marks: Array
    """By code. It is all false between tests."""
    meter: Array


@kernel
def keep_in_scope(scope: Scope, found: Array, length: int, meter: Array) -> int:
    """Each of these kernels moves what it keeps to the front, and returns how much that is."""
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
    first, end, size = batch.shapes[shape], batch.shapes[shape + 1], len(found)
    for slot in range(first, end):
        condition, offset = programs.of_slots[slot], slot - first
        ids = batch.ids[batch.slots[slot] : batch.slots[slot + 1]]
        if condition < 0 and len(ids) and not known.start <= slot < known.stop:
            size = keep_among(reader, layout, WORDS, ids, False, offset, found[:size], bench)
        elif condition >= 0:
            for step in range(*tests_of(programs, condition)):
                if step != known.step or slot != known.slot:
                    size = keep_passing(reader, layout, programs, step, offset, found[:size], bench)
    for slot in range(first, end):
        condition, offset = programs.of_slots[slot], slot - first
        if condition >= 0 and programs.conditions[condition, REST] != PASSED:
            rest = programs.conditions[condition, REST]
            size = _keep_by_steps(reader, layout, programs, rest, offset, found[:size], bench.meter)
        elif condition < 0 and slot + 1 < end and not known.start <= slot < known.stop - 1:
            inside = np.zeros(1, np.int64)
            size = keep_among(reader, layout, ENDS, inside, False, offset, found[:size], bench)
    return size


@borrowing_kernel
def tests_of(programs: Programs, condition: int) -> tuple[int, int]:
    return programs.conditions[condition, FIRST_TEST], programs.conditions[condition, END_TEST]


@kernel
def keep_passing(
    reader: Reader,
    layout: Layout,
    programs: Programs,
    step: int,
    offset: int,
    found: Array,
    bench: Bench,
) -> int:
    column, is_negated = programs.steps[step, steps.COLUMN], programs.steps[step, steps.IS_NEGATED]
    codes = codes_of(programs, step)
    return keep_among(reader, layout, column, codes, is_negated != 0, offset, found, bench)


@kernel
def codes_of(programs: Programs, step: int) -> Array:
    return programs.codes[programs.steps[step, steps.LOW] : programs.steps[step, steps.HIGH]]


@kernel
def keep_among(
    reader: Reader,
    layout: Layout,
    column: int,
    codes: Array,
    is_negated: bool,
    offset: int,
    found: Array,
    bench: Bench,
) -> int:
    if not len(found) or not spend(bench.meter, len(found) + (len(codes) >> 2)):
        return 0
    marks, kept = bench.marks, 0
    set_marks(marks, codes, True)
    for position in found:
        found[kept] = position
        kept += marks[code_at(reader, layout, column, position + offset)] != is_negated
    set_marks(marks, codes, False)
    return kept


@borrowing_kernel
def set_marks(marks: Array, codes: Array, value: bool) -> None:
    for code in codes:
        if code >= 0:
            marks[code] = value


@kernel
def _keep_by_steps(
    reader: Reader,
    layout: Layout,
    programs: Programs,
    step: int,
    offset: int,
    found: Array,
    meter: Array,
) -> int:
    tokens, kept = np.empty(steps.MOST_DEPTHS, np.int64), 0
    for position in found:
        found[kept], tokens[0] = position, position + offset
        kept += passes(reader, layout, programs, step, tokens, meter)
    return kept
