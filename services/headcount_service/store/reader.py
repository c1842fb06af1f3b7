"""What a kernel holds while it reads an index, and its checked access to the mapped file.

A reader is one numpy record, which numba passes as a bare pointer. No stored byte is used before
its page has matched its checksum, so damage can neither change a count nor lead a read astray.
"""

from typing import Any

import numpy as np

from headcount_service.errors import DamagedIndexError
from headcount_service.hashing import PAGE_BYTES, hash_page
from headcount_service.memory import load8, load64, store8
from headcount_service.store.tables import MAX_ORDER
from headcount_text.kernels import kernel

Reader = Any

_ADDRESSES = "data checksums verified segments tables shards locations folding"
_PLACE = "width segment end_segment start blocks block rank block_end position count total_before"
READER = np.dtype(
    [(name, np.int64) for name in [*_ADDRESSES.split(), "shard_count", *_PLACE.split()]]
    + [("key", np.int64, (MAX_ORDER,)), ("target", np.int64, (MAX_ORDER,))]
)


@kernel
def checked(reader: Reader, offset: int, size: int) -> int:
    """The address of `size` bytes of the file, once their pages are known to be sound."""
    for page in range(offset // PAGE_BYTES, (offset + size - 1) // PAGE_BYTES + 1):
        if not load8(reader.verified + page):
            verify_page(reader, page)
    address: int = reader.data + offset
    return address


@kernel
def verify_page(reader: Reader, page: int) -> None:
    if hash_page(reader.data + page * PAGE_BYTES) != load64(reader.checksums + 8 * page):
        raise DamagedIndexError("a page of the index differs from its checksum")
    store8(reader.verified + page, 1)
