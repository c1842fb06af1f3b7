"""Letter case, one character at a time, for `ignore_case`.

Words are hashed by their folded form, so all spellings of a word lie in one run of the hash table.
An index stores the table that it was built with, since Unicode adds letters.
"""

from functools import cache

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.native.hashing import mix
from headcount_service.native.letters import next_letter, write_letter
from headcount_service.native.memory import Array, load32

_CASED_BELOW = 0x20000
_TURKIC = {"I": "ı", "İ": "i"}


@cache
def folding_pairs(turkic: bool = False) -> Array:
    """Each character that folding changes, with what it becomes."""
    pairs = []
    for code in range(_CASED_BELOW):
        letter = chr(code)
        folded = letter.casefold() if len(letter.casefold()) == 1 else letter.lower()
        if turkic:
            folded = _TURKIC.get(letter, folded)
        if folded != letter and len(folded) == 1:
            pairs.append((code, ord(folded)))
    return np.array(pairs, np.int64)


def folding_table(pairs: Array) -> Array:
    table = np.arange(_CASED_BELOW, dtype=np.uint32)
    table[pairs[:, 0]] = pairs[:, 1]
    return table


@kernel
def folded_hash(table: int, address: int, size: int) -> int:
    """A non-negative hash of valid UTF-8 that ignores case."""
    state, end = 1, address + size
    while address < end:
        letter, address = next_folded(table, address)
        state = mix(state, letter)
    return mix(state, 1) & 0x7FFFFFFFFFFFFFFF


@kernel
def equal_folded(table: int, one: int, one_size: int, other: int, other_size: int) -> bool:
    one_end, other_end = one + one_size, other + other_size
    while one < one_end and other < other_end:
        one_letter, one = next_folded(table, one)
        other_letter, other = next_folded(table, other)
        if one_letter != other_letter:
            return False
    return one == one_end and other == other_end


@kernel
def write_folded(table: int, address: int, size: int, target: int) -> int:
    """Returns the size of the folded copy."""
    end, written = address + size, target
    while address < end:
        letter, address = next_folded(table, address)
        written = write_letter(written, letter)
    return written - target


@kernel
def next_folded(table: int, address: int) -> tuple[int, int]:
    code, address = next_letter(address)
    return load32(table + 4 * code) if code < _CASED_BELOW else code, address
