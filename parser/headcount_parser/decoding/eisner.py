"""The best projective tree with one root, from scores of single arcs (Eisner 1996)."""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import borrowing_kernel, kernel
from headcount_parser.arrays import Floats, Ints


class Chart(NamedTuple):
    """The best score of each part of a tree."""

    complete: Floats
    """[h, e]: h with all its descendants on one side, out to e."""
    attached: Floats
    """[h, a]: the arc from h to a, with all the words between them."""


@kernel
def eisner(scores: Floats) -> Ints:
    """Each word's head, from `scores[argument, head]`. Position 0 is the root, and gets -1."""
    n, chart = len(scores), fill_chart(scores)
    top, best = 1, np.float32(-np.inf)
    for word in range(1, n):
        if scores[word, 0] + chart.complete[word, 1] + chart.complete[word, n - 1] > best:
            top, best = (
                word,
                scores[word, 0] + chart.complete[word, 1] + chart.complete[word, n - 1],
            )
    heads = np.full(n, -1, np.int64)
    heads[top] = 0
    write_heads(chart, [(top, 1), (top, n - 1)], heads)
    return heads


@kernel
def fill_chart(scores: Floats) -> Chart:
    """Only the best tree's choices are needed, so they are found afterwards."""
    n = len(scores)
    complete, attached = np.zeros((n, n), np.float32), np.zeros((n, n), np.float32)
    for width in range(1, n - 1):
        for left in range(1, n - width):
            right = left + width
            # attached = max over k of complete[left, k] + complete[right, k + 1], plus the arc
            between = _best_sum(complete[left, left:right], complete[right, left + 1 :])
            attached[left, right] = between + scores[right, left]
            attached[right, left] = between + scores[left, right]
            # complete[h, e] = max over a of attached[h, a] + complete[a, e]
            after, before = slice(left + 1, right + 1), slice(left, right)
            complete[left, right] = _best_sum(attached[left, after], complete[after, right])
            complete[right, left] = _best_sum(attached[right, before], complete[before, left])
    return Chart(complete, attached)


@kernel
def write_heads(chart: Chart, pending: list[tuple[int, int]], heads: Ints) -> None:
    """Write the arcs within these complete parts, each given by its head and its end."""
    while pending:
        head, end = pending.pop()
        while head != end:
            side = slice(head + 1, end + 1) if head < end else slice(end, head)
            a = side.start + _best_place(chart.attached[head, side], chart.complete[side, end])
            heads[a] = head
            k = best_split(chart, min(head, a), max(head, a))
            pending.append((a, end))
            pending.append((a, k + (a > head)))
            end = k + (a < head)


@kernel
def best_split(chart: Chart, left: int, right: int) -> int:
    """The last word that hangs from `left`, when an arc joins it to `right`."""
    return left + _best_place(chart.complete[left, left:right], chart.complete[right, left + 1 :])


@borrowing_kernel
def _best_sum(one: Floats, other: Floats) -> np.float32:
    best = np.float32(-np.inf)
    for at in range(len(one)):
        best = max(best, one[at] + other[at])
    return best


@borrowing_kernel
def _best_place(one: Floats, other: Floats) -> int:
    best = 0
    for at in range(len(one)):
        if one[at] + other[at] > one[best] + other[best]:
            best = at
    return best
