"""The best nested spans, by CKY. A sentence's spans are numbered by their start, then their end."""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_parser.arrays import Floats, Ints, offsets_of, spread


class Spans(NamedTuple):
    """All the spans of some sentences: where each sentence's start, and each span's two ends."""

    offsets: Ints
    firsts: Ints
    lasts: Ints


def spans_of(lengths: Ints, stride: int) -> Spans:
    """Word w of sentence s, counted from 1, has the number `s * stride + w`."""
    sentence, start = spread(lengths)
    word, beyond = spread(lengths[sentence] - start)
    firsts = (sentence * stride + start + 1)[word]
    return Spans(offsets_of(lengths * (lengths + 1) // 2), firsts, firsts + beyond)


@kernel
def span_number(start: int, end: int, length: int) -> int:
    return start * length - start * (start - 1) // 2 + end - start - 1


@kernel
def best_spans(gains: Floats, length: int) -> Ints:
    """The binary tree with the highest sum: rows of number, start and end, each after its parts."""
    best, split = np.zeros((length, length + 1)), np.zeros((length, length + 1), np.int64)
    for width in range(1, length + 1):
        for start in range(length - width + 1):
            end, parts = start + width, 0.0
            for middle in range(start + 1, end):
                if middle == start + 1 or best[start, middle] + best[middle, end] > parts:
                    parts, split[start, end] = best[start, middle] + best[middle, end], middle
            best[start, end] = parts + gains[span_number(start, end, length)]
    rows, pending = np.empty((2 * length - 1, 3), np.int64), [(0, length)]
    for row in range(len(rows) - 1, -1, -1):
        start, end = pending.pop()
        rows[row, 0], rows[row, 1], rows[row, 2] = span_number(start, end, length), start, end
        if end - start > 1:
            pending.append((start, split[start, end]))
            pending.append((split[start, end], end))
    return rows
