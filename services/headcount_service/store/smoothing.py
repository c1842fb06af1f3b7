"""What Kneser-Ney needs beyond the tables: its discounts, and the figures of frequent n-grams.

An n-gram has two weights. At a model's highest order it weighs its count, and at a lower one the
number of different tokens before it. Either is read off a range of one table, and so are the sums
over a context. That takes too long for a frequent n-gram, so those have an entry in a hash table.

The part holds the discounts, and then the table's shards, which are ranges of hashes. A shard opens
with its number of homes. Its entries lie in the order of their hashes, at or after their homes.
"""

from collections.abc import Mapping

import numpy as np

from headcount_common.kernels import borrowing_kernel, inline_kernel
from headcount_service.native.hashing import mix
from headcount_service.native.memory import Array, load64, signed
from headcount_service.store.exactness import Exact
from headcount_service.store.reader import WORD_SPARE, Reader, at, whole
from headcount_service.store.vocabulary import shard_of

SMOOTHING = "smoothing"
FREQUENT = 10
"""The least count of an n-gram that surely has an entry."""
HIGHEST, LOWER = LEVELS = range(2)
WEIGHT, TOTAL, BACKOFF = range(3)
"""The n-gram's own; that of all that follow it; and the share of that which is discounted."""
ENTRY = np.dtype([("hash", np.int64), ("figures", np.float32, (len(LEVELS), 3))])
"""A figure that is not known is 0."""
FALLBACK_DISCOUNTS = (0.0, 0.5, 1.0, 1.5)
"""For the weights 0, 1, 2, and 3 or more. These are those of KenLM's `--discount_fallback`."""

_ENTRY_BYTES = ENTRY.itemsize
_FULLNESS = 0.75
_SEED = 0x1B873593CC9E2D51


def whole_order(exact: Mapping[int, Exact]) -> int:
    """The order up to which no n-gram is missing."""
    return next(order for order in range(len(exact) + 1) if exact.get(order + 1) is not Exact.ALL)


def discounts_for(seen: Array) -> tuple[float, ...]:
    """From how many n-grams have each weight up to 4, by Chen and Goodman's (1998) estimate."""
    if not seen[1:4].all():
        return FALLBACK_DISCOUNTS
    ratio = seen[1] / (seen[1] + 2 * seen[2])
    amounts = [k - (k + 1) * ratio * seen[k + 1] / seen[k] for k in (1, 2, 3)]
    # A discount of 0 could leave a context nothing for what it has not seen.
    return (0.0, *amounts) if min(amounts) > 0 else FALLBACK_DISCOUNTS


@borrowing_kernel
def hash_ids(ids: Array, start: int, end: int) -> int:
    """It is positive. Its 62 bits stand for the ids, which are not stored."""
    state = _SEED
    for place in range(start, end):
        state = mix(state, signed(ids[place]))
    return mix(state, end - start) & (1 << 63) - 1 | 1


def pack_entries(entries: Array, shards: int) -> Array:
    """One shard, from its entries in the order of their hashes."""
    homes, numbers = int(len(entries) / _FULLNESS) + 1, np.arange(len(entries))
    wanted = ((entries["hash"] >> 32) * shards & (1 << 31) - 1) * homes >> 31
    places = np.maximum.accumulate(wanted - numbers) + numbers
    shard = np.zeros(max(homes, places.max(initial=0) + 1) + 2, ENTRY)
    shard["hash"][0], shard[places + 1] = homes, entries
    return shard


@borrowing_kernel
def home_of(reader: Reader, shards: Array, key: int) -> int:
    """The offset from which to search. `shards` has their offsets."""
    start: int = shards[shard_of(key, len(shards))]
    homes: int = load64(at(reader, start))
    return start + _ENTRY_BYTES * (1 + (((key >> 32) * len(shards) & (1 << 31) - 1) * homes >> 31))


@inline_kernel
def figures_of(reader: Reader, offset: int, key: int, level: int) -> int:
    """The address of an entry's three figures for one level, or 0 if there is no such entry."""
    found = load64(at(reader, offset))
    while found and found < key:
        offset += _ENTRY_BYTES
        found = load64(at(reader, offset))
    return whole(reader, offset + 8 + 12 * level, 12, WORD_SPARE) if found == key else 0
