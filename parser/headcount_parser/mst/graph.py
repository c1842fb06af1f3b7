"""The candidate arcs of a batch, and the numbering of the parts that a tree can be made of.

A *fan* is one head's candidate arguments on one side, nearest first. A tree passes through each fan
in *steps*: from the start to its first argument, from each argument to the next, and on to the end.

A fan's parts form a table. Its columns are the arcs and then the steps. Row 0 holds them as they
are, and each further row joins them with one candidate for the head's own head, the grandparent.
"""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_parser.arrays import Ints, offsets_of


class Graph(NamedTuple):
    head: Ints
    argument: Ints
    """The arcs' ends as positions in the batch, in the order of their fans."""
    fans: Ints
    """Where each fan's arcs start. Position h has fan 2h on its left and 2h + 1 on its right."""
    entries: Ints
    entry_offsets: Ints
    """The arcs into position a are `entries[entry_offsets[a]:entry_offsets[a + 1]]`."""
    row: Ints
    """For each arc, the row that it selects in its argument's tables."""
    tables: Ints
    """Where each fan's parts start."""
    widths: Ints
    arc_part: Ints


class Parts(NamedTuple):
    """Parts of one kind with the positions that they join; -1 where there is none."""

    number: Ints
    grandparent: Ints
    head: Ints
    sibling: Ints
    argument: Ints
    side: Ints


def build_graph(head: Ints, argument: Ints, positions: int) -> Graph:
    fan = 2 * head + (argument > head)
    order = np.argsort(fan * positions + np.abs(argument - head))
    head, argument, fan = head[order], argument[order], fan[order]
    sizes = np.bincount(fan, minlength=2 * positions)
    entering = np.bincount(argument, minlength=positions)
    entries, entry_offsets = np.argsort(argument, kind="stable"), offsets_of(entering)
    row = np.empty_like(entries)
    row[entries] = np.arange(len(entries)) - entry_offsets[argument[entries]] + 1
    rows = np.repeat(entering, 2) + 1
    # No arc enters a root, and a root has one argument, so it needs no steps.
    widths = sizes + (sizes + 1) * (sizes + 2) // 2 * (rows > 1)
    fans, tables = offsets_of(sizes), offsets_of(widths * rows)
    arc_part = tables[fan] + np.arange(len(fan)) - fans[fan]
    return Graph(head, argument, fans, entries, entry_offsets, row, tables, widths, arc_part)


def arcs_of(graph: Graph, heads: Ints) -> Ints:
    """For each position, the arc from `heads[position]`; -1 if that is no candidate."""
    chosen = np.full(len(heads), -1)
    arcs = np.flatnonzero(heads[graph.argument] == graph.head)
    chosen[graph.argument[arcs]] = arcs
    return chosen


def list_parts(graph: Graph, *, steps: bool, grandparents: bool) -> Parts:
    sizes, entering = np.diff(graph.fans), np.repeat(np.diff(graph.entry_offsets), 2)
    columns = graph.widths - sizes if steps else sizes
    count = (columns * entering if grandparents else columns).sum()
    found = np.empty((len(Parts._fields), count), np.int64)
    _list_parts(graph, steps, grandparents, found)
    return Parts(*found)


@kernel
def step_column(size: int, previous: int, following: int) -> int:
    """In a fan of `size` arcs, numbered from 0, with -1 for the start and `size` for the end."""
    return size + following * (following + 1) // 2 + previous + 1


@kernel
def _list_parts(graph: Graph, steps: bool, grandparents: bool, found: Ints) -> None:
    heads, arguments, fans, entries, entry_offsets, _, tables, widths, _ = graph
    count = 0
    for fan in range(len(widths)):
        head, first, size = fan // 2, fans[fan], fans[fan + 1] - fans[fan]
        entering = entry_offsets[head + 1] - entry_offsets[head]
        if steps and not entering:
            continue
        for row in range(1, entering + 1) if grandparents else range(1):
            grandparent = heads[entries[entry_offsets[head] + row - 1]] if row else -1
            for following in range(size + steps):
                for previous in range(-1, following if steps else 0):
                    column = step_column(size, previous, following) if steps else following
                    found[0, count] = tables[fan] + row * widths[fan] + column
                    found[1, count], found[2, count] = grandparent, head
                    found[3, count] = arguments[first + previous] if previous >= 0 else -1
                    found[4, count] = arguments[first + following] if following < size else -1
                    found[5, count] = fan % 2
                    count += 1


@kernel
def tree_parts(graph: Graph, chosen: Ints, start: int, end: int, parts: Ints) -> int:
    """List the parts headed by the positions from `start` up to `end`, and return their number.

    `chosen` holds each position's arc, and `parts` has room for 8 parts a word of the sentence.
    """
    arguments, fans, widths = graph.argument, graph.fans, graph.widths
    count = 0
    for fan in range(2 * start, 2 * end):
        size, entry = fans[fan + 1] - fans[fan], chosen[fan // 2]
        plain = graph.tables[fan]
        previous = -1
        for following in range(size + 1):
            arc = fans[fan] + following
            if following < size and chosen[arguments[arc]] != arc:
                continue
            if entry >= 0:
                joined = plain + graph.row[entry] * widths[fan]
                step = step_column(size, previous, following)
                parts[count], parts[count + 1] = plain + step, joined + step
                count += 2
                if following < size:
                    parts[count] = joined + following
                    count += 1
            if following < size:
                parts[count] = plain + following
                count += 1
            previous = following
    return count
