"""From the chunks' layers to those of the index: number their values, and lay them out by shard."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from headcount_common.corpora.layers import HEAD, PARSED
from headcount_common.errors import HeadcountError
from headcount_service.indexing.annotating import annotate
from headcount_service.indexing.bundle import Bundle, Notes, write_bundle
from headcount_service.indexing.origin import Origin
from headcount_service.indexing.settings import BuildSettings
from headcount_service.indexing.stages import Done, Stages, outputs
from headcount_service.indexing.suffixes import pieces_of
from headcount_service.native.interning import intern
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of
from headcount_service.native.words import Words, concatenate_words, decode_lines
from headcount_service.store.columns import FAR, IN_SHARD
from headcount_service.store.text import ID_SHIFT

_INPUT = "input"
_BYTES_A_VALUE = 160
_MOST_TAGS = 256
_OF_A_LAYER = ("values", "firsts", "choices", "forms")


@dataclass(frozen=True)
class MadeLayers:
    origins: dict[str, list[str]] = field(default_factory=dict)
    digest: int = 0
    tables: Path = Path()
    shards: Sequence[Path] = ()

    def lists(self) -> dict[str, Iterable[Iterable[Array]]]:
        """The index's further parts, as `store/layers.py` describes them."""
        if not self.origins:
            return {}
        layers, shards = range(len(self.origins.keys() - {HEAD})), self.shards
        return {
            **{
                part: [pieces_of(self.tables, f"{part} {n}") for n in layers]
                for part in _OF_A_LAYER
            },
            "numbers": [pieces_of(shard, f"numbers {n}") for shard in shards for n in layers],
            "heads": [pieces_of(shard, "heads") for shard in shards],
            "far_heads": [pieces_of(shard, "far_heads") for shard in shards],
        }


class _Shard(NamedTuple):
    text: Path
    cells: list[Path]

    def with_words(self, codes: Array) -> Array:
        """Each token's id << 32 | code."""
        pairs: Array = (Bundle(self.text).read("tokens") >> ID_SHIFT).astype(np.int64) << 32 | codes
        return pairs

    def codes(self, layer: int, values: Words) -> Array:
        cells = list(map(Bundle, self.cells))
        by_part = [Words.from_lines(part.read(f"values of {layer}")) for part in cells]
        numbers = intern(concatenate_words([values, *by_part]))[1]
        firsts = np.cumsum([len(words.spans) for words in (values, *by_part)])
        pairs = zip(cells, firsts, strict=False)
        return np.concatenate([numbers[at:][part.read(f"codes of {layer}")] for part, at in pairs])


@dataclass(frozen=True)
class _Numbering:
    shards: list[_Shard]
    names: list[str]
    task_bytes: int


@dataclass(frozen=True)
class _Storing:
    shard: _Shard
    layers: int
    tables: Path


def make_layers(
    stages: Stages,
    origin: Origin,
    chunks: Sequence[Done],
    shards: Sequence[Done],
    settings: BuildSettings,
) -> MadeLayers:
    origins = _origins_of_input(origin, chunks) if shards else {}
    if not origins and not settings.annotator:
        return MadeLayers()
    names = sorted({*origins, *(PARSED if settings.annotator else ())} - {HEAD}, key=_in_order)
    annotated, by_chunk = annotate(stages, chunks, names, settings), defaultdict(list)
    for task, path in zip(annotated, cells := outputs(annotated, ".cells"), strict=True):
        by_chunk[task.notes["chunk"]].append(path)
        for name in task.notes["parsed"]:
            assert settings.annotator
            origins.setdefault(name, set()).add(settings.annotator.name)
    parts = []
    for shard, text in zip(shards, outputs(shards, ".text"), strict=True):
        own = [path for number in shard.notes["chunks"] for path in by_chunk[number]]
        parts.append(_Shard(text, own or [text.with_suffix(".cells")]))  # A base's have no chunks.
    numbering = _Numbering(parts, names, stages.workers.task_bytes)
    [tables] = outputs(stages.run("Numbering layers", _number, lambda: [numbering]), ".tables")
    storing = [_Storing(part, len(names), tables) for part in parts]
    stored = outputs(stages.run("Storing layers", _store, lambda: storing), ".layers")
    stages.used_up.extend(cells)
    held = sorted({*names, *origins}, key=_in_order)
    digest = sum(int(task.notes["digest"]) for task in annotated)
    return MadeLayers(
        {name: sorted(origins.get(name, ())) for name in held}, digest, tables, stored
    )


def _in_order(name: str) -> tuple[int, str]:
    return (*PARSED, name).index(name), name


def _origins_of_input(origin: Origin, chunks: Sequence[Done]) -> dict[str, set[str]]:
    if not origin.indexes:
        return {name: {_INPUT} for chunk in chunks for name in chunk.notes["layers"]}
    origins = defaultdict(set)
    for index in origin.indexes.values():
        for name, makers in index.text.layers.items() if index.text else ():
            origins[name].update(makers)
    return origins


def _number(task: _Numbering, stem: Path) -> Notes:
    arrays: dict[str, Array] = {}
    for layer, name in enumerate(task.names):
        found = set[str]()
        for path in (path for shard in task.shards for path in shard.cells):
            found.update(decode_lines(Bundle(path).read(f"values of {layer}")))
            if len(found) * _BYTES_A_VALUE > task.task_bytes:
                raise HeadcountError(
                    f"the layer {name} has over {len(found):,} different values, which is "
                    "more than --memory allows; raise it, or lower --workers"
                )
        values = Words.of(sorted(found))
        pairs: Array = np.zeros(0, np.int64)
        for shard in task.shards if len(found) > _MOST_TAGS else ():
            pairs = _distinct(np.append(pairs, shard.with_words(shard.codes(layer, values))))
        words, codes = pairs >> 32, pairs & IN_SHARD
        firsts = offsets_of(np.bincount(words))[:-1].astype(np.uint32)
        parts = values.text, firsts, codes.astype(np.uint32), np.sort(codes << 32 | words)
        arrays |= zip((f"{part} {layer}" for part in _OF_A_LAYER), parts, strict=True)
    write_bundle(stem.with_suffix(".tables"), None, **arrays)
    return {}


def _store(task: _Storing, stem: Path) -> Notes:
    heads = np.concatenate([Bundle(path).read("heads") for path in task.shard.cells])
    far = np.flatnonzero(abs(heads) >= -FAR)
    arrays: dict[str, Array] = {"far_heads": np.stack([far, heads[far]], axis=1).ravel()}
    heads[far] = FAR
    arrays["heads"] = heads.astype(np.int8)
    for layer in range(task.layers):
        values, firsts, choices, _ = (Bundle(task.tables).read(f"{p} {layer}") for p in _OF_A_LAYER)
        numbers, most = task.shard.codes(layer, Words.from_lines(values)), 0
        if len(choices):
            sizes = np.diff(firsts, append=len(choices))
            known, pairs = (
                np.arange(len(firsts)).repeat(sizes) << 32 | choices,
                task.shard.with_words(numbers),
            )
            numbers, most = known.searchsorted(pairs) - firsts[pairs >> 32], sizes.max() - 1
        arrays[f"numbers {layer}"] = numbers.astype(np.min_scalar_type(most)).view(np.uint8)
    write_bundle(stem.with_suffix(".layers"), None, **arrays)
    return {}


def _distinct(numbers: Array) -> Array:
    """Sorts them in place. `np.unique` hashes, which takes several times as long."""
    numbers.sort()
    kept: Array = numbers[np.diff(numbers, prepend=-1) != 0]
    return kept
