"""Sorted rows on their way through a build: sorting, scratch files, and the memory they take."""

import bisect

import numpy as np
import pytest

from headcount_service.indexing import BuildSettings, build_index, row_memory, runs
from headcount_service.native.rows import merge_rows, sort_rows


def random_rows(size, width):
    """With numbers of every length in bits, and many repeats."""
    generator, shape = np.random.default_rng(size), (size, width + 2)
    bits = generator.choice([0, 1, 8, 9, 16, 17, 32], shape)
    return (generator.integers(1 << 32, size=shape) >> 32 - bits).astype(np.uint32)


@pytest.mark.parametrize("size", [0, 1, 127, 128, 129, 70_000])
@pytest.mark.parametrize("width", [1, 3, 8])
def test_a_run_gives_back_any_range_of_its_rows(tmp_path, size, width):
    rows = sorted(random_rows(size, width).tolist())
    array = np.array(rows, np.uint32).reshape(size, width + 2)
    runs.write_run(tmp_path / "run", array)
    run, keys = runs.Run(tmp_path / "run"), [row[:width] for row in rows]
    for start, end in (0, size), (size // 3, size), (size // 2, min(size, size // 2 + 1)):
        run.read_into(read := np.ones_like(array[start:end]), start)
        assert np.array_equal(read, array[start:end])
    for key in [[], [0], [255, 1], [1 << 32], *keys[:: size // 20 + 1]]:
        assert run.search(key) == bisect.bisect_left(keys, key)
    for step in 3, 256:
        assert list(run.samples(step)) == keys[step // 2 :: step]


@pytest.mark.parametrize("size", [0, 5, 3000, 70_000])
@pytest.mark.parametrize(("first", "end"), [(0, 3), (2, 3)])
def test_sorting_by_some_columns_is_stable(size, first, end):
    rows = random_rows(size, 3)
    expected = sorted(rows.tolist(), key=lambda row: row[first:end])
    assert sort_rows(rows, np.empty_like(rows), first, end).tolist() == expected


@pytest.mark.parametrize("middle", [0, 1, 500, 1000])
def test_merging_is_stable(middle):
    def by_ids(rows):
        return sorted(rows, key=lambda row: row[:3])

    rows = random_rows(1000, 3).tolist()
    halves = np.array(by_ids(rows[:middle]) + by_ids(rows[middle:]), np.uint32)
    merge_rows(halves, middle, merged := np.empty_like(halves))
    assert merged.tolist() == by_ids(rows)


def test_a_build_leaves_no_rows_in_memory(tmp_path):
    (tmp_path / "text").write_text("The mill closed.\n")
    build_index([tmp_path / "text"], tmp_path / "index", BuildSettings())
    assert not any(map(len, row_memory._kept.arrays))
