"""The most of some words that one document of the kept text has in a row.

The text has `</S> <S>` between its sentences, and the words have nothing there. So from the
suffixes that start with `the end .`, those that go on with `Then` are followed, and so are those
that go on with `</S> <S> Then`. Once few are left, each is compared with the words.
"""

import numpy as np

from headcount_common.kernels import inline_kernel, kernel
from headcount_service.engine.occurrences import CHECK_COST, SEARCH_COST
from headcount_service.native.memory import Array, load8, prefetch
from headcount_service.native.rows import doubled
from headcount_service.store import text
from headcount_service.store.columns import SHARD_SHIFT
from headcount_service.store.documents import Selection, is_selected
from headcount_service.store.reader import Reader, at
from headcount_service.work import spend

# A branch: a range of suffixes that share `depth` tokens, which are `length` words and some marks.
_LOW, _HIGH, _DEPTH, _LENGTH = range(4)
_FEW_SUFFIXES = 4
_PAST_THE_SHARD = -1


@kernel
def longest_match(
    reader: Reader, selection: Selection, words: Array, least: int, meter: Array
) -> tuple[int, int, int]:
    """Its length, shard and position. One shorter than `least` may be missed.

    Stops early when the work runs out.
    """
    best = (0, 0, 0)
    for place in range(least):
        if words[place] < 0:
            return best
    for shard in range(reader.text_shards):
        if best[0] < len(words) and spend(meter, SEARCH_COST):
            length, position = _in_shard(
                reader, selection, shard, words, max(least, best[0] + 1), meter
            )
            if length > best[0]:
                best = (length, shard, position)
    return best


@kernel
def _in_shard(
    reader: Reader, selection: Selection, shard: int, words: Array, least: int, meter: Array
) -> tuple[int, int]:
    size, best = text.length_of(reader, shard, text.TOKENS), (0, 0)
    suffixes, end_mark = text.offset_of(reader, shard, text.SUFFIXES), _key(reader, shard, size - 1)
    branches: Array = np.empty((16, _LENGTH + 1), np.int64)
    low, high = _narrowed(reader, shard, 0, size, 0, 2 * words[0], meter)
    branches, used = _with_branch(branches, 0, low, high, 1, 1)
    taken = 0
    while taken < used and spend(meter, 1):
        low, high, depth, length = branches[taken]
        if high - low > _FEW_SUFFIXES and length < len(words) and words[length] >= 0:
            key = 2 * words[length]
            first, last = _narrowed(reader, shard, low, high, depth, key, meter)
            if last - first == high - low:
                branches[taken, _DEPTH], branches[taken, _LENGTH] = depth + 1, length + 1
                continue
            branches, used = _with_branch(branches, used, first, last, depth + 1, length + 1)
            first, last = _narrowed(reader, shard, low, high, depth, end_mark, meter)
            # A suffix that ends with the shard sorts first, and its document may go on in the next.
            ends_shard = first < last and text.item(reader, suffixes, first) + depth + 1 == size
            following = words[length:][:1]
            if ends_shard and _shared_words(reader, selection, shard, size - 1, following, meter):
                branches, used = _with_branch(branches, used, first, first + 1, depth, length)
            first, last = _narrowed(reader, shard, first, last, depth + 2, key, meter)
            if last - first == high - low:
                branches[taken, _DEPTH], branches[taken, _LENGTH] = depth + 3, length + 1
                continue
            branches, used = _with_branch(branches, used, first, last, depth + 3, length + 1)
        taken += 1
    # The longer branches come later, and leave the shorter ones nothing to add.
    for row in range(used - 1, -1, -1):
        low, high, _, length = branches[row]
        most = length if high - low > _FEW_SUFFIXES else len(words)
        for place in range(low, high):
            if most < max(least, best[0] + 1) or not spend(meter, CHECK_COST):
                break
            position = text.item(reader, suffixes, place)
            if not is_selected(selection, shard << SHARD_SHIFT | position):
                continue
            shared = _shared_words(reader, selection, shard, position, words, meter)
            if shared > best[0]:
                best = (shared, position)
    return best


