"""A segment: a stretch of one table's sorted rows, packed.

    fences   int64  a block   the first two ids of the block's first row
    offsets  uint32 a block   where the block starts, and one more for the end
    peaks    uint8  a block   a bound on its largest count, then one for each group of blocks
    blocks   the total of the segment's earlier rows, then each row as it differs from the last

Running totals make the sum over any key range two look-ups. Peaks let `top` skip blocks.
"""

from headcount_common.kernels import kernel
from headcount_service.native.memory import leading_zeros
from headcount_service.store.tables import MAX_ORDER

SEGMENT_ROWS = 1 << 18
GROUP_BLOCKS = 64

# The columns of a segment's entry in the directory.
TABLE, OFFSET, BYTES, ROWS, TOTAL, ROWS_BEFORE, TOTAL_BEFORE, PEAK, FIRST_KEY = range(9)
ENTRY_FIELDS = FIRST_KEY + MAX_ORDER


@kernel
def block_shift(width: int) -> int:
    """Log2 of the rows in a block: short blocks for the tables that most queries read."""
    return 5 if width <= 3 else 6


@kernel
def peak_code(count: int) -> int:
    """A byte that never falls as the count grows: exact below 16, then four steps a doubling."""
    length: int = 64 - leading_zeros(count)
    return count if count < 16 else 4 * (length - 1) + (count >> (length - 3) & 3)
