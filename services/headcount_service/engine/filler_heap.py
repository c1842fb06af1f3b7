"""The k best fillers so far: by falling count, then by their words' bytes, left to right.

Row 0 of `heap` is the candidate. Rows 1 to `size` are a binary heap with the worst at row 1.
A row is a count, the first bytes of the first word, and the words' ids, padded with -1.
"""

from headcount_common.kernels import borrowing_kernel, kernel
from headcount_service.native.memory import Array
from headcount_service.native.words import compare_bytes
from headcount_service.store.reader import OTHER_WORD_SPARE, WORD_SPARE, Reader
from headcount_service.store.vocabulary import first_bytes, word_text

COUNT, _OPENING, IDS = range(3)


@borrowing_kernel
def threshold(heap: Array, size: int) -> int:
    """The least count that a candidate needs."""
    return heap[1, COUNT] if size == len(heap) - 1 else 0


@kernel
def offer(reader: Reader, heap: Array, size: int, width: int) -> int:
    """Keep the candidate if it is among the best. Returns the heap's new size."""
    heap[0, _OPENING] = first_bytes(reader, heap[0, IDS]) if width and heap[0, IDS] >= 0 else 0
    if size == len(heap) - 1:
        if _better(reader, heap, 0, 1, width):
            _replace_worst(reader, heap, size, width)
        return size
    hole = size + 1
    while hole > 1 and _better(reader, heap, hole >> 1, 0, width):
        _copy(heap, hole >> 1, hole, width)
        hole >>= 1
    _copy(heap, 0, hole, width)
    return size + 1


@kernel
def drain(reader: Reader, heap: Array, size: int, width: int, fillers: Array) -> None:
    """Write the heap to `fillers`, best first, as rows of a count and ids padded with -1."""
    for last in range(size, 0, -1):
        fillers[last - 1, 0] = heap[1, COUNT]
        for column in range(fillers.shape[1] - 1):
            fillers[last - 1, 1 + column] = heap[1, IDS + column] if column < width else -1
        _copy(heap, last, 0, width)
        _replace_worst(reader, heap, last - 1, width)


@borrowing_kernel
def _replace_worst(reader: Reader, heap: Array, size: int, width: int) -> None:
    hole = 1
    while 2 * hole <= size:
        child = 2 * hole
        if child < size:
            child += _better(reader, heap, child, child + 1, width)
        if not _better(reader, heap, 0, child, width):
            break
        _copy(heap, child, hole, width)
        hole = child
    _copy(heap, 0, hole, width)


@borrowing_kernel
def _better(reader: Reader, heap: Array, one: int, other: int, width: int) -> bool:
    by_count = heap[other, COUNT] - heap[one, COUNT]
    by_opening = heap[one, _OPENING] - heap[other, _OPENING]
    difference: int = by_count if by_count else by_opening
    column = IDS
    while not difference and column < IDS + width:
        if heap[one, column] != heap[other, column]:
            difference = _compare_words(reader, heap[one, column], heap[other, column])
        column += 1
    return difference < 0


@kernel
def _compare_words(reader: Reader, one: int, other: int) -> int:
    if min(one, other) < 0:
        return one - other
    one_address, one_size = word_text(reader, one, WORD_SPARE)
    other_address, other_size = word_text(reader, other, OTHER_WORD_SPARE)
    return compare_bytes(one_address, one_size, other_address, other_size)


@borrowing_kernel
def _copy(heap: Array, source: int, target: int, width: int) -> None:
    for column in range(IDS + width):
        heap[target, column] = heap[source, column]
