"""Stage 4: merge runs into each table's order, and pack its segments.

Each rotation comes from the one before. Moving the last id of sorted rows to the front leaves
them needing only a stable sort by that one id.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.indexing.bundle import Notes, write_bundle
from headcount_service.indexing.fingerprint import digest_rows
from headcount_service.indexing.partitions import Partition, partition_runs
from headcount_service.indexing.stages import Done, Stages, discard, outputs
from headcount_service.native.memory import Array
from headcount_service.native.rows import (
    COUNT_COLUMNS,
    get_count,
    set_count,
    sort_rows,
    sum_repeats,
)
from headcount_service.store import segment
from headcount_service.store.tables import FORWARD_GAP_TABLE, GAP_TABLE, GAP_WIDTH, rotation_table


@dataclass(frozen=True)
class _Sorting:
    partition: Partition
    rotation: int
    min_count: int
    word_hashes: Path


def sort_rotations(
    stages: Stages, runs: Sequence[Path], order: int, min_count: int, word_hashes: Path
) -> list[list[Done]]:
    """The tasks of each rotation, from rotation 0 up. Uses up the runs."""

    def sort(runs: Sequence[Path], rotation: int, title: str) -> list[Done]:
        done = stages.run(
            title,
            _sort_rotation,
            lambda: [
                _Sorting(partition, rotation, min_count, word_hashes)
                for partition in partition_runs(runs, order, stages.workers)
            ],
        )
        discard(runs)
        return done

    rotations: list[list[Done]] = [[]] * order
    for turn in range(order):
        rotation = -turn % order
        rotations[rotation] = sort(runs, rotation, f"Packing {order}-grams, ordering {turn + 1}")
        runs = outputs(rotations[rotation], ".run")
    return rotations


def sort_gaps(stages: Stages, runs: Sequence[Path]) -> list[Done]:
    """The tasks of both gap tables. Uses up the runs."""

    def sort(runs: Sequence[Path], table: int) -> list[Done]:
        done = stages.run(
            f"Packing gap totals, ordering {table + 1}",
            _sort_gaps,
            lambda: [(part, table) for part in partition_runs(runs, GAP_WIDTH, stages.workers)],
        )
        discard(runs)
        return done

    backward = sort(runs, GAP_TABLE)
    return backward + sort(outputs(backward, ".run"), FORWARD_GAP_TABLE)


def _sort_rotation(task: _Sorting, stem: Path) -> Notes:
    order, notes = task.partition.width, Notes()
    rows = task.partition.read()
    rows = sort_rows(rows, np.empty_like(rows), order if task.rotation == 0 else 1)
    if task.rotation == 0:
        rows = sum_repeats(rows, task.min_count)
        notes["digest"] = digest_rows(rows, task.word_hashes)
        notes["least"] = _least_count(rows)
    elif task.rotation == order - 1:
        write_bundle(stem.with_suffix(".gaps"), rows=_gap_rows(rows))
    summary = _write_segments(stem, rotation_table(order, task.rotation), rows)
    if (task.rotation - 1) % order:
        _rotate(rows)
        write_bundle(stem.with_suffix(".run"), rows=sort_rows(rows, np.empty_like(rows), 1))
    return notes | summary


def _sort_gaps(task: tuple[Partition, int], stem: Path) -> Notes:
    rows, table = task[0].read(), task[1]
    rows = sort_rows(rows, np.empty_like(rows), GAP_WIDTH if table == GAP_TABLE else 1)
    notes = _write_segments(stem, table, rows := sum_repeats(rows, 1))
    if table == GAP_TABLE:
        rows[:, :2] = rows[:, 1::-1].copy()
        write_bundle(stem.with_suffix(".run"), rows=sort_rows(rows, np.empty_like(rows), 1))
    return notes


def _write_segments(stem: Path, table: int, rows: Array) -> Notes:
    packed = list(segment.pack_segments(table, rows))
    entries = np.array([entry for entry, _ in packed], np.int64).reshape(-1, segment.ENTRY_FIELDS)
    values = {f"segment {number}": value for number, (_, value) in enumerate(packed)}
    write_bundle(stem.with_suffix(".segments"), None, entries=entries, **values)
    return {"rows": len(rows), "total": sum(entries[:, segment.TOTAL].tolist())}


@kernel
def _least_count(rows: Array) -> int:
    """0 if there are no rows."""
    least = 0
    for row in range(len(rows)):
        if row == 0 or get_count(rows, row) < least:
            least = get_count(rows, row)
    return least


@kernel
def _rotate(rows: Array) -> None:
    last = rows.shape[1] - COUNT_COLUMNS - 1
    for row in range(len(rows)):
        carried = rows[row, last]
        for column in range(last + 1):
            rows[row, column], carried = carried, rows[row, column]


@kernel
def _gap_rows(rows: Array) -> Array:
    """Totals by (last word, first word, length), from rows that start with those two words."""
    gaps, used = np.empty((len(rows), GAP_WIDTH + COUNT_COLUMNS), np.uint32), 0
    total = 0
    for row in range(len(rows)):
        if row == 0 or rows[row, 0] != rows[row - 1, 0] or rows[row, 1] != rows[row - 1, 1]:
            gaps[used, 0], gaps[used, 1] = rows[row, 0], rows[row, 1]
            gaps[used, 2] = rows.shape[1] - COUNT_COLUMNS
            used, total = used + 1, 0
        total += get_count(rows, row)
        set_count(gaps, used - 1, total)
    return gaps[:used]
