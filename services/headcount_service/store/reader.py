"""What a kernel holds while it reads an index, and its checked access to the index's bytes.

A reader is one numpy record, which numba passes as a bare pointer. No stored byte is used before
its value has matched its checksum, so damage can neither change a count nor lead a read astray.
"""

from typing import Protocol

import numpy as np

from headcount_common.kernels import inline_kernel, kernel
from headcount_service.errors import DamagedIndexError
from headcount_service.native.hashing import PAGE_BYTES, hash_page
from headcount_service.native.memory import (
    Array,
    call,
    load8,
    load64,
    record_type,
    signed,
    store8,
    store64,
)
from headcount_service.store.tables import MAX_ORDER
from headcount_service.store.values import VALUE_BYTES, value_checksum

MISSING = -1

SPARE_BYTES = 4224
"""Room for the longest word's entry, or the largest block."""
BLOCK_SPARE, OTHER_BLOCK_SPARE, WORD_SPARE, OTHER_WORD_SPARE = SPARES = (0, 1, 2, 3)


class Reader(Protocol):
    # `addresses` has each value's address once LMDB has given it, and `trusted` once it is checked.
    trusted: int
    addresses: int
    finder: int
    seed: int
    spare: int
    # Format 1
    file: int
    file_pages: int
    page_checksums: int
    # The directory
    segments: int
    tables: int
    shards: int
    shard_count: int
    locations: int
    words: int
    affixes: int
    """0 if the index has none."""
    text: int
    text_shards: int
    text_tokens: int
    # What tables answer, and text does not: a bit for each order, and the longest gap total.
    orders: int
    gap_order: int
    # The counts of the first ids, once they have been read.
    word_counts: int
    counted_words: int
    first_bytes: int
    """Of the first ids' words, as they are met."""
    # The table of frequent pairs, once it has been read.
    frequent_pairs: int
    pair_span: int
    folding: int
    # The cursor
    width: int
    segment: int
    end_segment: int
    start: int
    blocks: int
    block: int
    rank: int
    block_end: int
    position: int
    count: int
    total_before: int
    key: Array
    target: Array


READER = record_type(Reader, MAX_ORDER)


@inline_kernel
def at(reader: Reader, offset: int) -> int:
    """The address of a byte, or of an aligned number, which never spans two values."""
    number = signed(np.uint64(offset) // np.uint64(VALUE_BYTES))
    address: int = load64(reader.trusted + 8 * number)
    if not address:
        address = trust(reader, number)
    return address + offset - number * VALUE_BYTES


@inline_kernel
def whole(reader: Reader, offset: int, size: int, spare: int) -> int:
    """The address of some bytes. Those that span two values are copied to a spare buffer."""
    if signed(np.uint64(offset) % np.uint64(VALUE_BYTES)) + size <= VALUE_BYTES:
        return at(reader, offset)
    return _copied(reader, offset, size, reader.spare + spare * SPARE_BYTES)


@kernel
def is_in_spare(reader: Reader, address: int) -> bool:
    """Such bytes last only until that spare buffer is used again."""
    inside: bool = 0 <= address - reader.spare < len(SPARES) * SPARE_BYTES
    return inside


@kernel
def _copied(reader: Reader, offset: int, size: int, target: int) -> int:
    done = 0
    while done < size:
        source = at(reader, offset + done)
        piece = min(size - done, VALUE_BYTES - (offset + done) % VALUE_BYTES)
        for position in range(piece):
            store8(target + done + position, load8(source + position))
        done += piece
    return target


@kernel
def trust(reader: Reader, number: int) -> int:
    """Find a value, check it, and return its address."""
    address = _in_file(reader, number) if reader.file else _in_lmdb(reader, number)
    store64(reader.trusted + 8 * number, address)
    return address


@kernel
def _in_lmdb(reader: Reader, number: int) -> int:
    known = reader.addresses + 8 * number
    if load64(known) <= 0:
        call(reader.finder, number, known)
    address: int = load64(known)
    if not address:  # ctypes swallows what interrupts a call back to Python.
        raise InterruptedError
    if address == MISSING:
        raise DamagedIndexError("LMDB can't find one of its values")
    if value_checksum(address, reader.seed, number) != load64(address + VALUE_BYTES):
        raise DamagedIndexError("a value differs from its checksum")
    return address


@kernel
def _in_file(reader: Reader, number: int) -> int:
    """Format 1 has offsets into the file itself, and a checksum for each page of that."""
    start = number * VALUE_BYTES
    last = min((start + VALUE_BYTES - 1) // PAGE_BYTES, reader.file_pages - 1)
    for page in range(start // PAGE_BYTES, last + 1):
        check_page(reader, page)
    address: int = reader.file + start
    return address


@kernel
def check_page(reader: Reader, page: int) -> None:
    found = hash_page(reader.file + page * PAGE_BYTES, PAGE_BYTES)
    if found != load64(reader.page_checksums + 8 * page):
        raise DamagedIndexError("a page differs from its checksum")
