"""Numbering the distinct words of a buffer."""

import numpy as np

from headcount_common.kernels import inline_kernel, kernel
from headcount_service.native.hashing import hash_bytes, mix
from headcount_service.native.memory import Array, load8, load64, prefetch, signed
from headcount_service.native.words import Words, compare_bytes

# A slot is a key and its word's number plus 1. The key of a short word is the word itself, so
# most look-ups never touch the text. That of a long word is a negative hash.
_SHORT_BYTES = 7
_LOOK_AHEAD = 12
_WORDS_A_STEP = 1 << 15


def intern(words: Words) -> tuple[Words, Array]:
    """The distinct words in order of first appearance, and each word's number among them."""
    size = len(words.spans)
    numbers, firsts = np.empty(size, np.int32), np.empty(size, np.int32)
    slots: Array = np.zeros((0, 2), np.int64)
    distinct = 0
    for start in range(0, size, _WORDS_A_STEP):
        end = min(start + _WORDS_A_STEP, size)
        if (needed := 3 * (distinct + end - start) // 2) >= len(slots):
            slots = _moved(slots, np.zeros((1 << needed.bit_length(), 2), np.int64))
        distinct = _number(words, start, end, slots, distinct, numbers, firsts)
    return words.take(firsts[:distinct]), numbers


@kernel
def _number(
    words: Words, start: int, end: int, slots: Array, distinct: int, numbers: Array, firsts: Array
) -> int:
    base, spans, mask = signed(words.text.ctypes.data), words.spans, len(slots) - 1
    keys, limit = np.zeros(end - start + _LOOK_AHEAD, np.int64), base + len(words.text)
    for word in range(start, end):
        keys[word - start] = _key(base + spans[word, 0], spans[word, 1] - spans[word, 0], limit)
    for word in range(start, end):
        prefetch(signed(slots.ctypes.data) + 16 * _home(keys[word - start + _LOOK_AHEAD], mask))
        key = keys[word - start]
        slot = _home(key, mask)
        while slots[slot, 1]:
            if slots[slot, 0] == key:
                if key >= 0:
                    break
                first = firsts[slots[slot, 1] - 1]
                one, other = spans[word, 0], spans[first, 0]
                if not compare_bytes(
                    base + one, spans[word, 1] - one, base + other, spans[first, 1] - other
                ):
                    break
            slot = (slot + 1) & mask
        if not slots[slot, 1]:
            firsts[distinct] = word
            distinct += 1
            slots[slot, 0], slots[slot, 1] = key, distinct
        numbers[word] = slots[slot, 1] - 1
    return distinct


@inline_kernel
def _key(address: int, size: int, limit: int) -> int:
    if size > _SHORT_BYTES:
        key = size
        for position in range(address, address + size - 8, 8):
            key = mix(key, load64(position))
        return mix(key, load64(address + size - 8)) | -1 << 63
    if address + 8 <= limit:
        key = load64(address) & (1 << 8 * size) - 1
    else:
        key = 0
        for position in range(size):
            key |= load8(address + position) << 8 * position
    return key | size << 56


@inline_kernel
def _home(key: int, mask: int) -> int:
    return mix(mix(1, key), 1) & mask


@kernel
def _moved(slots: Array, larger: Array) -> Array:
    for old in range(len(slots)):
        if slots[old, 1]:
            slot = _home(slots[old, 0], len(larger) - 1)
            while larger[slot, 1]:
                slot = (slot + 1) & (len(larger) - 1)
            larger[slot, 0], larger[slot, 1] = slots[old, 0], slots[old, 1]
    return larger


@kernel
def hash_words(words: Words) -> Array:
    hashes, base = np.empty(len(words.spans), np.int64), signed(words.text.ctypes.data)
    for word in range(len(hashes)):
        start, end = words.spans[word, 0], words.spans[word, 1]
        hashes[word] = hash_bytes(base + start, end - start)
    return hashes
