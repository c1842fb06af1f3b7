"""Marks a whole passage at once, so that its plain words never become Python objects.

Most chunks are ASCII letters, alone or before a comma or period. Array operations pass
those through, marked as `mark_chunk` would mark them, and only the rest are looked up one by one.
"""

from collections.abc import Callable, Iterable

import numpy as np
from numpy.typing import NDArray

from headcount_common.text.chunks import FUSED_SPELLINGS
from headcount_common.text.sentences import NAMED_SPELLINGS, SHORTEST_SURE_WORD, mark_chunk

_KEY_BYTES = 8
_KEY_MASKS = np.array([(1 << 8 * size) - 1 for size in range(_KEY_BYTES + 1)], np.uint64)
_LOWER_CASE_BITS = np.uint64(0x2020202020202020)
_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_HASH_BITS = 16
_MARKED_PERIOD = mark_chunk("word.").removeprefix("word")


def mark_passage(passage: str, mark_other: Callable[[str], str]) -> str:
    """Mark every chunk of a passage whose lines end in a line feed, with no outer spaces."""
    data = _single_spaced(_padded_bytes(passage))
    text = data[:-_KEY_BYTES]
    ends = np.flatnonzero((text == ord(" ")) | (text == ord("\n")))
    sizes = np.diff(ends, prepend=-1)
    starts = ends + 1 - sizes
    is_other = _needs_rules(data, starts, ends)

    in_other = np.repeat(is_other, sizes)
    others = text[in_other].tobytes().decode(errors="surrogatepass").split()
    # Shrink each of the others to one `%`, which leaves nothing but plain words around it.
    text[starts[is_other]] = ord("%")
    in_other[starts[is_other]] = in_other[ends] = False
    template = text[~in_other].tobytes().decode()
    plain = template.replace(",", " ,").replace(".", _MARKED_PERIOD).split("%")
    parts = [""] * (len(plain) + len(others))
    parts[::2], parts[1::2] = plain, map(mark_other, others)
    return "".join(parts)


def _single_spaced(data: NDArray[np.uint8]) -> NDArray[np.uint8]:
    is_space = data == ord(" ")
    is_extra = is_space[:-1] & is_space[1:]
    return data[np.append(~is_extra, True)] if is_extra.any() else data


def _needs_rules(
    data: NDArray[np.uint8], starts: NDArray[np.intp], ends: NDArray[np.intp]
) -> NDArray[np.bool_]:
    last = data[ends - 1]
    has_period = last == ord(".")
    word_ends = ends - (has_period | (last == ord(",")))
    lengths = word_ends - starts
    hashes = _hashes(data, starts, lengths)
    needs_rules: NDArray[np.bool_] = _MAY_BE_FUSED[hashes] | (lengths == 0)
    needs_rules |= has_period & (_MAY_BE_NAMED[hashes] | (lengths < SHORTEST_SURE_WORD))

    is_stray = (data[:-_KEY_BYTES] | 0x20) - ord("a") >= 26  # Bytes below `a` wrap around.
    is_stray[ends] = is_stray[word_ends] = False
    needs_rules[np.searchsorted(ends, np.flatnonzero(is_stray))] = True
    return needs_rules


def _padded_bytes(text: str) -> NDArray[np.uint8]:
    return np.frombuffer(bytearray(text + "\0" * _KEY_BYTES, "utf-8", "surrogatepass"), np.uint8)


def _hashes(
    data: NDArray[np.uint8], starts: NDArray[np.intp], lengths: NDArray[np.intp]
) -> NDArray[np.intp]:
    """Hash each word's first letters, in lower case. A collision costs only a look-up."""
    windows: NDArray[np.uint64] = np.ndarray(len(data) - _KEY_BYTES, "<u8", data, strides=(1,))
    keys = (windows[starts] | _LOWER_CASE_BITS) & _KEY_MASKS[np.minimum(lengths, _KEY_BYTES)]
    return np.asarray((keys * _HASH_MULTIPLIER) >> (64 - _HASH_BITS), np.intp)


def _hash_table(words: Iterable[str]) -> NDArray[np.bool_]:
    listed = list(words)
    lengths = np.array([len(word) for word in listed])
    table = np.zeros(1 << _HASH_BITS, np.bool_)
    table[_hashes(_padded_bytes("".join(listed)), np.cumsum(lengths) - lengths, lengths)] = True
    return table


_MAY_BE_FUSED = _hash_table(FUSED_SPELLINGS)
_MAY_BE_NAMED = _hash_table(NAMED_SPELLINGS)
