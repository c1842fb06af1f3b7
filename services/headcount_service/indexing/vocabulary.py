"""Stage 2: merge the chunks' vocabularies shard by shard, and give frequent words small ids.

No task sees the whole vocabulary. Words are binned by weight, and ids run through the bins in
turn, shard after shard within each. Ids thus depend on the number of shards; answers do not.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from headcount_common.errors import HeadcountError
from headcount_service.indexing.base import Base, list_words
from headcount_service.indexing.bundle import Bundle, Notes, write_bundle
from headcount_service.indexing.stages import Done, Stages, discard, outputs
from headcount_service.native.interning import hash_words, intern
from headcount_service.native.memory import Array
from headcount_service.native.words import Words
from headcount_service.store.affixes import affix_orders
from headcount_service.store.folding import folding_pairs, folding_table
from headcount_service.store.vocabulary import LOCATIONS_PER_VALUE, UNKNOWN, hash_bounds, pack_shard

_BINS_PER_DOUBLING = 16
_BINS = 70 * _BINS_PER_DOUBLING
_MAX_WORDS = (1 << 31) - 1
_WORKING_BYTES_PER_WORD = 160
# The writer holds a packed shard in memory, in a process that has no task's share of it.
_MAX_SHARD_WORK = 256 << 20


@dataclass(frozen=True)
class Vocabulary:
    shards: list[Path]
    size: int

    def by_shard(self, column: str) -> Iterator[Array]:
        return (Bundle(path).read(column) for path in self.shards)

    def id_of(self, word: str) -> int:
        """By its hash."""
        (sought,) = hash_words(Words.of([word]))
        for number, hashes in enumerate(self.by_id("hashes")):
            if len(found := np.flatnonzero(hashes == sought)):
                return number * LOCATIONS_PER_VALUE + int(found[0])
        return UNKNOWN

    def by_id(self, column: str) -> Iterator[Array]:
        """A column of the shards in id order, in pieces of LOCATIONS_PER_VALUE."""
        shards = [Bundle(path) for path in self.shards]
        for first in range(0, self.size + 1, LOCATIONS_PER_VALUE):
            piece = np.empty(min(LOCATIONS_PER_VALUE, self.size - first), np.int64)
            for shard in shards:
                start, end = (shard.search("word_ids", first + n) for n in (0, len(piece)))
                piece[shard.read("word_ids", start, end) - first] = shard.read(column, start, end)
            yield piece


def chunk_ids(shards: Sequence[Path], chunk: int) -> Array:
    """The id of each word in one chunk's vocabulary; UNKNOWN for words below the cut-off."""
    parts = []
    for shard in map(Bundle, shards):
        start, end = shard.read("chunk_starts", chunk, chunk + 2)
        parts.append(shard.read("ids", start, end))
    return np.concatenate(parts)


def number_words(
    stages: Stages, chunks: Sequence[Done], min_count: int, turkic: bool, base: Base | None
) -> Vocabulary:
    known, first_id = (list_words(stages, base), base.manifest.words) if base else ([], 0)
    need = _WORKING_BYTES_PER_WORD * first_id + sum(
        _WORKING_BYTES_PER_WORD * c.notes["words"] + 5 * c.notes["word_bytes"] for c in chunks
    )
    shards = max(1, math.ceil(need / min(stages.workers.task_bytes, _MAX_SHARD_WORK)))
    paths = [chunk.stem for chunk in chunks]
    merged = stages.run(
        "Merging words",
        _merge,
        lambda: [_Merging(known, paths, shard, shards, min_count) for shard in range(shards)],
    )
    sizes = np.array([task.notes["bin_sizes"] for task in merged])
    if first_id + sizes.sum() > _MAX_WORDS:
        raise HeadcountError(f"the input has over {_MAX_WORDS:,} distinct words; raise --min-count")
    first_ids = (first_id + np.cumsum(sizes.T) - sizes.T.ravel()).reshape(sizes.T.shape).T
    numbered = stages.run(
        "Numbering words",
        _number,
        lambda: [
            _Numbering(path, shard, first_ids[shard], sizes[shard], turkic)
            for shard, path in enumerate(outputs(merged, ".words"))
        ],
    )
    discard(outputs(merged, ".words"))
    return Vocabulary(outputs(numbered, ".shard"), first_id + int(sizes.sum()))


@dataclass(frozen=True)
class _Merging:
    known: list[Path]
    """The words of a base, which keep their ids."""
    chunks: list[Path]
    shard: int
    shards: int
    min_count: int


def _merge(task: _Merging, stem: Path) -> Notes:
    bounds = hash_bounds(task.shard, task.shards)
    texts, ids, weights = [], list[Array]([np.zeros(0, np.int64)]), list[Array]([np.zeros(0)])
    for number, chunk in enumerate(map(Bundle, [*task.known, *task.chunks])):
        start, end = (chunk.search("hashes", bound) for bound in bounds)
        starts = chunk.read("starts", start, end + 1)
        texts.append(chunk.read("text", starts[0], starts[-1]))
        name, found = ("ids", ids) if number < len(task.known) else ("weights", weights)
        found.append(chunk.read(name, start, end))
    known = np.concatenate(ids)
    words, numbers = intern(Words.from_lines(np.concatenate(texts)))
    numbers = numbers[len(known) :]
    summed = np.bincount(numbers, np.concatenate(weights), len(words.spans))
    summed[: len(known)] = 0
    # No n-gram is commoner than its words, so a word below the cut-off is in none that stays.
    kept = np.flatnonzero(summed >= task.min_count * (1 - 1e-9))
    bins = (_BINS - 1 - _BINS_PER_DOUBLING * np.log2(summed[kept])).clip(0).astype(np.int16)
    kept = np.append(known.argsort(), kept[np.argsort(bins, kind="stable")])
    places = np.full(len(summed), UNKNOWN, np.int32)
    places[kept] = np.arange(len(kept))
    write_bundle(
        stem.with_suffix(".words"),
        text=words.take(kept).lines(),
        places=places[numbers],
        chunk_starts=np.cumsum([*map(len, weights)]),
        known=np.sort(known),
    )
    return {"bin_sizes": np.bincount(bins, minlength=_BINS).tolist()}


@dataclass(frozen=True)
class _Numbering:
    words: Path
    shard: int
    first_ids: Array
    bin_sizes: Array
    turkic: bool


def _number(task: _Numbering, stem: Path) -> Notes:
    merged = Bundle(task.words)
    words = Words.from_lines(merged.read("text"))
    first_places = np.cumsum(task.bin_sizes) - task.bin_sizes
    new = np.repeat(task.first_ids - first_places, task.bin_sizes) + np.arange(task.bin_sizes.sum())
    ids = np.append(merged.read("known"), new)
    folding = folding_table(folding_pairs(task.turkic))
    packed, offsets = pack_shard(words, ids, folding)
    write_bundle(
        stem.with_suffix(".shard"),
        packed=packed,
        affixes=affix_orders(words, offsets, folding),
        locations=task.shard << 32 | offsets,
        hashes=hash_words(words),
        word_ids=ids,
        ids=np.append(ids, UNKNOWN).astype(np.int32)[merged.read("places")],
        chunk_starts=merged.read("chunk_starts"),
    )
    return {}
