"""A merge's base: an index so much larger than the other parts that it is extended, not read anew.

Its words keep their ids. So its tables are sorted already, and take in the others' rows as they are
packed again, and its shards of text are copied with their suffix arrays.
"""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from headcount_common.kernels import borrowing_kernel, kernel
from headcount_service.indexing.bundle import Notes, write_bundle
from headcount_service.indexing.chunks import by_hash
from headcount_service.indexing.partitions import Partition
from headcount_service.indexing.row_memory import merged_rows
from headcount_service.indexing.settings import BuildSettings
from headcount_service.indexing.stages import Done, Stages, outputs
from headcount_service.native.memory import Array
from headcount_service.native.rows import COUNT_COLUMNS, get_count, set_count
from headcount_service.native.words import LINE_FEED, Words
from headcount_service.read.inputs import InputFile
from headcount_service.store import segment, text
from headcount_service.store.columns import SHARD_SHIFT
from headcount_service.store.cursor import advance, seek
from headcount_service.store.exactness import Exact
from headcount_service.store.layers import Layers
from headcount_service.store.manifest import FORMAT_VERSION, Manifest
from headcount_service.store.opening import Store
from headcount_service.store.reader import Reader
from headcount_service.store.tables import table_width
from headcount_service.store.vocabulary import spell

# New words get the last ids, however frequent, which costs room if they are much of the whole.
_TIMES_LARGER = 4
# Each search goes through every shard, so those of additions are gathered now and then.
_MOST_SMALL_SHARDS = 12
_BYTES_A_WORD = 200


class Base(NamedTuple):
    file: InputFile
    manifest: Manifest
    folder: Path
    """With no link in it, which somebody might move meanwhile."""

    def first_keys(self, table: int) -> list[list[int]]:
        """Of the table's segments."""
        entries = Store(self.folder).segments
        keys = entries[entries[:, segment.TABLE] == table, segment.FIRST_KEY :]
        return list(keys[:, : table_width(table)].tolist())


def choose_base(indexes: Mapping[InputFile, Manifest], settings: BuildSettings) -> Base | None:
    """The first part, if it is large enough and the merge drops and changes nothing of it."""
    (file, first), *others = indexes.items()
    if not others or _size(first) < _TIMES_LARGER * sum(_size(other) for _, other in others):
        return None
    stays = (
        first.format_version == FORMAT_VERSION
        and (first.lowercase, first.turkic) == (settings.lowercase, settings.turkic)
        and bool(first.text) == bool(settings.keep_text)
        and max(settings.cut_offs) == 1
        and max(first.orders) <= (settings.order or max(first.orders))
        and all(first.orders.keys() <= other.orders.keys() for _, other in others)
    )
    if stays and first.text:
        sizes = Store(file.path).text_sizes
        stays = (
            first.text_digest is not None
            and max(first.orders) == settings.order
            and all(order.exact is Exact.ALL for order in first.orders.values())
            and all(m.text and m.text.layers.keys() == first.text.layers.keys() for _, m in others)
            and sum(size * _TIMES_LARGER < max(sizes) for size in sizes) < _MOST_SMALL_SHARDS
        )
    return Base(file, first, file.path.resolve()) if stays else None


def _size(index: Manifest) -> int:
    return max(order.total for order in index.orders.values())


def list_words(stages: Stages, base: Base) -> list[Path]:
    """Each file has some words as a chunk has them, and their `ids`."""
    words, step = base.manifest.words, stages.workers.task_bytes // _BYTES_A_WORD
    tasks = [(base, range(first, min(first + step, words))) for first in range(0, words, step)]
    return outputs(stages.run("Listing words", _list_words, lambda: tasks), ".words")


def _list_words(task: tuple[Base, range], stem: Path) -> Notes:
    base, ids = task[0], np.arange(task[1].start, task[1].stop)
    store = Store(base.folder)
    if len(store.segments):  # The vocabulary lies before them.
        store.read_ahead(0, store.segments[0, segment.OFFSET])
    with store.reader() as reader:
        words = Words.from_lines(spell(reader, ids))
    order, arrays = by_hash(words, base.manifest.turkic)
    write_bundle(stem.with_suffix(".words"), None, **arrays, ids=ids[order])
    return {}


