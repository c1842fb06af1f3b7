"""Words with wildcards inside them, such as `un*able`."""

from headcount_common.kernels import kernel
from headcount_service.native.memory import bytes_equal, load8, trailing_zeros
from headcount_service.native.words import compare_bytes

ANY = "\t"
"""Stands for the star in a glob, since no word holds white space."""
_ANY = ord(ANY)


@kernel
def fixed_ends(glob: int, size: int) -> tuple[int, int]:
    """The number of bytes before its first star, and after its last."""
    head = tail = 0
    while load8(glob + head) != _ANY:
        head += 1
    while load8(glob + size - 1 - tail) != _ANY:
        tail += 1
    return head, tail


@kernel
def piece_length(piece: int, end: int) -> int:
    """The number of bytes before the next star, or the end."""
    length = 0
    while piece + length < end and load8(piece + length) != _ANY:
        length += 1
    return length


@kernel
def may_occur(piece: int, size: int, start: int, end: int) -> int:
    """An address before which the piece starts nowhere from `start` on. Nothing past `end` is read.

    Three of its bytes are tried at 64 places at once.
    """
    middle, last = size >> 1, size - 1
    while start + last + 64 <= end:
        places = bytes_equal(start, load8(piece))
        places &= bytes_equal(start + middle, load8(piece + middle))
        places &= bytes_equal(start + last, load8(piece + last))
        if places:
            found: int = start + trailing_zeros(places)
            return found
        start += 64
    return start


@kernel
def matches_glob(glob: int, glob_size: int, head: int, tail: int, word: int, size: int) -> bool:
    """`head` and `tail` are its `fixed_ends`."""
    end, last_star = word + size - tail, glob + glob_size - tail - 1
    if size < head + tail or compare_bytes(glob, head, word, head):
        return False
    if compare_bytes(last_star + 1, tail, end, tail):
        return False
    # The first place where a middle piece fits leaves the most room for the others.
    piece, word = glob + head + 1, word + head
    while piece < last_star:
        length = piece_length(piece, last_star)
        while word + length <= end and compare_bytes(piece, length, word, length):
            word += 1
        if word + length > end:
            return False
        piece, word = piece + length + 1, word + length
    return True