@kernel
def _with_branch(
    branches: Array, used: int, low: int, high: int, depth: int, length: int
) -> tuple[Array, int]:
    if low == high:
        return branches, used
    if used == len(branches):
        branches = doubled(branches)
    branches[used, _LOW], branches[used, _HIGH] = low, high
    branches[used, _DEPTH], branches[used, _LENGTH] = depth, length
    return branches, used + 1


@kernel
def _narrowed(
    reader: Reader, shard: int, low: int, high: int, depth: int, key: int, meter: Array
) -> tuple[int, int]:
    """Of suffixes that share `depth` tokens, those whose next has this key."""
    suffixes = text.offset_of(reader, shard, text.SUFFIXES)
    if depth == 0:
        low, high = text.between_fences(reader, shard, key << 32, key + 1 << 32)
    elif depth == 1:
        both = _key(reader, shard, text.item(reader, suffixes, low)) << 32 | key
        near = text.between_fences(reader, shard, both, both + 1)
        low, high = max(low, near[0]), min(high, near[1])
    first = _first_with(reader, shard, low, high, depth, key, meter)
    if first >= high or _key(reader, shard, text.item(reader, suffixes, first) + depth) != key:
        return first, first
    if _key(reader, shard, text.item(reader, suffixes, high - 1) + depth) == key:
        return first, high
    return first, _first_with(reader, shard, first + 1, high, depth, key + 1, meter)


@kernel
def _first_with(
    reader: Reader, shard: int, low: int, high: int, depth: int, key: int, meter: Array
) -> int:
    """The first suffix whose token at this depth has this key, or a greater one."""
    tokens = text.offset_of(reader, shard, text.TOKENS)
    suffixes = text.offset_of(reader, shard, text.SUFFIXES)
    while low < high:
        middle = (low + high) >> 1
        prefetch(at(reader, tokens + 4 * text.item(reader, suffixes, (low + middle) >> 1)))
        prefetch(at(reader, tokens + 4 * text.item(reader, suffixes, (middle + high) >> 1)))
        spend(meter, CHECK_COST)
        if _key(reader, shard, text.item(reader, suffixes, middle) + depth) < key:
            low = middle + 1
        else:
            high = middle
    return low


@inline_kernel
def _key(reader: Reader, shard: int, position: int) -> int:
    """What the suffixes are sorted by: twice the token's id, plus 1 if it ends its sentence."""
    if position >= text.length_of(reader, shard, text.TOKENS):
        return _PAST_THE_SHARD
    return text.item(reader, text.offset_of(reader, shard, text.TOKENS), position) >> text.CASE_BITS


@kernel
def _shared_words(
    reader: Reader, selection: Selection, shard: int, position: int, words: Array, meter: Array
) -> int:
    """How many of the words stand in one document from this position on."""
    shared = 0
    while shared < len(words):
        key = _key(reader, shard, position)
        if key == 2 * words[shared]:
            shared, position = shared + 1, position + 1
            continue
        if not key & 1:
            break
        document = text.note_at(reader, shard, text.DOCUMENTS, position)
        position += 1
        if position == text.length_of(reader, shard, text.TOKENS):
            shard, position = shard + 1, 0
        spend(meter, 2 * CHECK_COST)
        if shard == reader.text_shards or not _is_named(reader, shard, position, *document):
            break
        if not is_selected(selection, shard << SHARD_SHIFT | position):
            break
        position += 1
    spend(meter, shared)
    return shared


@kernel
def _is_named(reader: Reader, shard: int, position: int, start: int, end: int) -> bool:
    """Whether the document here has the name at these offsets. A long one has several entries."""
    other_start, other_end = text.note_at(reader, shard, text.DOCUMENTS, position)
    if other_start == start:
        return True
    if other_end - other_start != end - start:
        return False
    # Names mostly differ at their ends.
    for offset in range(end - start - 1, -1, -1):
        if load8(at(reader, start + offset)) != load8(at(reader, other_start + offset)):
            return False
    return True
