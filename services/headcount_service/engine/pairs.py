"""The parser's questions about pairs of words."""

from collections.abc import Collection

import numpy as np

from headcount_service.engine.fillers import Allowed, Found, find_fillers, spelled
from headcount_service.engine.lookup import Batch
from headcount_service.engine.results import Contexts
from headcount_service.errors import QueryError
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of
from headcount_service.patterns.parsing import describe_orders
from headcount_service.store.opening import Store
from headcount_service.work import Work


def check_pairs(
    orders: Collection[int], words: int, first: Array, second: Array, max_gap: int, k: int
) -> None:
    if max_gap < 0 or k < 0:
        raise QueryError(None, "max_gap and k can't be negative")
    for order in range(1, max(max_gap + 2, 3 if k else 0) + 1):
        if order not in orders:
            need = f"pairs with max_gap {max_gap} and k {k} need order {order}"
            raise QueryError(None, f"{need}, but {describe_orders(orders)}")
    if len(first) != len(second):
        raise QueryError(None, f"first has {len(first)} entries, and second has {len(second)}")
    outside = (np.minimum(first, second) < 0) | (np.maximum(first, second) >= words)
    if outside.any():
        raise QueryError(int(outside.argmax()), f"it names a word outside the {words} given")


def find_contexts(
    store: Store, pairs: Array, k: int, allowed: Allowed, work: Work
) -> tuple[list[str], list[Contexts]]:
    """The top words before, between and after each pair."""
    size = pairs.shape[1]
    if not k or not size:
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
