"""Which sorted tables an index has.

The n-grams of each length are stored once for each rotation: rotation r holds positions r, r + 1,
... , r - 1. Literals that are neighbours, also around the end, are thus a key range in one table.
The gap table holds totals keyed by (last word, first word, length), and the forward one the same
by (first word, last word, length). Format 1 lacks the latter.
"""

from headcount_common.kernels import kernel

MAX_ORDER = 8
GAP_TABLE, FORWARD_GAP_TABLE = range(2)
GAP_WIDTH = 3
TABLES = (MAX_ORDER + 1) * MAX_ORDER


@kernel
def rotation_table(order: int, rotation: int) -> int:
    return order * MAX_ORDER + rotation


@kernel
def table_width(table: int) -> int:
    return GAP_WIDTH if table <= FORWARD_GAP_TABLE else table // MAX_ORDER
