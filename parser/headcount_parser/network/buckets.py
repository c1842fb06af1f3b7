"""Sentences of about one length, padded to a rectangle, with all that the network reads of them."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from headcount_parser.arrays import Floats, Ints
from headcount_parser.learning.tokens import Tokens
from headcount_parser.network.counts import REACH, CountInputs, pair_numbers

_NEIGHBOURS = np.array([-4, -3, -2, -1, 1, 2, 3, 4])
_DISTANCE_BINS = np.repeat(np.arange(16), [1] * 9 + [2, 2, 4, 4, 8, 12, 1])
DISTANCES = 2 * len(set(_DISTANCE_BINS)) + 1
_IMPOSSIBLE = -1e4

Tensor = Any
"""A numpy array when parsing, and one of PyTorch's in training."""


class Bucket(NamedTuple):
    """Axes are sentence, then place, where 0 is the root's. Arcs are [sentence, argument, head]."""

    pieces: Tensor
    vectors: Tensor
    neighbours: Tensor
    """The numbers of a word, and of its pairs with those near it."""
    pairs: Tensor
    distances: Tensor
    """[argument, head]"""
    is_word: Tensor
    barred: Tensor
    """To add to the arcs' scores."""
    lengths: Tensor


def by_length(lengths: Ints, order: Ints, words: int, padding: float) -> Iterator[Ints]:
    """Cuts sentences, shortest first, into runs of so many words, with at most so much padding."""
    start = held = 0
    for end, length in enumerate(lengths[order].tolist()):
        room = (end - start + 1) * length
        if end > start and (room > words or room - held - length > padding * words):
            yield order[start:end]
            start, held = end, 0
        held += length
    yield order[start:]


def positions_of(tokens: Tokens, sentences: Ints) -> Ints:
    """[sentence, place], padded with `nowhere`."""
    lengths = tokens.lengths[sentences, None]
    place = np.arange(lengths.max() + 1)
    return np.where(place <= lengths, tokens.roots[sentences, None] + place, tokens.nowhere)


def rows_of(counted: CountInputs, positions: Ints) -> CountInputs:
    vectors, words, gaps, size = counted
    return CountInputs(vectors[positions], words[positions], gaps[positions], size)


def make_bucket(pieces: Ints, counted: CountInputs, lengths: Ints) -> Bucket:
    """`pieces` and `counted` are by sentence and place."""
    count, size = pieces.shape[:2]
    place, (pair_at, neighbour_at, distances) = np.arange(size), _layout(size)
    inside = place <= lengths[:, None]
    barred = np.where(inside[:, None, :] & (place[:, None] != place), 0, _IMPOSSIBLE)
    pairs: Floats = np.zeros((count, size, size, 0), np.float32)
    neighbours: Floats = np.zeros((count, size, 0), np.float32)
    if counted.gaps.shape[-1]:
        band = pair_numbers(counted.gaps, counted.words, counted.corpus_size)
        numbers = np.zeros((count, size * REACH + 1, band.shape[-1]), np.float32)
        numbers[:, :-1] = band.reshape(count, size * REACH, -1)
        pairs = numbers.take(pair_at, axis=1).reshape(count, size, size, -1)
        near = numbers.take(neighbour_at, axis=1).reshape(count, size, -1)
        neighbours = np.concatenate([near, np.log1p(counted.words)[..., None] / 5], axis=-1)
    is_word = (inside & (place > 0)).astype(np.float32)
    return Bucket(
        *(pieces, counted.vectors, neighbours, pairs, distances, is_word),
        *(barred.astype(np.float32), lengths),
    )


@lru_cache(maxsize=256)
def _layout(size: int) -> tuple[Ints, Ints, Ints]:
    """Where the numbers of each arc, and of each word's neighbours, lie in the band; distances.

    An arc has two slots, of which its direction fills one. -1 picks the band's last row, of zeros.
    """

    def in_band(one: Ints, other: Ints) -> Ints:
        first, apart = np.minimum(one, other), np.abs(one - other)
        is_pair = (first > 0) & (apart > 0) & (apart <= REACH)
        return np.where(is_pair, first * REACH + apart - 1, -1)

    argument, head = np.arange(size)[:, None], np.arange(size)
    at = in_band(argument, head)
    slots = np.stack([np.where(head < argument, at, -1), np.where(head > argument, at, -1)], -1)
    bins = _DISTANCE_BINS.take(np.abs(argument - head), mode="clip")
    distances = np.where(head > 0, 1 + 2 * bins + (head > argument), 0)
    return slots, in_band(argument, argument + _NEIGHBOURS), distances
