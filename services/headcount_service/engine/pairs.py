"""The words around pairs of words."""

import numpy as np

from headcount_client import Contexts
from headcount_service.engine.fillers import Allowed, Found, find_fillers, spelled
from headcount_service.engine.lookup import Batch
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of
from headcount_service.store.opening import Store
from headcount_service.work import Work


def find_contexts(
    store: Store, pairs: Array, k: int, allowed: Allowed, work: Work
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
        room = work.fillers - sum(len(part.fillers) for part in found)
        found.append(find_fillers(store, batch, shown, k, allowed, work, room))
    words, numbers = spelled(store, np.concatenate([part.fillers[:, 1] for part in found]))
    columns = np.split(numbers, np.cumsum([len(part.fillers) for part in found]))
    return words, [
        Contexts(part.offsets, column, part.fillers[:, 0].copy())
        for part, column in zip(found, columns, strict=False)
    ]
