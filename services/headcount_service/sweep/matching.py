"""Walking counted rows down the trie."""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.native.interning import intern
from headcount_service.native.memory import Array
from headcount_service.native.words import concatenate_words
from headcount_service.read.numbering import Tokens
from headcount_service.store.tables import MAX_ORDER
from headcount_service.sweep.trie import WILDCARD, Trie, edge_row


class Matches(NamedTuple):
    """A row of the input that reached the end of a path."""

    node: Array
    row: Array
    wildcards: Array
    """A bit for each position that a wildcard took."""


def match_rows(trie: Trie, tokens: Tokens) -> Matches:
    known = len(trie.words.spans)
    in_trie = intern(concatenate_words([trie.words, tokens.words]))[1][known:]
    words = np.where(in_trie < known, in_trie, -1)[tokens.numbers]
    found = _walk(trie.edges, trie.is_end, words, tokens.lengths)
    return Matches(*found.T)


@kernel
def _walk(edges: Array, is_end: Array, words: Array, lengths: Array) -> Array:
    found: Array = np.empty((1 << MAX_ORDER, 3), np.int64)
    used = start = 0
    # Paths still to follow: node, depth, wildcards.
    stack = np.zeros((MAX_ORDER + 2, 3), np.int64)
    for row in range(len(lengths)):
        if used + (1 << MAX_ORDER) > len(found):
            found = np.concatenate((found, np.empty_like(found)))
        stack[0, 0] = stack[0, 1] = stack[0, 2] = 0
        open_paths = 1
        while open_paths:
            open_paths -= 1
            node, depth, wildcards = (
                stack[open_paths, 0],
                stack[open_paths, 1],
                stack[open_paths, 2],
            )
            if depth == lengths[row]:
                found[used, 0], found[used, 1], found[used, 2] = node, row, wildcards
                used += is_end[node]
                continue
            for wild in range(2):
                word = WILDCARD if wild else words[start + depth]
                child = edges[edge_row(edges, node, word), 1] if word >= 0 else 0
                if child:
                    stack[open_paths, 0], stack[open_paths, 1] = child, depth + 1
                    stack[open_paths, 2] = wildcards | wild << depth
                    open_paths += 1
        start += lengths[row]
    return found[:used]
