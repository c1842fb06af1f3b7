"""From chunks to one index: number words, sort suffixes, count, sort and pack, write."""

import shutil
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path

import numpy as np

from headcount_common.pools import in_order
from headcount_common.progress import Progress
from headcount_service.indexing.base import Base, copy_text
from headcount_service.indexing.bundle import Bundle
from headcount_service.indexing.counting import count_ends, count_orders
from headcount_service.indexing.fingerprint import fingerprint
from headcount_service.indexing.layers import MadeLayers, make_layers
from headcount_service.indexing.origin import Origin
from headcount_service.indexing.row_memory import no_rows_kept
from headcount_service.indexing.settings import BuildSettings
from headcount_service.indexing.smoothing import pack_smoothing
from headcount_service.indexing.sorting import Packing, sort_gaps, sort_rotations
from headcount_service.indexing.stages import Done, Stages, discard, outputs
from headcount_service.indexing.suffixes import pieces_of, sort_suffixes
from headcount_service.indexing.vocabulary import Vocabulary, number_words
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of
from headcount_service.native.words import LINE_FEED
from headcount_service.read.formats import Format
from headcount_service.read.survey import Rows
from headcount_service.spelling import SENTENCE_START
from headcount_service.store import segment
from headcount_service.store.manifest import (
    Contents,
    KeptText,
    Manifest,
    Order,
)
from headcount_service.store.smoothing import SMOOTHING, whole_order
from headcount_service.store.text import ARRAYS, GAP_ORDER
from headcount_service.store.vocabulary import UNKNOWN
from headcount_service.store.writer import write_index

_SEGMENTS_AHEAD = 16
_BLANK = {"spacing": 0, "fields": LINE_FEED}
"""A part that has no higher byte says nothing, and is left out."""


def assemble(
    stages: Stages,
    origin: Origin,
    chunks: Sequence[Done],
    orders: Sequence[int],
    settings: BuildSettings,
    folder: Path,
) -> None:
    base, least = origin.base, min(map(settings.cut_off, orders))
    vocabulary = number_words(stages, chunks, least, settings.turkic, base)
    shards = sort_suffixes(stages, chunks, vocabulary) if settings.keep_text else []
    if base and settings.keep_text:
        shards = copy_text(stages, base) + shards
    layers = make_layers(stages, origin, chunks, shards, settings)
    cut_offs, gap_runs = {n: settings.cut_off(n) for n in orders}, dict[int, list[Path]]()
    with no_rows_kept():
        if settings.keep_text:
            for n in range(2, max(*orders, GAP_ORDER) + 1):
                if n not in orders or cut_offs[n] > 1:
                    gap_runs[n] = count_ends(stages, chunks, vocabulary, n)
        whole = 0 if _are_arcs(origin, settings) else origin.whole_order(orders, settings)
        start = vocabulary.id_of(SENTENCE_START) if whole else UNKNOWN
        hashes = _word_hashes(stages, vocabulary)
        packings = [
            Packing(n, cut_offs[n], hashes, start if n <= whole else UNKNOWN) for n in orders
        ]
        tables = _pack_orders(stages, chunks, vocabulary, packings, base)
        gap_runs = {n: outputs(tables[n][-1], ".gaps") for n in orders if n > 1} | gap_runs
        gaps = sort_gaps(stages, [run for runs in gap_runs.values() for run in runs], base)
    tasks = [*gaps, *(task for table in tables.values() for part in table for task in part)]
    contents = _contents(origin, settings, chunks, tables, vocabulary.size, layers)
    lists = layers.lists()
    contents.smoothed = 0 if start == UNKNOWN else _smoothed_order(contents, tables)
    if contents.smoothed:
        lists[SMOOTHING] = pack_smoothing(stages, tasks, whole)
    writing = folder.parent.with_name("writing")
    shutil.rmtree(writing, ignore_errors=True)
    try:
        texts, segments = outputs(shards, ".text"), outputs(tasks, ".segments")
        _write(writing, contents, vocabulary, segments, texts, lists, stages.progress)
        folder.parent.mkdir(exist_ok=True)
        writing.rename(folder)
    finally:
        shutil.rmtree(writing, ignore_errors=True)
    discard([*segments, *texts, *layers.shards])


def _word_hashes(stages: Stages, vocabulary: Vocabulary) -> Path:
    with (path := stages.folder / "word-hashes").open("wb") as file:
        file.writelines(piece.tobytes() for piece in vocabulary.by_id("hashes"))
    return path


