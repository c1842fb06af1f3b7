"""Pairs of words: their counts at each distance, and the words around them."""

import numpy as np

from headcount_client import Contexts
from headcount_service.engine.counting import count_all_gaps
from headcount_service.engine.fillers import Allowed, Found, spelled
from headcount_service.engine.lookup import Batch
from headcount_service.engine.search import Search
from headcount_service.engine.subcorpus import Subcorpus
from headcount_service.engine.tally import Listing, list_fillers
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of
from headcount_service.work import Work


def find_gaps(part: Subcorpus, pairs: Array, max_gap: int, work: Work) -> Array:
    """By pair and by the number of tokens between."""
    if part.is_whole:
        return count_all_gaps(part.text.store, pairs, max_gap, work)
    size, by_gap = pairs.shape[1], []
    for length in range(2, max_gap + 3):
        is_word = np.tile(np.isin(np.arange(length), (0, length - 1)), size)
        batch = Batch.of_shapes(
            length * np.arange(size + 1), offsets_of(is_word), pairs.T.flatten()
        )
        by_gap.append(Search(part, batch, None, work).counts())
    return np.stack(by_gap, axis=1)


def find_contexts(
    part: Subcorpus, pairs: Array, k: int, allowed: Allowed, work: Work
) -> tuple[list[str], list[Contexts]]:
    """The top words before, between and after each pair."""
    size = pairs.shape[1]
    if not size:
        nothing = np.zeros(size + 1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.int64)
        return [], [Contexts(*nothing)] * 3
    found: list[Found] = []
    for wildcard in range(3):
        shown = np.tile(np.arange(3) == wildcard, size)
        batch = Batch.of_shapes(3 * np.arange(size + 1), offsets_of(~shown), pairs.T.flatten())
        room = work.fillers - sum(len(place.fillers) for place in found)
        listing = Listing(shown, k, allowed=allowed)
        found.append(list_fillers(Search(part, batch, None, work), listing, room))
    ids = np.concatenate([place.fillers[:, 1] for place in found])
    words, numbers = spelled(part.text.layers, ids)
    columns = np.split(numbers, np.cumsum([len(place.fillers) for place in found]))
    return words, [
        Contexts(place.offsets, column, place.fillers[:, 0].copy())
        for place, column in zip(found, columns, strict=False)
    ]
