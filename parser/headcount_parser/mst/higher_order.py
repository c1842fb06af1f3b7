"""The best projective tree with one root, from scores of arcs, siblings and grandparents.

This is Eisner's algorithm with McDonald and Pereira's (2006) sibling spans, and with each span
indexed by the arc that enters its head, as in Koo and Collins (2010). It is exact over the graph's
arcs. With k candidate heads a word it takes about k² n² steps.

A *boundary* b lies just before the sentence's position b.
"""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_parser.arrays import Floats, Ints
from headcount_parser.mst.graph import Graph, step_column


class _Chart(NamedTuple):
    """Arcs count from the sentence's first."""

    complete: Floats
    """[entering arc, boundary]: its argument with all descendants on that side, out to there."""
    outermost: Ints
    attached: Floats
    """[arc, row]: the arc with all the words that it covers, under the row's grandparent."""
    previous: Ints
    meeting: Ints
    """[arc, row]: the boundary between the subtrees of the previous argument and of this one."""


@kernel
def decode_projective(graph: Graph, scores: Floats, root: int, end: int, chosen: Ints) -> None:
    """Put in `chosen` the arc of each word between the positions `root` and `end`."""
    fans, arguments = graph.fans, graph.argument
    base, arcs, n = fans[2 * root], fans[2 * end] - fans[2 * root], end - root
    rows = graph.row[base : base + arcs].max() + 1
    chart = _Chart(
        np.full((arcs, n + 1), -np.inf, np.float32),
        np.full((arcs, n + 1), -1, np.int64),
        np.full((arcs, rows), -np.inf, np.float32),
        np.full((arcs, rows), -1, np.int64),
        np.zeros((arcs, rows), np.int64),
    )
    _fill(graph, scores, root, end, chart)
    top, best = base, np.float32(-np.inf)
    for arc in range(base, fans[2 * root + 2]):
        score = chart.complete[arc - base, 1] + chart.complete[arc - base, n]
        if score + scores[graph.arc_part[arc]] > best:
            top, best = arc, score + scores[graph.arc_part[arc]]
    chosen[arguments[top]] = top
    pending = [(top, 1), (top, n)]
    while pending:
        entry, boundary = pending.pop()
        fan = 2 * arguments[entry] + (root + boundary > arguments[entry])
        rank = chart.outermost[entry - base, boundary]
        while rank >= 0:
            arc = fans[fan] + rank
            chosen[arguments[arc]] = arc
            pending.append((arc, boundary))
            boundary = chart.meeting[arc - base, graph.row[entry]]
            pending.append((arc, boundary))
            rank = chart.previous[arc - base, graph.row[entry]]


@kernel
def _fill(graph: Graph, scores: Floats, root: int, end: int, chart: _Chart) -> None:
    heads, arguments, fans, entries, entry_offsets, _, tables, widths, _ = graph
    complete, outermost, attached, previous, meeting = chart
    base = fans[2 * root]
    reached = np.zeros(2 * (end - root), np.int64)  # how many of each fan's arcs the width covers

    def joint(fan: int, row: int, column: int) -> float:
        return scores[tables[fan] + column] + scores[tables[fan] + row * widths[fan] + column]  # type: ignore[no-any-return]

    def attach(fan: int, rank: int, rows: int) -> None:
        """attached[h → a] = max over s of attached[h → s] + the subtrees between + step(s, a)"""
        arc, size = fans[fan] + rank - base, fans[fan + 1] - fans[fan]
        for before in range(-1, rank):
            at = fan // 2 - root + fan % 2
            between = complete[arc, at]
            if before >= 0:
                sibling, between = arc - rank + before, np.float32(-np.inf)
                one, other = arguments[base + sibling] - root, arguments[base + arc] - root
                for boundary in range(min(one, other) + 1, max(one, other) + 1):
                    if complete[sibling, boundary] + complete[arc, boundary] > between:
                        between = complete[sibling, boundary] + complete[arc, boundary]
                        at = boundary
            for row in range(1, rows):
                score = between + joint(fan, row, rank)
                score += joint(fan, row, step_column(size, before, rank))
                if before >= 0:
                    score += attached[arc - rank + before, row]
                if score > attached[arc, row]:
                    attached[arc, row], previous[arc, row], meeting[arc, row] = score, before, at

    def close(fan: int, row: int, entry: int, boundary: int) -> None:
        """complete[g → h, b] = max over a of attached[h → a] + complete[h → a, b] + step(a, end)"""
        size = fans[fan + 1] - fans[fan]
        for rank in range(reached[fan - 2 * root]):
            arc = fans[fan] + rank - base
            score = attached[arc, row] + complete[arc, boundary]
            score += joint(fan, row, step_column(size, rank, size))
            if score > complete[entry, boundary]:
                complete[entry, boundary], outermost[entry, boundary] = score, rank

    for width in range(end - root - 1):
        for fan in range(2 * root + 2, 2 * end):
            head, size = fan // 2, fans[fan + 1] - fans[fan]
            edge = head + width if fan % 2 else head - width
            if not root < edge < end or (width and not size):
                continue
            rows, rank = entry_offsets[head + 1] - entry_offsets[head] + 1, reached[fan - 2 * root]
            if rank < size and arguments[fans[fan] + rank] == edge:
                attach(fan, rank, rows)
                reached[fan - 2 * root] += 1
            for row in range(1, rows):
                entry, boundary = entries[entry_offsets[head] + row - 1], edge - root + fan % 2
                if width == 0:
                    complete[entry - base, boundary] = joint(fan, row, step_column(size, -1, size))
                elif not min(head, edge) <= heads[entry] <= max(head, edge):
                    close(fan, row, entry - base, boundary)
