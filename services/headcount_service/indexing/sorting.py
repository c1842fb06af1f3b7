"""Stage 4: merge runs into each table's order, and pack its segments.

Each rotation comes from the one before. Moving the last id of sorted rows to the front leaves
them needing only a stable sort by that one id.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from headcount_service.indexing.base import Base, with_base_rows
from headcount_service.indexing.bundle import Notes, write_bundle
from headcount_service.indexing.counting import sum_beginnings
from headcount_service.indexing.fingerprint import digest_rows
from headcount_service.indexing.partitions import Partition, partition_runs
from headcount_service.indexing.row_memory import sorted_by, spare_rows
from headcount_service.indexing.runs import write_run
from headcount_service.indexing.smoothing import summarise
from headcount_service.indexing.stages import Done, Stages, outputs
from headcount_service.native.memory import Array
from headcount_service.native.rows import COUNT_COLUMNS, sum_repeats
from headcount_service.store import segment
from headcount_service.store.packing import pack_segments
from headcount_service.store.tables import (
    FORWARD_GAP_TABLE,
    GAP_TABLE,
    GAP_WIDTH,
    rotation_table,
    table_width,
)
from headcount_service.store.vocabulary import UNKNOWN


@dataclass(frozen=True)
class Packing:
    """What holds for all the rotations of one order."""

    order: int
    min_count: int
    word_hashes: Path
    sentence_start: int
    """Its id, or UNKNOWN if nothing is to be summed for smoothing."""


@dataclass(frozen=True)
class _Range:
    table: int
    partition: Partition
    base: Path | None

    def stored(self, rows: Array) -> Array:
        """With those of the base, if there is one."""
        return with_base_rows(self.base, self.table, self.partition, rows) if self.base else rows


def _ranges(stages: Stages, runs: Sequence[Path], table: int, base: Base | None) -> list[_Range]:
    segments, folder = (base.first_keys(table), base.folder) if base else ([], None)
    partitions = partition_runs(runs, table_width(table), stages.workers, segments)
    return [_Range(table, partition, folder) for partition in partitions]


def sort_rotations(
    stages: Stages, runs: Sequence[Path], packing: Packing, base: Base | None
) -> list[list[Done]]:
    """The tasks of each rotation, from rotation 0 up. Uses up the runs."""

    def sort(runs: Sequence[Path], rotation: int, title: str) -> list[Done]:
        table = rotation_table(order, rotation)
        done = stages.run(
            title,
            _sort_rotation,
            lambda: [(part, rotation, packing) for part in _ranges(stages, runs, table, base)],
            sorts_rows=True,
        )
        stages.used_up.extend(runs)
        return done

    order = packing.order
    rotations: list[list[Done]] = [[]] * order
    for turn in range(order):
        rotation = -turn % order
        rotations[rotation] = sort(runs, rotation, f"Packing {order}-grams, ordering {turn + 1}")
        runs = outputs(rotations[rotation], ".run")
    return rotations


def sort_gaps(stages: Stages, runs: Sequence[Path], base: Base | None) -> list[Done]:
    """The tasks of both gap tables. Uses up the runs."""

    def sort(runs: Sequence[Path], table: int) -> list[Done]:
        done = stages.run(
            f"Packing gap totals, ordering {table + 1}",
            _sort_gaps,
            lambda: _ranges(stages, runs, table, base),
            sorts_rows=True,
        )
        stages.used_up.extend(runs)
        return done

    backward = sort(runs, GAP_TABLE)
    return backward + sort(outputs(backward, ".run"), FORWARD_GAP_TABLE)


def _sort_rotation(task: tuple[_Range, int, Packing], stem: Path) -> Notes:
    part, rotation, packing = task
    order, notes = packing.order, Notes()
    if rotation == 0:
        rows = sum_repeats(part.partition.merged(), packing.min_count)
    else:
        rows = part.partition.interleaved()
    stored = part.stored(rows)
    if rotation == 0:
        notes["digest"] = digest_rows(stored, packing.word_hashes)
        notes["least"] = _least_count(stored)
    elif rotation == order - 1:
        write_run(stem.with_suffix(".gaps"), _gap_rows(rows, order))
    if rotation < 2 and packing.sentence_start != UNKNOWN:
        notes |= summarise(stem, stored, rotation, packing.sentence_start)
    notes |= _write_segments(stem, part.table, stored)
    if (rotation - 1) % order:
        _write_next_run(stem, rows, [order - 1, *range(order - 1)])
    return notes


def _sort_gaps(part: _Range, stem: Path) -> Notes:
    is_first = part.table == GAP_TABLE
    rows = sum_repeats(part.partition.merged() if is_first else part.partition.interleaved(), 1)
    notes = _write_segments(stem, part.table, part.stored(rows))
    if is_first:
        _write_next_run(stem, rows, [1, 0, 2])
    return notes


def _gap_rows(rows: Array, order: int) -> Array:
    """Totals by (last word, first word, length), from rows that start with those two words."""
    gaps = spare_rows(rows, GAP_WIDTH)
    gaps = gaps[: sum_beginnings(rows, 2, UNKNOWN, gaps)]
    gaps[:, 2] = order
    return gaps


def _write_next_run(stem: Path, rows: Array, ids: list[int]) -> None:
    """Only the first of the columns `ids` has moved, so it alone needs sorting."""
    write_run(stem.with_suffix(".run"), sorted_by(rows, ids[0], ids[0] + 1), ids)


def _write_segments(stem: Path, table: int, rows: Array) -> Notes:
    entries = np.zeros((-(-len(rows) // segment.SEGMENT_ROWS), segment.ENTRY_FIELDS), np.int64)
    packed = pack_segments(table, rows, entries)
    write_bundle(stem.with_suffix(".segments"), None, packed=packed, entries=entries)
    return {"rows": len(rows), "total": sum(entries[:, segment.TOTAL].tolist())}


def _least_count(rows: Array) -> int:
    """0 if there are no rows."""
    return int(rows[:, -COUNT_COLUMNS:].view(np.int64).min()) if len(rows) else 0
