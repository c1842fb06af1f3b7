"""Trees whose arcs may cross: for higher orders, by hill climbing."""

import numpy as np

from headcount_common.kernels import kernel
from headcount_parser.arrays import Floats, Ints
from headcount_parser.mst.graph import Graph, tree_parts

_LEAST_GAIN = 1e-4


@kernel
def climb(graph: Graph, scores: Floats, root: int, end: int, chosen: Ints) -> None:
    """Make the best change of one head until none gains (McDonald and Pereira 2006)."""
    parts = np.empty(8 * (end - root), np.int64)
    while True:
        best_arc, best_gain = -1, _LEAST_GAIN
        for arc in range(graph.fans[2 * root + 2], graph.fans[2 * end]):
            argument, above = graph.argument[arc], graph.head[arc]
            current = chosen[argument]
            while above != root and above != argument:
                above = graph.head[chosen[above]]
            if arc == current or above == argument:
                continue
            gain = 0.0
            for choice, sign in ((arc, 1.0), (current, -1.0)):
                chosen[argument] = choice
                for head in (graph.head[arc], graph.head[current], argument):
                    for at in range(tree_parts(graph, chosen, head, head + 1, parts)):
                        gain += sign * scores[parts[at]]
            if gain > best_gain:
                best_arc, best_gain = arc, gain
        if best_arc < 0:
            return
        chosen[graph.argument[best_arc]] = best_arc
