"""Visiting the rows that a plan matches, and skipping those between.

Each kernel stops early when the work runs out.
"""

from headcount_common.kernels import inline_kernel, kernel
from headcount_service.engine.plans import Plan
from headcount_service.native.memory import Array, load64
from headcount_service.store.cursor import END, advance, compare, measure_range, seek, skip_to
from headcount_service.store.reader import Reader
from headcount_service.work import SEEK_COST, spend


@kernel
def count_matches(reader: Reader, plan: Plan, meter: Array) -> int:
    if plan.prefix == plan.limited:
        aim(reader, plan, 0)
        return measure_range(reader, plan.table, plan.prefix)[1] if spend(meter, SEEK_COST) else 0
    total = 0
    start_walk(reader, plan, meter)
    while next_match(reader, plan, meter):
        total += take_group(reader, plan, meter)
    return total


@kernel
def start_walk(reader: Reader, plan: Plan, meter: Array) -> None:
    spend(meter, SEEK_COST)
    aim(reader, plan, 0)
    seek(reader, plan.table, plan.limited, 0)


@inline_kernel
def aim(reader: Reader, plan: Plan, first: int) -> None:
    """From this column on, make the least key that the plan allows the target."""
    for column in range(first, plan.limited):
        reader.target[column] = plan.least[column]


@inline_kernel
def next_match(reader: Reader, plan: Plan, meter: Array) -> bool:
    """Go to the first matching row from here on. False if there is none."""
    while reader.key[0] != END and spend(meter, 1):
        column = wanted = 0
        while column < plan.limited:
            wanted = _least_from(plan, column, reader.key[column])
            if wanted != reader.key[column]:
                break
            reader.target[column] = wanted
            column += 1
        else:
            return True
        while wanted == END:
            column -= 1
            if column < plan.prefix:
                return False
            wanted = _least_from(plan, column, reader.key[column] + 1)
        reader.target[column] = wanted
        aim(reader, plan, column + 1)
        advance(reader)
        if reader.key[0] != END and compare(reader, plan.limited) < 0:
            spend(meter, skip_to(reader, plan.table, plan.limited, 0))
    return False


@inline_kernel
def take_group(reader: Reader, plan: Plan, meter: Array) -> int:
    """Pass the rows that give the same filler as this one, and return their total.

    Their key is left in the reader's target.
    """
    before: int = reader.total_before
    for column in range(plan.limited, plan.group):
        reader.target[column] = reader.key[column]
    advance(reader)
    if reader.key[0] != END and compare(reader, plan.group) == 0:
        spend(meter, skip_to(reader, plan.table, plan.group, 1))
    return reader.total_before - before


@inline_kernel
def _least_from(plan: Plan, column: int, word: int) -> int:
    """The least id that the column allows from this one on, or END."""
    size, ids = plan.sizes[column], plan.ids[column]
    if word <= plan.least[column]:
        least: int = plan.least[column]
        return least
    if size < 2:
        return END if size else word
    # Ids mostly come in order, so the search gallops from the last one's place.
    low = plan.places[column] if load64(ids + 8 * plan.places[column]) < word else 0
    step = 1
    while low + step < size and load64(ids + 8 * (low + step)) < word:
        low, step = low + step, 2 * step
    high = min(low + step, size)
    while high - low > 1:
        middle = (low + high) >> 1
        if load64(ids + 8 * middle) < word:
            low = middle
        else:
            high = middle
    plan.places[column] = low
    return load64(ids + 8 * high) if high < size else END
