"""The best tree with one root whose arcs may cross, from scores of single arcs."""

import numpy as np

from headcount_common.kernels import kernel
from headcount_parser.arrays import Floats, Ints

_ROOT_PENALTY = 1e7
"""Taken from every arc out of the root, so that the best tree has as few as it can: one."""


@kernel
def chu_liu_edmonds(scores: Floats) -> Ints:
    """Each word's head, from `scores[argument, head]`. Position 0 is the root, and gets -1."""
    n = len(scores)
    # Contracted cycles become nodes n, n + 1, ...; `arc` remembers which real arc a score is for.
    weight = np.full((2 * n, 2 * n), -np.inf)
    arc = np.zeros((2 * n, 2 * n), np.int64)
    for a in range(1, n):
        for h in range(n):
            if h != a:
                weight[a, h], arc[a, h] = scores[a, h] - _ROOT_PENALTY * (h == 0), a * n + h
    inside, source = np.full(2 * n, -1, np.int64), np.full(2 * n, -1, np.int64)
    entering = np.zeros(2 * n, np.int64)
    nodes, node = n, 1
    while node < nodes:
        source[node] = np.argmax(weight[node])
        entering[node] = arc[node, source[node]]
        cycle, at = [node], _outermost(inside, source[node])
        while at != node and source[at] >= 0:
            cycle.append(at)
            at = _outermost(inside, source[at])
        if at == node:
            for member in cycle:
                inside[member] = nodes
            for member in cycle:
                given_up = weight[member].max()
                for other in range(nodes):
                    if inside[other] >= 0:
                        continue
                    if weight[member, other] - given_up > weight[nodes, other]:
                        weight[nodes, other] = weight[member, other] - given_up
                        arc[nodes, other] = arc[member, other]
                    if weight[other, member] > weight[other, nodes]:
                        weight[other, nodes] = weight[other, member]
                        arc[other, nodes] = arc[other, member]
                    weight[other, member] = -np.inf
            nodes += 1
        node += 1
    # The arc into a cycle replaces the arc of every node on the way down to its argument.
    heads, replaced = np.full(n, -1, np.int64), np.zeros(2 * n, np.bool_)
    for node in range(nodes - 1, 0, -1):
        if not replaced[node]:
            at = entering[node] // n
            heads[at] = entering[node] % n
            while at != node:
                replaced[at], at = True, inside[at]
    return heads


@kernel
def _outermost(inside: Ints, node: int) -> int:
    while inside[node] >= 0:
        node = inside[node]
    return node
