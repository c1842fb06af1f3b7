"""Shapes as a trie whose edges all lie in one hash table, keyed by parent and word.

A word that a term stands for has an edge of its own, since it belongs to the filler.
"""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.native.hashing import mix
from headcount_service.native.interning import intern
from headcount_service.native.memory import Array
from headcount_service.native.words import Words
from headcount_service.patterns.patterns import Patterns

WILDCARD = 0x7FFFFFFF
IN_A_TERM = 1 << 30
_MAX_PATHS_A_QUERY = 1_000_000


class Trie(NamedTuple):
    edges: Array
    """Rows of (parent << 32 | word, child). Node 0 is the root, so child 0 marks a free row."""
    is_end: Array
    """By node."""
    ends: Array
    """Sorted, distinct rows of (node, shape). Each choice of alternatives is a path of its own."""
    words: Words
    globs: Array
    """Their numbers in `words`."""


def within_reach(patterns: Patterns) -> Patterns:
    """The queries that are too large for the trie fail."""
    is_too_large = patterns.any_by_query(_paths(patterns) > _MAX_PATHS_A_QUERY)
    cause = f"its alternatives combine in over {_MAX_PATHS_A_QUERY:,} ways"
    return patterns.failing((at, cause) for at in np.flatnonzero(is_too_large).tolist())


def _paths(patterns: Patterns) -> Array:
    """By shape."""
    choices = np.diff(patterns.slots).clip(1).astype(np.float64)
    return np.multiply.reduceat(choices, patterns.shapes[:-1]) if len(choices) else choices


def make_trie(patterns: Patterns) -> Trie:
    words, renumbered = intern(patterns.words)
    numbers, paths = renumbered[patterns.numbers].astype(np.int64), _paths(patterns)
    numbers[patterns.terms.repeat(np.diff(patterns.slots))] += IN_A_TERM
    most_nodes = int(paths @ np.diff(patterns.shapes)) + 1
    edges = np.zeros((1 << (3 * most_nodes // 2).bit_length(), 2), np.int64)
    ends = np.unique(
        _insert(edges, patterns.shapes, patterns.slots, numbers, paths.astype(np.int64))
    )
    is_end = np.zeros(edges[:, 1].max() + 1, np.bool_)
    is_end[ends >> 32] = True
    by_node = np.stack([ends >> 32, ends & 0xFFFFFFFF], axis=1)
    return Trie(edges, is_end, by_node, words, np.unique(renumbered[patterns.globs]))


@kernel
def edge_row(edges: Array, parent: int, word: int) -> int:
    """Where the edge is, or would go."""
    key = parent << 32 | word
    row = mix(mix(1, key), 1) & (len(edges) - 1)
    while edges[row, 1] and edges[row, 0] != key:
        row = (row + 1) & (len(edges) - 1)
    return row


@kernel
def _insert(edges: Array, shapes: Array, slots: Array, numbers: Array, paths: Array) -> Array:
    """Returns node << 32 | shape for the end of each path."""
    ends, used, nodes = np.empty(paths.sum(), np.int64), 0, 0
    for shape in range(len(paths)):
        for path in range(paths[shape]):
            node, rest = 0, path
            for slot in range(shapes[shape], shapes[shape + 1]):
                word, size = WILDCARD, slots[slot + 1] - slots[slot]
                if size:
                    word, rest = numbers[slots[slot] + rest % size], rest // size
                row = edge_row(edges, node, word)
                if not edges[row, 1]:
                    nodes += 1
                    edges[row, 0], edges[row, 1] = node << 32 | word, nodes
                node = edges[row, 1]
            ends[used] = node << 32 | shape
            used += 1
    return ends
