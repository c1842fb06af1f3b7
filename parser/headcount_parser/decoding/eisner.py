"""The best projective tree with one root, from scores of single arcs (Eisner 1996)."""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_parser.arrays import Floats, Ints


class Chart(NamedTuple):
    """The best score of each part of a tree, and the choice that gave it."""

    complete: Floats
    attached: Floats
    last_argument: Ints
    split: Ints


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
    n = len(scores)
    # complete[h, e]: h with all its descendants on one side, out to e.
    # attached[h, a]: the arc from h to a, with all the words between them.
    complete, attached = np.zeros((n, n), np.float32), np.zeros((n, n), np.float32)
    last_argument, split = np.zeros((n, n), np.int64), np.zeros((n, n), np.int64)
    for width in range(1, n - 1):
        for left in range(1, n - width):
            right = left + width
            # attached = max over k of complete[left, k] + complete[right, k + 1], plus the arc
            best, split[left, right] = np.float32(-np.inf), left
            for k in range(left, right):
                if complete[left, k] + complete[right, k + 1] > best:
                    best, split[left, right] = complete[left, k] + complete[right, k + 1], k
            attached[left, right] = best + scores[right, left]
            attached[right, left] = best + scores[left, right]
            # complete[h, e] = max over a of attached[h, a] + complete[a, e]
            for head, end, first in ((left, right, left + 1), (right, left, left)):
                best, last_argument[head, end] = np.float32(-np.inf), first
                for a in range(first, first + width):
                    if attached[head, a] + complete[a, end] > best:
                        best, last_argument[head, end] = attached[head, a] + complete[a, end], a
                complete[head, end] = best
    return Chart(complete, attached, last_argument, split)


@kernel
def write_heads(chart: Chart, pending: list[tuple[int, int]], heads: Ints) -> None:
    """Write the arcs within these complete parts, each given by its head and its end."""
    while pending:
        head, end = pending.pop()
        while head != end:
            a = chart.last_argument[head, end]
            heads[a] = head
            k = chart.split[min(head, a), max(head, a)]
            pending.append((a, end))
            pending.append((a, k + (a > head)))
            end = k + (a < head)
