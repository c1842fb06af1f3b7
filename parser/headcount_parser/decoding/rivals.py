"""The best tree that has a given arc, or that lacks it.

Decoding again for each word of a sentence would take time n ** 4. For projective trees, one pass
back down Eisner's chart finds the best way to finish a tree around each of its parts.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_parser.arrays import Floats, Ints
from headcount_parser.decoding.eisner import Chart, best_split, fill_chart, write_heads

_FORCE = 1000.0
"""Added to an arc's score or taken from it, to make a decoder take or avoid it."""

# What a complete part is in its best tree: a side of the top word; the far side of an argument;
# or what lies between a head and its argument, on the side of the one or of the other.
_TOP, _FAR_SIDE, _HEADS_SIDE, _ARGUMENTS_SIDE = range(4)


def decode_forcing(
    decode: Callable[[Floats], Ints], scores: Floats, arc: int | tuple[int, int], *, has_arc: bool
) -> Ints:
    """For any decoder. `arc` is the place of the arc's own score."""
    forced = scores.copy()
    forced[arc] += _FORCE if has_arc else -_FORCE
    return decode(forced)


class _Outside(NamedTuple):
    """For the parts of a chart: the best score of the rest of a tree, and how that goes on."""

    complete: Floats
    role: Ints
    partner: Ints
    """The other word of the arc that the role speaks of."""
    attached: Floats
    end: Ints
    """How far the argument's far side reaches."""


class ProjectiveRivals:
    """From `scores[argument, head]`, as `eisner` takes them."""

    def __init__(self, scores: Floats) -> None:
        self._chart = chart = fill_chart(scores)
        self._outside = _fill_outside(scores, chart)
        self._best_with = (chart.attached + self._outside.attached).T
        self._best_with[:, 0] = scores[:, 0] + chart.complete[:, 1] + chart.complete[:, -1]

    def tree(self, word: int, head: int, *, has_arc: bool) -> Ints:
        """The only word of a sentence has its one arc in any case."""
        if not has_arc:
            totals = self._best_with[word].copy()
            totals[head] = -np.inf
            head = int(totals.argmax())
        return _tree_with(self._chart, self._outside, word, head)


@kernel
def _fill_outside(scores: Floats, chart: Chart) -> _Outside:
    """The steps of `fill_chart` in reverse: each part offers its score to those it is made of."""
    n, complete, attached = len(scores), chart.complete, chart.attached
    around_complete = np.full((n, n), -np.inf, np.float32)
    around_attached, roles = around_complete.copy(), np.zeros((n, n), np.int64)
    partners, ends = roles.copy(), roles.copy()

    def offer(head: int, end: int, score: float, role: int, partner: int) -> None:
        if score > around_complete[head, end]:
            around_complete[head, end] = score
            roles[head, end], partners[head, end] = role, partner

    for word in range(1, n):
        offer(word, 1, scores[word, 0] + complete[word, n - 1], _TOP, 0)
        offer(word, n - 1, scores[word, 0] + complete[word, 1], _TOP, 0)
    for width in range(n - 2, 0, -1):
        for left in range(1, n - width):
            right = left + width
            for head, end, first in ((left, right, left + 1), (right, left, left)):
                around = around_complete[head, end]
                for a in range(first, first + width):
                    offer(a, end, around + attached[head, a], _FAR_SIDE, head)
                    if around + complete[a, end] > around_attached[head, a]:
                        around_attached[head, a] = around + complete[a, end]
                        ends[head, a] = end
            for head, a, step in ((left, right, 1), (right, left, -1)):
                around = around_attached[head, a] + scores[a, head]
                for k in range(head, a, step):
                    offer(head, k, around + complete[a, k + step], _HEADS_SIDE, a)
                    offer(a, k + step, around + complete[head, k], _ARGUMENTS_SIDE, head)
    return _Outside(around_complete, roles, partners, around_attached, ends)


@kernel
def _tree_with(chart: Chart, outside: _Outside, word: int, head: int) -> Ints:
    """Climbs from the arc to the top, and gathers the complete parts that join it on the way."""
    heads = np.full(len(chart.complete), -1, np.int64)
    last = len(heads) - 1
    heads[word] = head
    if head == 0:
        write_heads(chart, [(word, 1), (word, last)], heads)
        return heads
    end = outside.end[head, word]
    parts = _between(chart, head, word)
    parts.append((word, end))
    while outside.role[head, end] != _TOP:
        role, partner = outside.role[head, end], outside.partner[head, end]
        if role == _FAR_SIDE:
            parts.extend(_between(chart, partner, head))
            heads[head] = partner
            head = partner
            continue
        parts.append((partner, end + 1 if partner > head else end - 1))
        word = partner
        if role == _ARGUMENTS_SIDE:
            head, word = partner, head
        heads[word], end = head, outside.end[head, word]
        parts.append((word, end))
    heads[head] = 0
    parts.append((head, 1 if end > head else last))
    write_heads(chart, parts, heads)
    return heads


@kernel
def _between(chart: Chart, one: int, other: int) -> list[tuple[int, int]]:
    """The two complete parts under an arc."""
    left, right = min(one, other), max(one, other)
    split = best_split(chart, left, right)
    return [(left, split), (right, split + 1)]
