"""How one pattern is read: which table, which key ranges, and what is left to filter.

The first `prefix` columns of the table are literal. Each combination of their alternatives is one
key range. Literals in later columns are checked row by row.
"""

from typing import Protocol

from headcount_common.kernels import kernel
from headcount_service.native.memory import Array, leading_zeros, load64, record_type
from headcount_service.query.lookup import Batch
from headcount_service.store.reader import Reader
from headcount_service.store.tables import MAX_ORDER, rotation_table


class Plan(Protocol):
    order: int
    rotation: int
    table: int
    prefix: int
    ranges: int
    filters: int
    wildcards: int
    choices: int
    # By column: the address of the slot's ids, and their number. By wildcard: its column.
    ids: Array
    sizes: Array
    wildcard_columns: Array


PLAN = record_type(Plan, MAX_ORDER)
_MAX_RANGES = 1 << 14


@kernel
def make_plan(plan: Plan, batch: Batch, query: int) -> None:
    """The plan has no ranges if a slot has no known word."""
    first, order = batch.queries[query], batch.queries[query + 1] - batch.queries[query]
    best_rarity = -1
    for rotation in range(order):
        prefix, ranges, rarity = 0, 1, 0
        while prefix < order:
            slot = first + _wrapped(rotation + prefix, order)
            size = batch.slots[slot + 1] - batch.slots[slot]
            if size == 0 or (prefix and ranges * size > _MAX_RANGES):
                break
            # A long id is a rare word, and so a short range.
            rarity += 65 - leading_zeros(batch.ids[batch.slots[slot]] + 1)
            prefix, ranges = prefix + 1, ranges * size
        if rarity > best_rarity:
            best_rarity, plan.rotation, plan.prefix, plan.ranges = rarity, rotation, prefix, ranges
    plan.order, plan.table = order, rotation_table(order, plan.rotation)
    plan.filters = plan.wildcards = plan.choices = 0
    for position in range(order):
        start, end = batch.slots[first + position], batch.slots[first + position + 1]
        column = _wrapped(position + order - plan.rotation, order)
        plan.ids[column], plan.sizes[column] = batch.ids.ctypes.data + 8 * start, end - start
        if start == end:
            plan.wildcard_columns[plan.wildcards] = column
            plan.wildcards += 1
        elif batch.ids[end - 1] < 0:
            plan.ranges = 0
        else:
            plan.filters += column >= plan.prefix
            plan.choices += end - start > 1


@kernel
def aim(reader: Reader, plan: Plan, key_range: int) -> None:
    """Make one combination of the prefix's alternatives the reader's target."""
    for column in range(plan.prefix):
        choice = 0
        if key_range:
            key_range, choice = divmod(key_range, plan.sizes[column])
        reader.target[column] = load64(plan.ids[column] + 8 * choice)


@kernel
def passes_filters(reader: Reader, plan: Plan) -> bool:
    for column in range(plan.prefix, plan.order):
        low, high = 0, plan.sizes[column]
        while high - low > 1:
            middle = (low + high) >> 1
            if load64(plan.ids[column] + 8 * middle) <= reader.key[column]:
                low = middle
            else:
                high = middle
        if high and load64(plan.ids[column] + 8 * low) != reader.key[column]:
            return False
    return True


@kernel
def _wrapped(position: int, order: int) -> int:
    return position - order if position >= order else position
