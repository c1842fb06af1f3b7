"""The kernel that reads a JSON list of queries, so that no query becomes a Python object.

It takes only what is right. Whatever it turns down is left to a JSON parser, to name the fault.
"""

import numpy as np

from headcount_common.kernels import borrowing_kernel, inline_kernel, kernel
from headcount_service.native.letters import write_letter
from headcount_service.native.memory import (
    Array,
    bytes_equal,
    bytes_up_to,
    load8,
    load64,
    signed,
    store8,
    trailing_zeros,
)
from headcount_service.native.words import is_blank

PADDING = np.zeros(80, np.uint8)
"""This must follow the text."""
WILDCARD, LITERAL, TOKEN, TERM = range(4)
"""The kinds of slot. A string's TOKEN may be notation, which once read is LITERAL words or a TERM:
globs or alternatives, whose match is shown among the fillers."""
_QUOTE, _BACKSLASH, _STAR, _COMMA, _OPEN, _CLOSE, _SPACE, _U = b'"\\*,[] u'
_NULL = int.from_bytes(b"null", "little")
_NEXT_STRING = int.from_bytes(b'","', "little")
_ESCAPED = np.zeros(256, np.int64)
_ESCAPED[list(b'"\\/bfnrt')] = list(b'"\\/\b\f\n\r\t')
_DIGITS = np.full(256, -1 << 20, np.int64)
_DIGITS[list(b"0123456789abcdefABCDEF")] = [*range(16), *range(10, 16)]
_FAULT = -1


@kernel
def scan_queries(
    text: Array, start: int, places: Array, queries: Array, slots: Array, kinds: Array, spans: Array
) -> tuple[int, int]:
    """Returns the number of queries and where their list ends, or -1 for both.

    Query q stands at `places[q]`, and has the slots from `queries[q]` on; slot s has the words
    from `slots[s]` on. Escapes in the text are undone in place.
    """
    base = signed(text.ctypes.data)
    at, size, slot, word = _after_space(base + start + 1), 0, 0, 0
    queries[0] = slots[0] = 0
    while load8(at) != _CLOSE:
        if size:
            if load8(at) != _COMMA:
                return _FAULT, _FAULT
            at = _after_space(at + 1)
        places[size] = at - base
        if load8(at) == _QUOTE:
            # While strings follow without escapes, their spaces and quotes are taken alike, with no
            # branch, since those come at random.
            at = window = at + 1
            specials = _specials(window)
            while True:
                while not specials:
                    window += 64
                    specials = _specials(window)
                stop = window + trailing_zeros(specials)
                specials &= specials - 1
                is_opening = stop < at
                ends = (load64(stop) & 0xFFFFFF == _NEXT_STRING) & (stop >= at)
                if signed(is_opening) + signed(ends) + signed(load8(stop) == _SPACE) == 0:
                    break
                slot, word = _add_token(base, at, stop, slots, kinds, spans, slot, word)
                places[size + 1], queries[size + 1] = stop + 2 - base, slot
                size += ends
                at = stop + 1 + 2 * ends
            end, after = _unescape(stop)
            if end < 0:
                return _FAULT, _FAULT
            while at < end:
                stop = _next_blank(at, end)
                slot, word = _add_token(base, at, stop, slots, kinds, spans, slot, word)
                at = stop + 1
            at = after + 1
        elif load8(at) == _OPEN:
            at, first_slot = _after_space(at + 1), slot
            while load8(at) != _CLOSE:
                if slot > first_slot:
                    if load8(at) != _COMMA:
                        return _FAULT, _FAULT
                    at = _after_space(at + 1)
                is_list = load8(at) == _OPEN
                if load64(at) & 0xFFFFFFFF == _NULL:
                    kinds[slot], at = WILDCARD, at + 4
                else:
                    kinds[slot] = LITERAL
                    if is_list:
                        at = _after_space(at + 1)
                    while True:
                        end, after = _literal(at)
                        if end < 0:
                            return _FAULT, _FAULT
                        spans[word, 0], spans[word, 1] = at + 1 - base, end - base
                        word, at = word + 1, _after_space(after + 1)
                        if not is_list or load8(at) != _COMMA:
                            break
                        at = _after_space(at + 1)
                    if is_list:
                        if load8(at) != _CLOSE:
                            return _FAULT, _FAULT
                        at += 1
                slot, at = slot + 1, _after_space(at)
                slots[slot] = word
            at += 1
        else:
            return _FAULT, _FAULT
        size, at = size + 1, _after_space(at)
        queries[size] = slot
    places[size] = at + 1 - base
    return size, at + 1 - base


