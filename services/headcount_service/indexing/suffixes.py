"""With `--keep-text`: turn chunks into shards of text, each with its suffix array."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.errors import NothingToResumeError
from headcount_service.indexing.bundle import Bundle, Notes, write_bundle
from headcount_service.indexing.stages import Done, Stages
from headcount_service.indexing.vocabulary import Vocabulary, chunk_ids
from headcount_service.native.memory import Array, count_ones, signed
from headcount_service.native.words import LINE_FEED
from headcount_service.store import text

_WORKING_BYTES_A_TOKEN = 40
# Every search goes through every shard, so a small text stays in one.
_LEAST_SHARED_TOKENS = 1 << 23
_ITEMS_AT_A_TIME = 1 << 20


@dataclass
class _Sorting:
    words: list[Path]
    chunks: dict[int, Path] = field(default_factory=dict)
    tokens: int = 0


def sort_suffixes(stages: Stages, chunks: Sequence[Done], vocabulary: Vocabulary) -> list[Done]:
    """Each shard is a file `.text`, and its notes have the numbers of its `chunks`."""
    if vocabulary.size > text.MAX_WORDS:
        raise NothingToResumeError(f"--keep-text allows {text.MAX_WORDS:,} distinct words")

    def plan() -> list[_Sorting]:
        sizes = [chunk.notes["rows"]["1"] for chunk in chunks]
        share = max(_LEAST_SHARED_TOKENS, sum(sizes) // stages.workers.number + max(sizes))
        capacity = min(stages.workers.task_bytes // _WORKING_BYTES_A_TOKEN, share)
        tasks: list[_Sorting] = []
        # In the order of the text, so that a document goes on in the next chunk and the next shard.
        filled = np.flatnonzero(sizes).tolist()
        for number in sorted(filled, key=lambda number: chunks[number].notes["place"]):
            if not tasks or tasks[-1].tokens + sizes[number] > capacity:
                tasks.append(_Sorting(vocabulary.shards))
            tasks[-1].chunks[number] = chunks[number].stem
            tasks[-1].tokens += sizes[number]
        return tasks

    return stages.run("Sorting suffixes", _sort, plan)


def pieces_of(path: Path, name: str) -> Iterator[Array]:
    """One of a shard's arrays."""
    shard = Bundle(path)
    for start in range(0, size := shard.size(name), _ITEMS_AT_A_TIME):
        yield shard.read(name, start, min(start + _ITEMS_AT_A_TIME, size))


def _sort(task: _Sorting, stem: Path) -> Notes:
    tokens, used = np.empty(task.tokens, np.uint32), 0
    parts: dict[str, list[Array]] = defaultdict(list)
    for number, path in task.chunks.items():
        chunk = Bundle(path)
        cases, own = chunk.read("cases"), tokens[used : used + chunk.size("cases")]
        own[:] = chunk_ids(task.words, number)[chunk.read("numbers")]
        own <<= text.ID_SHIFT
        own |= cases
        own[chunk.read("lengths").cumsum() - 1] |= text.ENDS_SENTENCE
        parts["documents"].append(used + chunk.read("documents"))
        parts["oddities"].append(used + np.flatnonzero(cases == text.ODD))
        for name in ("sources", "spellings", "fields", "is_joined"):
            parts[name].append(chunk.read(name))
        used += len(own)
    suffixes = _suffix_array(tokens)
    arrays = _with_line_ends({name: np.concatenate(own) for name, own in parts.items()})
    arrays["spacing"] = np.packbits(arrays.pop("is_joined"), bitorder="little")
    fences = text.make_fences(tokens, suffixes)
    path = stem.with_suffix(".text")
    write_bundle(path, None, tokens=tokens, suffixes=suffixes, fences=fences, **arrays)
    return {"chunks": list(task.chunks)}


def _with_line_ends(arrays: Mapping[str, Array]) -> dict[str, Array]:
    ended = {
        table: np.stack([arrays[table], np.flatnonzero(arrays[lines] == LINE_FEED) + 1], axis=1)
        for table, lines in (("documents", "sources"), ("oddities", "spellings"))
    }
    return {**arrays, **ended}


def _suffix_array(tokens: Array) -> Array:
    """libdivsufsort sorts bytes, so common words get short codes, in the order of their ids."""
    from pydivsufsort import divsufsort
    from threadpoolctl import threadpool_limits

    coded, starts = _coded(tokens)
    with threadpool_limits(1):
        return _token_suffixes(divsufsort(coded), starts, len(tokens))


@kernel
def _coded(tokens: Array) -> tuple[Array, Array]:
    """The bytes, and for each 32: the tokens before them << 32, and a bit where one starts."""
    size = 0
    for token in tokens:
        size += _code(signed(token) >> text.CASE_BITS)[1]
    coded, starts, used = np.empty(size, np.uint8), np.zeros((size >> 5) + 1, np.int64), 0
    for position in range(len(tokens)):
        code, length = _code(signed(tokens[position]) >> text.CASE_BITS)
        starts[used >> 5] = (starts[used >> 5] or position << 32) | 1 << (used & 31)
        for place in range(length):
            coded[used + place] = code >> 8 * (length - 1 - place) & 0xFF
        used += length
    return coded, starts


@kernel
def _code(key: int) -> tuple[int, int]:
    """As in UTF-8, the first byte gives the length, and longer codes sort later."""
    if key < 1 << 7:
        return key, 1
    if key < 1 << 14:
        return 0x80 << 8 | key, 2
    return (0xC0 << 16 | key, 3) if key < 1 << 21 else (0xE0 << 32 | key, 5)


@kernel
def _token_suffixes(of_bytes: Array, starts: Array, size: int) -> Array:
    suffixes, used = np.empty(size, np.uint32), 0
    for offset in of_bytes:
        entry, bit = starts[offset >> 5], 1 << (signed(offset) & 31)
        if entry & bit:
            suffixes[used], used = (entry >> 32) + count_ones(entry & bit - 1), used + 1
    return suffixes
