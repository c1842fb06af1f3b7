"""How one shape is read: from which table, and what each of its columns may hold."""

from typing import Protocol

import numpy as np

from headcount_common.kernels import inline_kernel, kernel
from headcount_service.engine.lookup import Batch
from headcount_service.native.memory import Array, load64, record_type
from headcount_service.store.cursor import table_rows
from headcount_service.store.reader import Reader
from headcount_service.store.tables import (
    FORWARD_GAP_TABLE,
    GAP_TABLE,
    GAP_WIDTH,
    MAX_ORDER,
    rotation_table,
)
from headcount_service.work import SEEK_COST


class Plan(Protocol):
    table: int
    prefix: int
    """The leading columns that have one id each."""
    limited: int
    """All columns from here on are wildcards."""
    group: int
    """Rows that agree in this many columns give the same filler."""
    shown: int
    repeats: int
    """Whether different groups can give the same filler."""
    # By column: the number of its ids (0 for any), their address, the least, and the last one used.
    sizes: Array
    ids: Array
    least: Array
    places: Array
    shown_columns: Array
    """From left to right in the pattern."""


PLAN = record_type(Plan, MAX_ORDER)
_LENGTH = -1
"""In place of a position: the last column of a gap table."""
_SAMPLED_IDS = 64
_FEW_RANGES = 16


@kernel
def can_match(batch: Batch, shape: int) -> bool:
    """False if a slot has no known word."""
    for slot in range(batch.shapes[shape], batch.shapes[shape + 1]):
        if batch.slots[slot + 1] > batch.slots[slot] and batch.ids[batch.slots[slot + 1] - 1] < 0:
            return False
    return True


@kernel
def make_plan(plan: Plan, reader: Reader, batch: Batch, shown: Array, shape: int) -> bool:
    """False if only the text can answer. `shown`, if not empty, has the slots of the filler."""
    first, order = batch.shapes[shape], batch.shapes[shape + 1] - batch.shapes[shape]
    rotations = order if is_in_rotations(reader, order) else 0
    has_gap = (2 if rotations else 1) < order <= reader.gap_order
    for slot in range(first + 1, first + order - 1):
        has_gap &= batch.slots[slot + 1] == batch.slots[slot] and not _is_shown(shown, slot)
    best, least_cost = -1, np.inf
    # The two gap tables come before the rotations.
    for choice in range(-2 if has_gap else 0, rotations):
        table = rotation_table(order, choice) if choice >= 0 else GAP_TABLE + choice + 2
        if choice >= 0 or table_rows(reader, table):
            _lay_out(plan, batch, shown, first, order, table)
            if _is_few_ranges(plan):
                return True
            cost = _cost(plan, reader)
            if cost < least_cost:
                best, least_cost = table, cost
    if best >= 0:
        _lay_out(plan, batch, shown, first, order, best)
    return best >= 0


@inline_kernel
def is_in_rotations(reader: Reader, order: int) -> bool:
    is_held: bool = order <= MAX_ORDER and reader.orders >> order & 1 != 0
    return is_held


@kernel
def _lay_out(plan: Plan, batch: Batch, shown: Array, first: int, order: int, table: int) -> None:
    plan.table = table
    plan.prefix = plan.limited = plan.group = plan.shown = plan.repeats = 0
    hidden_choice = MAX_ORDER
    for place in range(GAP_WIDTH if table <= FORWARD_GAP_TABLE else order):
        column, position = _column_and_position(table, order, place)
        if position == _LENGTH:
            plan.sizes[column], plan.least[column] = 1, order
        else:
            start, end = batch.slots[first + position], batch.slots[first + position + 1]
            plan.sizes[column], plan.ids[column] = end - start, batch.ids.ctypes.data + 8 * start
            plan.least[column], plan.places[column] = batch.ids[start] if end > start else 0, 0
        if plan.sizes[column]:
            plan.limited = max(plan.limited, column + 1)
        if position != _LENGTH and _is_shown(shown, first + position):
            plan.shown_columns[plan.shown] = column
            plan.shown, plan.group = plan.shown + 1, max(plan.group, column + 1)
        elif plan.sizes[column] != 1:
            hidden_choice = min(hidden_choice, column)
    while plan.prefix < plan.limited and plan.sizes[plan.prefix] == 1:
        plan.prefix += 1
    plan.group = max(plan.group, plan.limited)
    plan.repeats = hidden_choice < plan.group


@inline_kernel
def _column_and_position(table: int, order: int, place: int) -> tuple[int, int]:
    """Places run from left to right in the pattern."""
    if table > FORWARD_GAP_TABLE:
        column = place - table % MAX_ORDER
        return column if column >= 0 else column + order, place
    if place == 2:
        return 2, _LENGTH
    return place if table == FORWARD_GAP_TABLE else 1 - place, place * (order - 1)


@inline_kernel
def _is_few_ranges(plan: Plan) -> bool:
    ranges = 1
    for column in range(plan.limited):
        ranges = min(ranges * plan.sizes[column], _FEW_RANGES + 1)
    return 0 < ranges <= _FEW_RANGES


@kernel
def _cost(plan: Plan, reader: Reader) -> float:
    """In rows. A walk searches for each choice of some leading columns, and reads what is there."""
    rows = least = float(table_rows(reader, plan.table))
    ranges = 1.0
    for column in range(plan.limited):
        if not plan.sizes[column]:
            return least
        ranges = min(ranges * plan.sizes[column], rows + 1)
        if column < 2 or plan.table > FORWARD_GAP_TABLE:
            rows *= zipf_share(plan.ids[column], plan.sizes[column])
        least = min(least, ranges * SEEK_COST + rows)
    return min(least, ranges * SEEK_COST) if plan.group == plan.limited else least


@kernel
def zipf_share(ids: int, size: int) -> float:
    """Roughly how much of a text the words at this address make up. Ids go by frequency."""
    share, place = 0.0, 0
    while place < size:
        step = min(1 + place * 8 // _SAMPLED_IDS, size - place)
        share, place = share + step / (load64(ids + 8 * place) + 4), place + step
    return min(1.0, share / 10)


@inline_kernel
def _is_shown(shown: Array, slot: int) -> bool:
    is_shown: bool = len(shown) > 0 and shown[slot]
    return is_shown
