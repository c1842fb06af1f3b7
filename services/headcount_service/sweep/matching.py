"""Walking counted rows down the trie."""

from typing import NamedTuple

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.native.globs import fixed_ends, matches_glob
from headcount_service.native.interning import intern
from headcount_service.native.memory import Array, signed
from headcount_service.native.rows import doubled, offsets_of, ranges_of
from headcount_service.native.words import Words, concatenate_words
from headcount_service.read.numbering import Tokens
from headcount_service.store.affixes import BEGINNINGS, ENDINGS, affix_keys, key_range
from headcount_service.store.folding import folding_pairs, folding_table
from headcount_service.sweep.trie import IN_A_TERM, WILDCARD, Trie, edge_row


class Matches(NamedTuple):
    """A row of the input that matches a shape."""

    shape: Array
    row: Array
    wildcards: Array
    """A bit for each position that a wildcard took."""
    terms: Array
    """The same for globs and alternatives."""


def match_rows(trie: Trie, tokens: Tokens, of_query: Array) -> Matches:
    """`of_query` has each shape's. A row counts for the first of a query's shapes that it fits."""
    found = _walk(trie.edges, trie.is_end, *_edges_of(trie, tokens.words), *tokens[1:3])
    first, last = np.searchsorted(trie.ends[:, 0], [found[:, 0], found[:, 0] + 1])
    found = found.repeat(last - first, axis=0)
    found[:, 0] = trie.ends[ranges_of(first, last - first), 1]
    # Two globs of one slot can match the same word too.
    if len(trie.globs) or np.any(of_query[1:] == of_query[:-1]):
        found = found[found[:, 0].argsort(kind="stable")]
        found = found[np.unique(of_query[found[:, 0]] << 32 | found[:, 1], return_index=True)[1]]
    return Matches(*found.T)


def _edges_of(trie: Trie, words: Words) -> tuple[Array, Array]:
    """Word w may follow the edges starts[w] to starts[w + 1]."""
    known, size = len(trie.words.spans), len(words.spans)
    in_trie = intern(concatenate_words([trie.words, words]))[1][known:].astype(np.int64)
    listed = np.flatnonzero(in_trie < known)
    pairs = [np.arange(size) << 32 | WILDCARD]
    pairs += [listed << 32 | in_trie[listed] + kind for kind in (0, IN_A_TERM)]
    if len(trie.globs):
        folding = folding_table(folding_pairs())
        orders = (keys := affix_keys(words, folding)).argsort()
        keys = np.take_along_axis(keys, orders, 1)
        pairs.append(_matching(trie.words, trie.globs, words, keys, orders, folding))
    joined = np.sort(np.concatenate(pairs))
    return offsets_of(np.bincount(joined >> 32, minlength=size)), joined & 0xFFFFFFFF


@kernel
def _matching(
    known: Words, globs: Array, words: Words, keys: Array, orders: Array, folding: Array
) -> Array:
    """word << 32 | edge, for each glob that a word matches."""
    pairs: Array = np.empty(256, np.int64)
    base, used = signed(words.text.ctypes.data), 0
    for number in globs:
        glob = signed(known.text.ctypes.data) + known.spans[number, 0]
        size = known.spans[number, 1] - known.spans[number, 0]
        head, tail = fixed_ends(glob, size)
        side, affix = (BEGINNINGS, glob) if head > tail else (ENDINGS, glob + size - tail)
        least, past = key_range(signed(folding.ctypes.data), affix, max(head, tail), side)
        for place in range(np.searchsorted(keys[side], least), np.searchsorted(keys[side], past)):
            word = orders[side, place]
            start, end = words.spans[word, 0], words.spans[word, 1]
            if matches_glob(glob, size, head, tail, base + start, end - start):
                if used == len(pairs):
                    pairs = doubled(pairs)
                pairs[used] = word << 32 | number + IN_A_TERM
                used += 1
    return pairs[:used]


@kernel
def _walk(
    edges: Array, is_end: Array, starts: Array, labels: Array, numbers: Array, lengths: Array
) -> Array:
    """Rows of node, row, wildcards and terms."""
    found: Array = np.empty((256, 4), np.int64)
    # Paths still to follow: node, depth, wildcards, terms.
    stack: Array = np.zeros((64, 4), np.int64)
    used = start = 0
    for row in range(len(lengths)):
        stack[0, 0] = stack[0, 1] = stack[0, 2] = stack[0, 3] = 0
        paths = 1
        while paths:
            paths -= 1
            node, depth = stack[paths, 0], stack[paths, 1]
            wildcards, terms = stack[paths, 2], stack[paths, 3]
            if depth == lengths[row]:
                if used == len(found):
                    found = doubled(found)
                found[used, 0], found[used, 1] = node, row
                found[used, 2], found[used, 3] = wildcards, terms
                used += is_end[node]
                continue
            word = numbers[start + depth]
            for place in range(starts[word], starts[word + 1]):
                label = labels[place]
                child = edges[edge_row(edges, node, label), 1]
                if child:
                    if paths == len(stack):
                        stack = doubled(stack)
                    stack[paths, 0], stack[paths, 1] = child, depth + 1
                    stack[paths, 2] = wildcards | (label == WILDCARD) << depth
                    stack[paths, 3] = terms | (IN_A_TERM <= label < WILDCARD) << depth
                    paths += 1
        start += lengths[row]
    return found[:used]
