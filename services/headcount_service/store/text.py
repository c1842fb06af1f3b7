"""The kept text, in shards that each hold whole sentences with their marks.

tokens     uint32 a token     its id, whether it ends its sentence, and its letter case
suffixes   uint32 a token     the positions, sorted by the keys (id and end) from there on
fences     int64 a block      the first two keys of a block's first suffix
documents  two int64 each     its first position, and where its name ends in `sources`
oddities   two int64 each     a token whose case has no code, and where it ends in `spellings`
"""

import numpy as np

from headcount_common.kernels import inline_kernel, kernel
from headcount_service.native.memory import Array, load8, load32, load64, prefetch, signed
from headcount_service.store.reader import Reader, at

ARRAYS = ("tokens", "suffixes", "fences", "documents", "sources", "oddities", "spellings")
# A shard's entry in the directory has the offset and the length of each.
TOKENS, SUFFIXES, FENCES, DOCUMENTS, SOURCES, ODDITIES, SPELLINGS = range(len(ARRAYS))
ITEMS = (("u4", 1), ("u4", 1), ("i8", 1), ("i8", 2), ("u1", 1), ("i8", 2), ("u1", 1))
"""The type of each array, and its numbers an item."""
_ENTRY_BYTES = 16 * len(ARRAYS)

AS_STORED, CAPITALISED, IN_CAPITALS, ODD = range(4)
CASE_BITS, ENDS_SENTENCE, ID_SHIFT = 2, 4, 3
MAX_WORDS = 1 << 32 - ID_SHIFT
MAX_LENGTH = 256
"""The most tokens in a pattern."""
GAP_ORDER = 5
"""The gap tables of an index with text are whole, and reach at least this length."""
_BLOCK_SHIFT = 5


def in_case(word: str, case: int) -> str:
    return word if case == AS_STORED else word.upper() if case == IN_CAPITALS else word.capitalize()


def case_of(original: str, stored: str) -> int:
    return next((case for case in range(ODD) if in_case(stored, case) == original), ODD)


@kernel
def make_fences(tokens: Array, suffixes: Array) -> Array:
    fences = np.empty(((len(suffixes) - 1) >> _BLOCK_SHIFT) + 1, np.int64)
    for block in range(len(fences)):
        position = signed(suffixes[block << _BLOCK_SHIFT])
        second = signed(tokens[position + 1]) if position + 1 < len(tokens) else 0
        fences[block] = signed(tokens[position]) >> CASE_BITS << 32 | second >> CASE_BITS
    return fences


@inline_kernel
def offset_of(reader: Reader, shard: int, array: int) -> int:
    offset: int = load64(reader.text + _ENTRY_BYTES * shard + 16 * array)
    return offset


@inline_kernel
def length_of(reader: Reader, shard: int, array: int) -> int:
    length: int = load64(reader.text + _ENTRY_BYTES * shard + 16 * array + 8)
    return length


@inline_kernel
def item(reader: Reader, offset: int, place: int) -> int:
    """Of the tokens or the suffixes."""
    value: int = load32(at(reader, offset + 4 * place))
    return value


