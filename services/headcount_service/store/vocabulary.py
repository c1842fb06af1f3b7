"""Words and their ids, read in place so that all of a server's workers share one copy.

A shard holds the words of one range of hashes: its number of slots (int64), the slots (uint32
offsets of entries, 0 if free), then entries of id (uint32), length (uint16) and bytes.
A word's location is its shard and the offset of its entry; locations are stored in id order.
"""

import numpy as np

from headcount_common.kernels import inline_kernel, kernel
from headcount_service.native.memory import (
    Array,
    load8,
    load16,
    load32,
    load64,
    prefetch,
    store8,
    store16,
    store32,
    store64,
)
from headcount_service.native.words import LINE_FEED, Words, compare_bytes
from headcount_service.store.folding import equal_folded, folded_hash
from headcount_service.store.reader import WORD_SPARE, Reader, at, whole

LOCATIONS_PER_VALUE = 1 << 20
UNKNOWN = -1
REMEMBERED_WORDS = 1 << 18
_FIRST_BYTES = 7
ENTRY_HEADER = 6


@kernel
def shard_of(word_hash: int, shards: int) -> int:
    """Shards are ranges of hashes, so words sorted by hash are sorted by shard for any number."""
    return (word_hash >> 32) * shards >> 31


def hash_bounds(shard: int, shards: int) -> list[int]:
    """The least hashes that `shard_of` sends to this shard and to the next."""
    return [-(-(number << 31) // shards) << 32 for number in (shard, shard + 1)]


def pack_shard(words: Words, ids: Array, folding: Array) -> tuple[Array, Array]:
    """A shard's bytes, and the offset of each word's entry."""
    slots = 1 << (2 * len(ids)).bit_length()
    sizes = words.spans[:, 1] - words.spans[:, 0] + ENTRY_HEADER
    offsets = 8 + 4 * slots + np.cumsum(sizes) - sizes
    shard = np.zeros(8 + 4 * slots + sizes.sum(), np.uint8)
    _fill_shard(shard.ctypes.data, slots, words, ids, offsets, folding.ctypes.data)
    return shard, offsets


@kernel
def _fill_shard(
    shard: int, slots: int, words: Words, ids: Array, offsets: Array, folding: int
) -> None:
    store64(shard, slots)
    for word in range(len(ids)):
        entry, start = shard + offsets[word], words.spans[word, 0]
        size = words.spans[word, 1] - start
        store32(entry, ids[word])
        store16(entry + 4, size)
        for position in range(size):
            store8(entry + ENTRY_HEADER + position, words.text[start + position])
        slot = folded_hash(folding, entry + ENTRY_HEADER, size) & (slots - 1)
        while load32(shard + 8 + 4 * slot):
            slot = (slot + 1) & (slots - 1)
        store32(shard + 8 + 4 * slot, offsets[word])


@inline_kernel
def _slot(reader: Reader, word_hash: int, skip: int) -> tuple[int, int]:
    """The offset of a hash's shard, and the address of the slot to try."""
    shard = load64(reader.shards + 8 * shard_of(word_hash, reader.shard_count))
    mask = load64(at(reader, shard)) - 1
    return shard, at(reader, shard + 8 + 4 * (((word_hash & mask) + skip) & mask))


@kernel
def bring_near(reader: Reader, hashes: Array) -> None:
    """Finding a word takes two cache misses, for which several words can wait together."""
    for word_hash in hashes:
        prefetch(_slot(reader, word_hash, 0)[1])
    for word_hash in hashes:
        shard, slot = _slot(reader, word_hash, 0)
        prefetch(at(reader, shard + load32(slot)))


@kernel
def find_word(
    reader: Reader, word_hash: int, address: int, size: int, any_case: bool, skip: int
) -> tuple[int, int]:
    """A word's id, or UNKNOWN; and the `skip` with which to look for another spelling of it."""
    while True:
        shard, slot = _slot(reader, word_hash, skip)
        offset, skip = load32(slot), skip + 1
        if not offset:
            return UNKNOWN, skip
        stored, stored_size = entry_text(reader, shard + offset, WORD_SPARE)
        if (
            equal_folded(reader.folding, address, size, stored, stored_size)
            if any_case
            else size == stored_size and not compare_bytes(address, size, stored, size)
        ):
            return entry_id(stored), skip


@kernel
def word_text(reader: Reader, word: int, spare: int) -> tuple[int, int]:
    """The address and size of the word with this id, until the spare buffer is used again."""
    return entry_text(reader, entry_of(reader, word), spare)


@inline_kernel
def first_bytes(reader: Reader, word: int) -> int:
    """As a positive number that sorts as they do. Those of frequent words are remembered."""
    remembered = reader.first_bytes + 8 * word
    number: int = load64(remembered) if word < REMEMBERED_WORDS else 0
    if not number:
        address, size = word_text(reader, word, WORD_SPARE)
        number = 1
        for position in range(_FIRST_BYTES):
            number = number << 8 | (load8(address + position) if position < size else 0)
        if word < REMEMBERED_WORDS:
            store64(remembered, number)
    return number


@inline_kernel
def entry_of(reader: Reader, word: int) -> int:
    value = load64(reader.locations + 8 * (word // LOCATIONS_PER_VALUE))
    location = load64(at(reader, value + 8 * (word % LOCATIONS_PER_VALUE)))
    entry: int = load64(reader.shards + 8 * (location >> 32)) + (location & 0xFFFFFFFF)
    return entry


@inline_kernel
def entry_id(text: int) -> int:
    """The id of the word whose text `entry_text` found at this address."""
    word: int = load32(text - ENTRY_HEADER)
    return word


@kernel
def spell(reader: Reader, ids: Array) -> Array:
    """The words with these ids, one a line."""
    for word in ids:
        prefetch(at(reader, entry_of(reader, word)))
    total = 0
    for word in ids:
        total += word_text(reader, word, WORD_SPARE)[1] + 1
    lines, used = np.empty(total, np.uint8), 0
    for word in ids:
        address, size = word_text(reader, word, WORD_SPARE)
        for position in range(size):
            lines[used + position] = load8(address + position)
        lines[used + size] = LINE_FEED
        used += size + 1
    return lines


@kernel
def entry_text(reader: Reader, entry: int, spare: int) -> tuple[int, int]:
    size = load16(whole(reader, entry, ENTRY_HEADER, spare) + 4)
    return whole(reader, entry, ENTRY_HEADER + size, spare) + ENTRY_HEADER, size
