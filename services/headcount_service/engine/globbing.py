"""The words of an index that a glob matches."""

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.native.globs import fixed_ends, matches_glob, may_occur, piece_length
from headcount_service.native.memory import Array, load16, load32, load64, prefetch, signed
from headcount_service.native.rows import doubled
from headcount_service.native.words import MAX_WORD_BYTES
from headcount_service.store.affixes import BEGINNINGS, ENDINGS, affix_range
from headcount_service.store.folding import write_folded
from headcount_service.store.reader import WORD_SPARE, Reader, at
from headcount_service.store.values import VALUE_BYTES
from headcount_service.store.vocabulary import ENTRY_HEADER, entry_id, entry_of, entry_text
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
    piece = 0 if any_case else piece_length(glob + 1, glob + size)
    ids, used = np.empty(256, np.int32), 0
    # Without orders, all the words are one run, by id. Without an affix, they are read as they lie.
    for shard in range(reader.shard_count if reader.affixes else 1):
        entries, place, end = load64(reader.shards + 8 * shard), 0, 4 * reader.words
        following = 0
        if reader.affixes:
            following = entries + 8 + 4 * load64(at(reader, entries))  # Past the slots.
            place, end = _shorter_range(reader, shard, glob, size, head, tail)
        if not spend(meter, 4 * SEEK_COST + _CANDIDATE_COST * (end - place >> 2)):
            break
        while place < end:
            if not reader.affixes:
                entry = entry_of(reader, place >> 2)
            elif head + tail:
                if place + _LOOK_AHEAD < end:
                    prefetch(at(reader, entries + load32(at(reader, place + _LOOK_AHEAD))))
                entry = entries + load32(at(reader, place))
            else:
                others = (end - place >> 2) - 1
                entry, passed = _pass_entries_without(reader, following, others, glob + 1, piece)
                place += 4 * passed
            stored, length = entry_text(reader, entry, WORD_SPARE)
            word, place, following = stored, place + 4, entry + ENTRY_HEADER + length
            if any_case:
                word, length = spare, write_folded(reader.folding, stored, length, spare)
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
def _pass_entries_without(
    reader: Reader, entry: int, most: int, piece: int, size: int
) -> tuple[int, int]:
    """Passes entries of one value that surely lack these bytes. Returns where, and how many."""
    if not size:
        return entry, 0
    start = address = at(reader, entry)
    reach, passed = may_occur(piece, size, start, start + VALUE_BYTES - entry % VALUE_BYTES), 0
    while passed < most and address + ENTRY_HEADER <= reach:
        following = address + ENTRY_HEADER + load16(address + 4)
        if following > reach:
            break
        address, passed = following, passed + 1
    return entry + address - start, passed


@kernel
def _shorter_range(
    reader: Reader, shard: int, glob: int, size: int, head: int, tail: int
) -> tuple[int, int]:
    if not tail:
        return affix_range(reader, shard, glob, head, BEGINNINGS)
    ending = affix_range(reader, shard, glob + size - tail, tail, ENDINGS)
    beginning = affix_range(reader, shard, glob, head, BEGINNINGS) if head else ending
    return beginning if beginning[1] - beginning[0] < ending[1] - ending[0] else ending