def _pack_orders(
    stages: Stages,
    chunks: Sequence[Done],
    vocabulary: Vocabulary,
    packings: list[Packing],
    base: Base | None,
) -> dict[int, list[list[Done]]]:
    """The finished tasks, by order and rotation."""
    tables, are_sentences = {}, all(chunk.notes["are_sentences"] for chunk in chunks)
    for together in [packings] if are_sentences else [[packing] for packing in packings]:
        orders = [packing.order for packing in together]
        runs = count_orders(stages, chunks, vocabulary, orders)
        counted = (c.stem for c in chunks if all(int(n) <= orders[-1] for n in c.notes["rows"]))
        stages.used_up.extend(counted)
        for order, packing in zip(orders, together, strict=True):
            tables[order] = sort_rotations(stages, runs[order], packing, base)
    return tables


def _smoothed_order(contents: Contents, tables: dict[int, list[list[Done]]]) -> int:
    """Tables may lack rows and not show it. Whole ones lose one n-gram a sentence to each order."""
    orders = contents.orders
    whole = whole_order({length: order.exact for length, order in orders.items()})
    if all(Format(source.format).is_text for source in contents.sources):
        return whole
    for length in range(1, whole):
        if orders[length].total - orders[length + 1].total != _sum(tables[length][0], "openings"):
            return length
    return whole


def _are_arcs(origin: Origin, settings: BuildSettings) -> bool:
    return settings.corpus.arcs or origin.arcs()


def _sum(tasks: Sequence[Done], note: str) -> int:
    return sum(task.notes[note] for task in tasks)


def _rows(tasks: Sequence[Done]) -> Rows:
    least = min((task.notes["least"] for task in tasks if task.notes["rows"]), default=0)
    return Rows(_sum(tasks, "rows"), least)


def _contents(
    origin: Origin,
    settings: BuildSettings,
    chunks: Sequence[Done],
    tables: dict[int, list[list[Done]]],
    words: int,
    layers: MadeLayers,
) -> Contents:
    stored = {order: _rows(table[0]) for order, table in tables.items()}

    def described(order: int, tasks: list[Done]) -> Order:
        min_count, exact = origin.pruning(order, stored, settings)
        total, distinct = _sum(tasks, "total"), stored[order].number
        return Order(total=total, distinct=distinct, min_count=min_count, exact=exact)

    digests = {
        order: [task.notes["digest"] for task in table[0]] for order, table in tables.items()
    }
    sources, conventions = origin.sources(chunks, settings)
    text, text_digest = None, None
    if settings.keep_text:
        sentences = _sum(chunks, "sentences")
        fields = {name for chunk in chunks for name in chunk.notes["fields"]}
        text_digest = layers.digest + sum(int(chunk.notes["digest"]) for chunk in chunks)
        if origin.base and (copied := origin.base.manifest).text:
            sentences, fields = sentences + copied.text.sentences, fields | {*copied.text.fields}
            text_digest += int(copied.text_digest or "0", 16)
        tokens, text_digest = _sum(tables[1][0], "total"), text_digest % (1 << 64)
        text = KeptText(
            tokens=tokens, sentences=sentences, fields=sorted(fields), layers=layers.origins
        )
    return Contents(
        fingerprint=fingerprint(
            digests, lowercase=settings.lowercase, tokenizer=origin.tokenizer(), text=text_digest
        ),
        orders={order: described(order, table[0]) for order, table in tables.items()},
        words=words,
        lowercase=settings.lowercase,
        turkic=settings.turkic,
        tokenizer=origin.tokenizer(),
        conventions=conventions,
        sources=sources,
        text=text,
        text_digest=None if text_digest is None else f"{text_digest:016x}",
        arcs=_are_arcs(origin, settings),
    )


def _write(
    folder: Path,
    contents: Contents,
    vocabulary: Vocabulary,
    parts: Sequence[Path],
    shards: Sequence[Path],
    lists: dict[str, Iterable[Iterable[Array]]],
    progress: Progress,
) -> Manifest:
    def places() -> Iterator[tuple[Bundle, int, int]]:
        for done, part in enumerate(map(Bundle, parts)):
            progress("Writing the index", done, len(parts))
            offsets = offsets_of(part.read("entries")[:, segment.BYTES])
            yield from ((part, start, end) for start, end in pairwise(offsets))

    def segments() -> Iterator[Array]:
        with ThreadPoolExecutor(1) as reader:  # The next are read while LMDB takes these.
            yield from in_order(
                reader, lambda at: at[0].read("packed", *at[1:]), places(), ahead=_SEGMENTS_AHEAD
            )

    for name in "spacing", "fields":
        if any(Bundle(shard).read(name).max(initial=0) > _BLANK[name] for shard in shards):
            lists[name] = [pieces_of(shard, name) for shard in shards]
    return write_index(
        folder,
        contents,
        shards=vocabulary.by_shard("packed"),
        affixes=vocabulary.by_shard("affixes"),
        locations=vocabulary.by_id("locations"),
        entries=np.concatenate([Bundle(path).read("entries") for path in parts]),
        segments=segments(),
        text=([pieces_of(shard, name) for name in ARRAYS] for shard in shards),
        lists=lists,
    )
