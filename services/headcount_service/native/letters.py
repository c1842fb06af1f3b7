"""The characters of a word in UTF-8."""

import sys
from functools import cache

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.native.memory import Array, load8, signed, store8
from headcount_service.native.words import Words

_OPENING, _CLOSING, _SLASH, _S, _HYPHEN, _UNDERSCORE = b"<>/S-_"
_L, _R, _B = b"lrb"
_LOWER_CASE_BIT = 0x20


@kernel
def next_letter(address: int) -> tuple[int, int]:
    """The code point here, and the address after it."""
    code, size = load8(address), 1
    if code >= 0x80:
        size = 2 + (code >= 0xE0) + (code >= 0xF0)
        code &= 0x7F >> size
        for position in range(address + 1, address + size):
            code = code << 6 | load8(position) & 0x3F
    return code, address + size


@kernel
def write_letter(address: int, code: int) -> int:
    """Returns the address after it."""
    more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000)
    store8(address, (0xFF80 >> more if more else 0) | code >> 6 * more)
    for place in range(1, more + 1):
        store8(address + place, 0x80 | code >> 6 * (more - place) & 0x3F)
    return address + more + 1


@cache
def alphanumerics() -> Array:
    """By code point."""
    table: Array = np.strings.isalnum(np.arange(sys.maxunicode + 1, dtype=np.uint32).view("U1"))
    return table


@kernel
def is_word(alphanumeric: Array, address: int, size: int) -> bool:
    """Whether a token has a letter or a digit. So must each part of one such as `raise_VERB`."""
    if is_sentence_mark(address, size) or _names_a_bracket(address, size):
        return False
    end, parts, lettered_parts, in_part, is_lettered = address + size, 0, 0, False, False
    while address < end:
        code, address = next_letter(address)
        if code == _UNDERSCORE:
            in_part = is_lettered = False
            continue
        parts += not in_part
        lettered_parts += alphanumeric[code] and not is_lettered
        in_part, is_lettered = True, is_lettered or alphanumeric[code]
    return 0 < parts == lettered_parts


@kernel
def is_sentence_mark(address: int, size: int) -> bool:
    if size not in (3, 4) or load8(address) != _OPENING or load8(address + size - 1) != _CLOSING:
        return False
    is_mark: bool = load8(address + size - 2) == _S and (size == 3 or load8(address + 1) == _SLASH)
    return is_mark


@kernel
def _names_a_bracket(address: int, size: int) -> bool:
    """As the Penn Treebank's `-LRB-` does."""
    if size < 5 or load8(address) != _HYPHEN or load8(address + 4) != _HYPHEN:
        return False
    side, last = load8(address + 1) | _LOWER_CASE_BIT, load8(address + 3) | _LOWER_CASE_BIT
    names: bool = side in (_L, _R) and last == _B
    return names


def are_words(tokens: Words) -> Array:
    return _are_words(alphanumerics(), *tokens)


@kernel
def _are_words(alphanumeric: Array, text: Array, spans: Array) -> Array:
    found, base = np.empty(len(spans), np.bool_), signed(text.ctypes.data)
    for word in range(len(spans)):
        found[word] = is_word(alphanumeric, base + spans[word, 0], spans[word, 1] - spans[word, 0])
    return found