@kernel
def find_run(reader: Reader, shard: int, words: Array) -> tuple[int, int]:
    """The range of the suffixes that start with these ids, within a sentence."""
    tokens, suffixes = offset_of(reader, shard, TOKENS), offset_of(reader, shard, SUFFIXES)
    least = 2 * words[0] << 32 | (2 * words[1] if len(words) > 1 else 0)
    low, end = between_fences(reader, shard, least, least + (2 << 32 if len(words) == 1 else 2))
    first = _first_suffix(reader, tokens, suffixes, low, end, words, 0)
    low, step = first, 1
    while low < end and _compare(reader, tokens, item(reader, suffixes, low), words) == 0:
        low, step = low + step, 4 * step
    if low == first:
        return first, first
    return first, _first_suffix(reader, tokens, suffixes, low - step // 4, min(low, end), words, 1)


@inline_kernel
def between_fences(reader: Reader, shard: int, least: int, past: int) -> tuple[int, int]:
    """A range that holds the suffixes whose first two keys lie from `least` up to `past`."""
    fences, blocks = offset_of(reader, shard, FENCES), length_of(reader, shard, FENCES)
    low = _last_fence_below(reader, fences, 0, blocks, least)
    step = 1
    while low + step < blocks and load64(at(reader, fences + 8 * (low + step))) < past:
        step *= 8
    last = _last_fence_below(reader, fences, low, min(low + step, blocks), past)
    return low << _BLOCK_SHIFT, min(last + 1 << _BLOCK_SHIFT, length_of(reader, shard, SUFFIXES))


@inline_kernel
def _last_fence_below(reader: Reader, fences: int, low: int, high: int, key: int) -> int:
    while high - low > 1:
        middle = (low + high) >> 1
        # Either may be the next step, and the three can wait for memory together.
        prefetch(at(reader, fences + 8 * ((low + middle) >> 1)))
        prefetch(at(reader, fences + 8 * ((middle + high) >> 1)))
        if load64(at(reader, fences + 8 * middle)) < key:
            low = middle
        else:
            high = middle
    return low


@kernel
def _first_suffix(
    reader: Reader, tokens: int, suffixes: int, low: int, high: int, words: Array, past: int
) -> int:
    """The first that reaches the words or, with `past` 1, exceeds them."""
    while low < high:
        middle = (low + high) >> 1
        prefetch(at(reader, tokens + 4 * item(reader, suffixes, (low + middle) >> 1)))
        prefetch(at(reader, tokens + 4 * item(reader, suffixes, (middle + high) >> 1)))
        if _compare(reader, tokens, item(reader, suffixes, middle), words) < past:
            low = middle + 1
        else:
            high = middle
    return low


@inline_kernel
def _compare(reader: Reader, tokens: int, position: int, words: Array) -> int:
    """Whether the text here lies before, within or past the words."""
    for place in range(len(words)):
        token = item(reader, tokens, position + place)
        difference: int = (token >> ID_SHIFT) - words[place]
        if difference:
            return difference
        if token & ENDS_SENTENCE and place + 1 < len(words):
            return 1
    return 0


@kernel
def read_tokens(reader: Reader, shard: int, start: int, end: int) -> Array:
    tokens, offset = np.empty(end - start, np.int64), offset_of(reader, shard, TOKENS)
    for place in range(end - start):
        tokens[place] = item(reader, offset, start + place)
    return tokens


@kernel
def sentence_end(reader: Reader, shard: int, position: int) -> int:
    """Past its last mark. A shard holds whole sentences."""
    tokens, last = offset_of(reader, shard, TOKENS), length_of(reader, shard, TOKENS) - 1
    while position < last and not item(reader, tokens, position) & ENDS_SENTENCE:
        position += 1
    return position + 1


@kernel
def note_at(reader: Reader, shard: int, table: int, position: int) -> tuple[int, int]:
    """For DOCUMENTS or ODDITIES: where the line of the last entry up to a position lies."""
    entries, lines = offset_of(reader, shard, table), offset_of(reader, shard, table + 1)
    low, high = 0, length_of(reader, shard, table)
    while high - low > 1:
        middle = (low + high) >> 1
        if load64(at(reader, entries + 16 * middle)) <= position:
            low = middle
        else:
            high = middle
    start = load64(at(reader, entries + 16 * low - 8)) if low else 0
    return lines + start, lines + load64(at(reader, entries + 16 * low + 8))


@kernel
def read_notes(reader: Reader, table: int, shards: Array, positions: Array) -> Array:
    """The lines of `note_at`, end to end."""
    spans, size = np.empty((len(positions), 2), np.int64), 0
    for row in range(len(positions)):
        spans[row, 0], spans[row, 1] = note_at(reader, shards[row], table, positions[row])
        size += spans[row, 1] - spans[row, 0]
    lines, used = np.empty(size, np.uint8), 0
    for row in range(len(spans)):
        for offset in range(spans[row, 0], spans[row, 1]):
            lines[used], used = load8(at(reader, offset)), used + 1
    return lines
