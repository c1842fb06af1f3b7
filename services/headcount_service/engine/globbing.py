"""The words of an index that a glob matches."""

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.native.globs import fixed_ends, matches_glob
from headcount_service.native.memory import Array, load32, load64, prefetch, signed
from headcount_service.native.rows import doubled
from headcount_service.native.words import MAX_WORD_BYTES
from headcount_service.store.affixes import BEGINNINGS, ENDINGS, affix_range
from headcount_service.store.folding import write_folded
from headcount_service.store.reader import WORD_SPARE, Reader, at
from headcount_service.store.vocabulary import entry_id, entry_of, entry_text
from headcount_service.work import SEEK_COST, spend

# A match is held in memory, which its price also bounds.
_CANDIDATE_COST, _MATCH_COST = 3, 12
_LOOK_AHEAD = 4 * 8


def find_matches(reader: Reader, glob: Array, any_case: bool, meter: Array) -> Array:
    """Their ids, in no order. Stops early when the work runs out."""
    # It is made here, since a kernel frees an array of which it keeps only the address.
    # Folding makes no letter over twice as long.
    folded = np.empty(2 * (len(glob) + MAX_WORD_BYTES) if any_case else 0, np.uint8)
    return _find_matches(reader, glob, folded, meter)


@kernel
def _find_matches(reader: Reader, text: Array, folded: Array, meter: Array) -> Array:
    glob, size, any_case = signed(text.ctypes.data), len(text), len(folded) > 0
    if any_case:
        size = write_folded(reader.folding, glob, size, signed(folded.ctypes.data))
        glob = signed(folded.ctypes.data)
    spare = glob + size
    head, tail = fixed_ends(glob, size)
    ids, used = np.empty(256, np.int32), 0
    # Without an affix or its orders, all the words are one run, by id.
    has_orders = reader.affixes and head + tail
    for shard in range(reader.shard_count if has_orders else 1):
        first, end, entries = 0, 4 * reader.words, load64(reader.shards + 8 * shard)
        if has_orders:
            first, end = _shorter_range(reader, shard, glob, size, head, tail)
        if not spend(meter, 4 * SEEK_COST + _CANDIDATE_COST * (end - first >> 2)):
            break
        for place in range(first, end, 4):
            if has_orders and place + _LOOK_AHEAD < end:
                prefetch(at(reader, entries + load32(at(reader, place + _LOOK_AHEAD))))
            entry = (
                entries + load32(at(reader, place)) if has_orders else entry_of(reader, place >> 2)
            )
            stored, length = entry_text(reader, entry, WORD_SPARE)
            word = spare if any_case else stored
            if any_case:
                length = write_folded(reader.folding, stored, length, spare)
            if not spend(meter, length * min(length, size - head - tail - 1) >> 6):
                break
            if matches_glob(glob, size, head, tail, word, length):
                if used == len(ids):
                    ids = doubled(ids)
                ids[used] = entry_id(stored)
                used += 1
                spend(meter, _MATCH_COST)
    return ids[:used]


@kernel
def _shorter_range(
    reader: Reader, shard: int, glob: int, size: int, head: int, tail: int
) -> tuple[int, int]:
    if not tail:
        return affix_range(reader, shard, glob, head, BEGINNINGS)
    ending = affix_range(reader, shard, glob + size - tail, tail, ENDINGS)
    beginning = affix_range(reader, shard, glob, head, BEGINNINGS) if head else ending
    return beginning if beginning[1] - beginning[0] < ending[1] - ending[0] else ending
