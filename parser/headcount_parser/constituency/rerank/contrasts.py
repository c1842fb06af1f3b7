"""A batch of lists as the perceptron sees it: how each tree differs from its list's first."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from headcount_parser.arrays import Floats, Ints, offsets_of, spread
from headcount_parser.constituency.rerank.nodes import Nodes
from headcount_parser.formats.kbest import Candidates
from headcount_parser.learning.features import Features, Group, row_keys

_LEAST_LOG_P = -30.0
"""Beside the list's best. Trees with no probability get this too."""


class Parts(NamedTuple):
    """Sets of features, each of one sentence, and which trees have them: tree[i] has part[i]."""

    features: Features
    tree: Ints
    part: Ints


class Contrasts(NamedTuple):
    """List i's trees start at first_tree[i], and its parts at first_part[i]."""

    first_tree: Ints
    first_part: Ints
    log_p: Floats
    features: Features
    first_change: Ints
    """Each tree's run of the two arrays below."""
    part: NDArray[np.int32]
    change: NDArray[np.int8]
    """How many more times than the first tree it has the part."""


def distinct_rows(group: Group, nodes: Nodes) -> Parts:
    """A list's trees have most of their rows in common, and each is kept once."""
    keys = row_keys(group)
    sentence = np.repeat(np.arange(len(nodes.sizes)), nodes.sizes)[group.owners]
    multipliers = np.random.default_rng(0).integers(1 << 62, size=keys.shape[1], dtype=np.uint64)
    names = keys @ (2 * multipliers + 1) + sentence.astype(np.uint64)
    _, example, part = np.unique(names, return_index=True, return_inverse=True)
    offsets = np.arange(len(example) + 1) * keys.shape[1]
    return Parts(Features(offsets, keys[example].reshape(-1)), group.owners, part)


def contrast(lists: Sequence[Candidates], sources: Sequence[Parts]) -> Contrasts:
    sizes = np.array([len(candidates.trees) for candidates in lists])
    first_tree, sentence = offsets_of(sizes), spread(sizes)[0]
    features, tree, part = _together(sources)
    shape = len(sentence), len(features.offsets) - 1
    uses = csr_array((np.ones(len(tree), np.int32), (tree, part)), shape)
    changes = uses - uses[first_tree[sentence]]
    of_part = np.zeros(shape[1], np.int64)
    of_part[part] = sentence[tree]
    kept = np.flatnonzero(np.bincount(changes.indices, minlength=shape[1]))
    kept = kept[np.argsort(of_part[kept], kind="stable")]
    renamed = np.zeros(shape[1], np.int32)
    renamed[kept] = np.arange(len(kept))
    lengths = np.diff(features.offsets)[kept]
    owner, place = spread(lengths)
    scores = np.concatenate([candidates.scores for candidates in lists]).clip(-1e30)
    return Contrasts(
        first_tree,
        np.searchsorted(of_part[kept], np.arange(len(lists) + 1)),
        (scores - np.maximum.reduceat(scores, first_tree[:-1])[sentence])
        .clip(_LEAST_LOG_P)
        .astype(np.float32),
        Features(offsets_of(lengths), features.keys[features.offsets[kept][owner] + place]),
        changes.indptr.astype(np.int64),
        renamed[changes.indices],
        changes.data.clip(-127, 127).astype(np.int8),
    )


def _together(sources: Sequence[Parts]) -> Parts:
    none = np.zeros(0, np.int64)
    lengths = [np.diff(source.features.offsets) for source in sources]
    before = offsets_of([len(own) for own in lengths])
    keys = np.concatenate([np.zeros(0, np.uint32), *(source.features.keys for source in sources)])
    return Parts(
        Features(offsets_of(np.concatenate([none, *lengths])), keys),
        np.concatenate([none, *(source.tree for source in sources)]),
        np.concatenate(
            [none, *(s.part + start for s, start in zip(sources, before, strict=False))]
        ),
    )