@borrowing_kernel
def _add_token(
    base: int, at: int, stop: int, slots: Array, kinds: Array, spans: Array, slot: int, word: int
) -> tuple[int, int]:
    """Returns the numbers of slots and of words. An empty token is written, but not counted."""
    is_token = stop > at
    is_word = is_token & ((stop - at > 1) | (load8(at) != _STAR))
    spans[word, 0], spans[word, 1] = at - base, stop - base
    kinds[slot] = TOKEN if is_word else WILDCARD
    slots[slot + 1] = word + is_word
    return slot + is_token, word + is_word


@kernel
def _after_space(at: int) -> int:
    while load8(at) <= _SPACE and load8(at) in (_SPACE, 9, 10, 13):
        at += 1
    return at


@inline_kernel
def _specials(at: int) -> int:
    """A bit for each quote, backslash, space or control byte among the next 64."""
    found: int = bytes_up_to(at, _SPACE) | bytes_equal(at, _QUOTE) | bytes_equal(at, _BACKSLASH)
    return found


@kernel
def _next_special(at: int) -> int:
    while not _specials(at):
        at += 64
    place: int = at + trailing_zeros(_specials(at))
    return place


@kernel
def _next_blank(at: int, end: int) -> int:
    while at < end and not is_blank(load8(at)):
        at += 1
    return at


@kernel
def _literal(at: int) -> tuple[int, int]:
    """Where the word of the string that opens here ends, and where the string's quote does."""
    if load8(at) != _QUOTE:
        return _FAULT, _FAULT
    stop = _next_special(at + 1)
    if load8(stop) == _QUOTE:
        return stop, stop
    end, after = _unescape(stop)
    for place in range(stop, end):
        # Line feeds part words, and tabs mark globs. With a space, the word stays unknown.
        if is_blank(load8(place)):
            store8(place, _SPACE)
    return end, after


@kernel
def _unescape(at: int) -> tuple[int, int]:
    """Decode the rest of a string in place. Returns its new end, and its closing quote's place."""
    end = at
    while load8(at) != _QUOTE:
        code, size = load8(at), 1
        if code < _SPACE:
            return _FAULT, _FAULT
        if code == _BACKSLASH and load8(at + 1) == _U:
            code, size = _code_point(at)
            if code < 0:
                return _FAULT, _FAULT
            end = write_letter(end, code)
        else:
            if code == _BACKSLASH:
                code, size = _ESCAPED[load8(at + 1)], 2
                if not code:
                    return _FAULT, _FAULT
            store8(end, code)
            end += 1
        at += size
    return end, at


@kernel
def _code_point(at: int) -> tuple[int, int]:
    code = _hexadecimal(at + 2)
    if code >> 11 != 0x1B:
        return code, 6
    low = _hexadecimal(at + 8) if load8(at + 6) == _BACKSLASH and load8(at + 7) == _U else 0
    if code >> 10 != 0x36 or low >> 10 != 0x37:
        return _FAULT, 0
    return 0x10000 + ((code & 0x3FF) << 10 | low & 0x3FF), 12


@kernel
def _hexadecimal(at: int) -> int:
    """Negative unless four digits stand there."""
    code = 0
    for place in range(at, at + 4):
        code = 16 * code + _DIGITS[load8(place)]
    return code
