"""Numbering the distinct words of a buffer."""

import numpy as np

from headcount_common.kernels import borrowing_kernel, inline_kernel, kernel
from headcount_service.native.hashing import hash_bytes, mix
from headcount_service.native.memory import Array, load8, load64, prefetch, signed
from headcount_service.native.words import Words, compare_bytes

# A slot has a key of two numbers, and its word's number plus 1. The key of a short word is its
# bytes and its size, so most look-ups never touch the text. That of a long one ends in a hash.
_HEAD, _TAIL, _NUMBER = range(3)
_SHORT_BYTES = 15
_BYTE_MASKS = np.array([(1 << 8 * size) - 1 for size in range(8)] + [-1], np.int64)
_WORDS_A_STEP = 64
_FIRST_SLOTS = 1 << 15


def intern(words: Words) -> tuple[Words, Array]:
    """The distinct words in order of first appearance, and each word's number among them."""
    size = len(words.spans)
    numbers, firsts = np.empty(size, np.int32), np.empty(size, np.int32)
    slots = np.zeros((min(_FIRST_SLOTS, 2 << size.bit_length()), 3), np.int64)
    done, distinct = _number(*words, 0, slots, 0, numbers, firsts)
    while done < size:
        full, slots = slots, np.zeros((4 * len(slots), 3), np.int64)
        _move(full, slots)
        done, distinct = _number(*words, done, slots, distinct, numbers, firsts)
    return words.take(firsts[:distinct]), numbers


@kernel
def _number(
    text: Array, spans: Array, done: int, slots: Array, distinct: int, numbers: Array, firsts: Array
) -> tuple[int, int]:
    """Goes on until the slots are half full. Returns `done` and `distinct`."""
    base, mask = signed(text.ctypes.data), len(slots) - 1
    keys = np.empty((_WORDS_A_STEP, 3), np.int64)
    while done < len(spans) and 2 * distinct < len(slots):
        step = min(_WORDS_A_STEP, len(spans) - done)
        for place in range(step):
            start, end = spans[done + place, 0], spans[done + place, 1]
            head, tail = _key(base + start, end - start, base + len(text))
            keys[place, 0], keys[place, 1], keys[place, 2] = head, tail, _home(head, tail, mask)
            prefetch(signed(slots.ctypes.data) + 24 * keys[place, 2])
        for place in range(step):
            head, tail, slot = keys[place, 0], keys[place, 1], keys[place, 2]
            while True:
                number = slots[slot, _NUMBER] - 1
                if not (slots[slot, _HEAD] ^ head) | (slots[slot, _TAIL] ^ tail):
                    if tail > 0 or _are_equal(base, spans, done, firsts[number]):
                        break
                elif number < 0:
                    number, firsts[distinct], distinct = distinct, done, distinct + 1
                    slots[slot, _HEAD], slots[slot, _TAIL] = head, tail
                    slots[slot, _NUMBER] = distinct
                    break
                slot = (slot + 1) & mask
            numbers[done] = number
            done += 1
    return done, distinct


@inline_kernel
def _key(address: int, size: int, limit: int) -> tuple[int, int]:
    """The tail is positive for a short word, and negative for a long one."""
    if size > _SHORT_BYTES:
        return load64(address), hash_bytes(address, size) | -1 << 63
    if address + 16 <= limit:
        head = load64(address) & _BYTE_MASKS[min(size, 8)]
        tail = load64(address + 8) & _BYTE_MASKS[max(size - 8, 0)]
    else:
        head = tail = 0
        for position in range(size):
            if position < 8:
                head |= load8(address + position) << 8 * position
            else:
                tail |= load8(address + position) << 8 * (position - 8)
    return head, tail | size + 1 << 56


@borrowing_kernel
def _are_equal(base: int, spans: Array, one: int, other: int) -> bool:
    start, other_start = spans[one, 0], spans[other, 0]
    size, other_size = spans[one, 1] - start, spans[other, 1] - other_start
    return not compare_bytes(base + start, size, base + other_start, other_size)


@inline_kernel
def _home(head: int, tail: int, mask: int) -> int:
    return mix(mix(mix(1, head), tail), 1) & mask


@kernel
def _move(slots: Array, larger: Array) -> None:
    for old in range(len(slots)):
        if slots[old, _NUMBER]:
            slot = _home(slots[old, _HEAD], slots[old, _TAIL], len(larger) - 1)
            while larger[slot, _NUMBER]:
                slot = (slot + 1) & (len(larger) - 1)
            for field in range(3):
                larger[slot, field] = slots[old, field]


@kernel
def hash_words(words: Words) -> Array:
    hashes, base = np.empty(len(words.spans), np.int64), signed(words.text.ctypes.data)
    for word in range(len(hashes)):
        start, end = words.spans[word, 0], words.spans[word, 1]
        hashes[word] = hash_bytes(base + start, end - start)
    return hashes
