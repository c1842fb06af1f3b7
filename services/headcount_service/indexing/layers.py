"""From the chunks' layers to those of the index: number their values, and lay them out by shard."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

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
from headcount_service.native.words import Words, concatenate_words, decode_lines
from headcount_service.store.layers import FAR, TAG_LAYERS, code_type
from headcount_service.store.text import ID_SHIFT

_INPUT = "input"
_BYTES_A_VALUE = 160


@dataclass(frozen=True)
class MadeLayers:
    columns: list[list[str]] = field(default_factory=list)
    origins: dict[str, list[str]] = field(default_factory=dict)
    digest: int = 0
    values: Path = Path()
    shards: Sequence[Path] = ()

    def lists(self) -> dict[str, Iterable[Iterable[Array]]]:
        """The index's further parts, as `store/layers.py` describes them."""
        if not self.origins:
            return {}
        columns, shards = range(len(self.columns)), self.shards
        return {
            "values": [pieces_of(self.values, str(column)) for column in columns],
            "forms": map(self._forms, columns),
            "codes": [pieces_of(shard, f"codes of {n}") for shard in shards for n in columns],
            "heads": [pieces_of(shard, "heads") for shard in shards],
            "far_heads": [pieces_of(shard, "far_heads") for shard in shards],
        }

    def _forms(self, column: int) -> Iterator[Array]:
        forms: Array = np.zeros(0, np.int64)
        for shard in self.shards:
            forms = _distinct(np.append(forms, Bundle(shard).read(f"forms of {column}")))
        yield forms


@dataclass(frozen=True)
class _Numbering:
    cells: list[Path]
    columns: list[list[str]]
    task_bytes: int


@dataclass(frozen=True)
class _Storing:
    text: Path
    cells: list[Path]
    columns: list[list[str]]
    values: Path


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
    names = [name for name in {*origins, *(PARSED if settings.annotator else ())} if name != HEAD]
    tags = [name for name in TAG_LAYERS if name in names]
    columns = [[name] for name in sorted(names) if name not in tags] + ([tags] if tags else [])
    annotated = annotate(stages, chunks, columns, settings)
    by_chunk = defaultdict(list)
    for task, path in zip(annotated, cells := outputs(annotated, ".cells"), strict=True):
        by_chunk[task.notes["chunk"]].append(path)
        for name in task.notes["parsed"]:
            assert settings.annotator
            origins.setdefault(name, set()).add(settings.annotator.name)
    numbering = _Numbering(cells, columns, stages.workers.task_bytes)
    [values] = outputs(stages.run("Numbering layers", _number, lambda: [numbering]), ".values")

    def plan() -> list[_Storing]:
        return [
            _Storing(text, [p for n in shard.notes["chunks"] for p in by_chunk[n]], columns, values)
            for shard, text in zip(shards, outputs(shards, ".text"), strict=True)
        ]

    stored = outputs(stages.run("Storing layers", _store, plan), ".layers")
    stages.used_up.extend(cells)
    in_order = sorted(origins, key=lambda name: ((*PARSED, name).index(name), name))
    digest = sum(int(task.notes["digest"]) for task in annotated)
    return MadeLayers(columns, {n: sorted(origins[n]) for n in in_order}, digest, values, stored)


def _origins_of_input(origin: Origin, chunks: Sequence[Done]) -> dict[str, set[str]]:
    if not origin.indexes:
        return {name: {_INPUT} for chunk in chunks for name in chunk.notes["layers"]}
    origins = defaultdict(set)
    for index in origin.indexes.values():
        for name, makers in index.text.layers.items() if index.text else ():
            origins[name].update(makers)
    return origins


def _number(task: _Numbering, stem: Path) -> Notes:
    arrays = {}
    for column, names in enumerate(task.columns):
        values = set[str]()
        for path in task.cells:
            values.update(decode_lines(Bundle(path).read(f"values of {column}")))
            if len(values) * _BYTES_A_VALUE > task.task_bytes:
                raise HeadcountError(
                    f"the layer {names[0]} has over {len(values):,} different values, which is "
                    "more than --memory allows; raise it, or lower --workers"
                )
        arrays[str(column)] = Words.of(sorted(values)).text
    write_bundle(stem.with_suffix(".values"), None, **arrays)
    return {}


def _store(task: _Storing, stem: Path) -> Notes:
    cells, words = list(map(Bundle, task.cells)), Bundle(task.text).read("tokens") >> ID_SHIFT
    heads = np.concatenate([part.read("heads") for part in cells])
    far = np.flatnonzero(abs(heads) >= -FAR)
    arrays: dict[str, Array] = {"far_heads": np.stack([far, heads[far]], axis=1).ravel()}
    heads[far] = FAR
    arrays["heads"] = heads.astype(np.int8)
    for column, names in enumerate(task.columns):
        codes = _codes(cells, column, Words.from_lines(Bundle(task.values).read(str(column))))
        # A tag has too many words to be found by them.
        forms = codes[:0] if names[0] in TAG_LAYERS else codes.astype(np.int64) << 32 | words
        arrays[f"codes of {column}"] = codes
        arrays[f"forms of {column}"] = _distinct(forms).astype(np.int64)
    write_bundle(stem.with_suffix(".layers"), None, **arrays)
    return {}


def _codes(cells: Sequence[Bundle], column: int, values: Words) -> Array:
    by_part = [Words.from_lines(part.read(f"values of {column}")) for part in cells]
    numbers = intern(concatenate_words([values, *by_part]))[1].astype(code_type(len(values.spans)))
    firsts = np.cumsum([len(words.spans) for words in (values, *by_part)])
    pairs = zip(cells, firsts, strict=False)
    return np.concatenate(
        [numbers[first:][part.read(f"codes of {column}")] for part, first in pairs]
    )


def _distinct(numbers: Array) -> Array:
    """Sorts them in place. `np.unique` hashes, which takes several times as long."""
    numbers.sort()
    kept: Array = numbers[np.diff(numbers, prepend=-1) != 0]
    return kept