def copy_text(stages: Stages, base: Base) -> list[Done]:
    """Each shard is a file `.text` and, if there are layers, a file `.cells`."""
    shards = range(len(Store(base.folder).text_sizes))
    return stages.run("Copying the text", _copy_shard, lambda: [(base.folder, n) for n in shards])


def _copy_shard(task: tuple[Path, int], stem: Path) -> Notes:
    store, shard = Store(task[0]), task[1]
    size, documents = store.text_places[shard, [text.TOKENS, text.DOCUMENTS], 1]

    def array(number: int) -> Iterator[Array]:
        kind, width = text.ITEMS[number]
        yield store.read(store.text_places[shard, number] * [1, width], kind).reshape(-1, width)

    arrays: dict[str, Array | Iterator[Array]] = {
        name: array(number) for number, name in enumerate(text.ARRAYS)
    }
    arrays["tokens"] = store.read(store.text_places[shard, text.TOKENS], np.uint32)
    arrays["spacing"] = np.zeros(-(-size // 8), np.uint8)
    arrays["fields"] = np.full(documents, LINE_FEED, np.uint8)
    for name in "spacing", "fields":
        if len(places := store.places(name)):
            arrays[name] = store.read(places[shard])
    write_bundle(stem.with_suffix(".text"), None, **arrays)
    if store.manifest.text and store.manifest.text.layers:
        _copy_layers(Layers(store), shard << SHARD_SHIFT | np.arange(size), stem)
    return {"chunks": []}


def _copy_layers(layers: Layers, positions: Array, stem: Path) -> None:
    """By their values, since new ones will change the codes."""
    cells = {"heads": (layers.heads(positions) - positions).astype(np.int32)}
    for number, name in enumerate(layers.names[1:]):
        _, column, values = layers[name]
        assert values is not None
        codes = layers.codes(column, positions).astype(np.min_scalar_type(len(values)))
        cells |= {f"values of {number}": values.words.text, f"codes of {number}": codes}
    write_bundle(stem.with_suffix(".cells"), None, **cells)


def with_base_rows(folder: Path, table: int, partition: Partition, rows: Array) -> Array:
    """The partition's sorted rows, summed with the base's in the same range of one table."""
    store = Store(folder)
    with store.reader() as reader:
        record, ranks, entries = cast(Any, reader), [], []
        for bound in partition.high, partition.low:
            record["target"][: len(bound)] = bound
            seek(reader, table, len(bound), 0)
            ranks.append(int(record["rank"]))
            entries.append(store.segments[record["segment"]])
        if ranks[0] > ranks[1]:
            start, end = entries[1][segment.OFFSET], entries[0][segment.OFFSET]
            store.read_ahead(start, end + entries[0][segment.BYTES] - start)
        merged = merged_rows(ranks[0] - ranks[1] + len(rows), partition.width)
        return merged[: _merge(reader, ranks[0], rows, merged)]


@kernel
def _merge(reader: Reader, end: int, rows: Array, merged: Array) -> int:
    """From the reader's row up to the rank `end`. Returns the number of merged rows."""
    width, taken, used = rows.shape[1] - COUNT_COLUMNS, 0, 0
    while reader.rank < end or taken < len(rows):
        order = (
            -1 if taken == len(rows) else 1 if reader.rank == end else _order(reader, rows, taken)
        )
        count = 0
        if order >= 0:
            for column in range(width):
                merged[used, column] = rows[taken, column]
            count, taken = get_count(rows, taken), taken + 1
        if order <= 0:
            for column in range(width):
                merged[np.uint64(used), column] = reader.key[column]
            count += reader.count
            advance(reader)
        set_count(merged, used, count)
        used += 1
    return used


@borrowing_kernel
def _order(reader: Reader, rows: Array, row: int) -> int:
    """Negative if the reader's key comes first."""
    for column in range(reader.width):
        difference: int = reader.key[column] - rows[np.uint64(row), column]
        if difference:
            return difference
    return 0
