"""Each shard's words in the order of their beginnings, and of their endings.

An order is a uint32 for each word: the offset of its entry. It goes by a key that has one byte of
each of seven folded letters, so a key range holds all the words with an affix, and a few others.
"""

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.native.memory import Array, load32, load64, signed
from headcount_service.native.words import Words
from headcount_service.store.folding import next_folded
from headcount_service.store.reader import WORD_SPARE, Reader, at
from headcount_service.store.vocabulary import entry_text

BEGINNINGS, ENDINGS = range(2)
_KEY_LETTERS = 7


def affix_orders(words: Words, offsets: Array, folding: Array) -> Array:
    orders: Array = offsets[affix_keys(words, folding).argsort(kind="stable")].astype(np.uint32)
    return orders


@kernel
def affix_keys(words: Words, folding: Array) -> Array:
    """By side, then by word."""
    keys, base = np.empty((2, len(words.spans)), np.int64), signed(words.text.ctypes.data)
    for word in range(len(words.spans)):
        start, end = words.spans[word, 0], words.spans[word, 1]
        for side in range(2):
            keys[side, word] = key_range(
                signed(folding.ctypes.data), base + start, end - start, side
            )[0]
    return keys


@kernel
def key_range(folding: int, address: int, size: int, side: int) -> tuple[int, int]:
    """The key of these letters, and the least one past all the words that have them there."""
    end, key, letters = address + size, 0, 0
    while address < end and (side == ENDINGS or letters < _KEY_LETTERS):
        letter, address = next_folded(folding, address)
        if side == ENDINGS:
            key = key >> 8 | (letter & 0xFF) << 8 * (_KEY_LETTERS - 1)
        else:
            key |= (letter & 0xFF) << 8 * (_KEY_LETTERS - 1 - letters)
        letters += 1
    return key, key + (1 << 8 * max(0, _KEY_LETTERS - letters))


@kernel
def affix_range(reader: Reader, shard: int, affix: int, size: int, side: int) -> tuple[int, int]:
    """Where, in the index, the part of an order lies that may have this affix."""
    words = load64(reader.affixes + 16 * shard + 8)
    order = load64(reader.affixes + 16 * shard) + 4 * words * side
    least, past = key_range(reader.folding, affix, size, side)
    entries, end = load64(reader.shards + 8 * shard), order + 4 * words
    first = _first_from(reader, entries, order, end, side, least)
    return first, _first_from(reader, entries, first, end, side, past)


@kernel
def _first_from(reader: Reader, entries: int, low: int, high: int, side: int, key: int) -> int:
    while low < high:
        middle = low + ((high - low) >> 3 << 2)
        address, size = entry_text(reader, entries + load32(at(reader, middle)), WORD_SPARE)
        if key_range(reader.folding, address, size, side)[0] < key:
            low = middle + 4
        else:
            high = middle
    return low
