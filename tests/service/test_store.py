import json
import os
import shutil

import lmdb
import numpy as np
import pytest

from headcount_service.errors import DamagedIndexError, UnusableIndexError
from headcount_service.query import Index
from headcount_service.store import segment
from headcount_service.store.opening import Store
from tests.service.brute_force import zipfian_sentences

QUERIES = ["the *", "* * of", "w1 * * w2", "* the * of *", "w3", "* * w4 *", "* * * * w5"]


@pytest.fixture(scope="module")
def original(make_index):
    return make_index(zipfian_sentences(2000))


@pytest.fixture
def folder(original, tmp_path):
    return shutil.copytree(original, tmp_path / "copy")


def answers(index):
    tops = index.top(QUERIES, 5)
    return index.counts(QUERIES).counts.tolist(), tops.counts.tolist(), tops.words


def flip(path, offset):
    with path.open("r+b") as file:
        os.pwrite(file.fileno(), bytes([os.pread(file.fileno(), 1, offset)[0] ^ 0x10]), offset)


def test_the_kernels_read_the_values_that_lmdb_holds(original):
    store, data = Store(original), (original / "data.mdb").read_bytes()
    with lmdb.open(str(original), readonly=True, lock=False) as env, env.begin() as transaction:
        values = [value for key, value in transaction.cursor() if key.startswith(b"3 segments")]
    assert len(values) == len(store.segments) == 16
    for value, offset in zip(values, store.segments[:, segment.OFFSET], strict=True):
        assert data[offset : offset + len(value)] == value


def test_damage_on_any_page_gives_an_error_or_the_right_answer(folder):
    expected, data, refused = answers(Index(folder)), folder / "data.mdb", 0
    generator = np.random.default_rng(0)
    for page in range(0, data.stat().st_size, 4096):
        offset = page + int(generator.integers(4096))
        flip(data, offset)
        try:
            assert answers(Index(folder)) == expected
        except DamagedIndexError:
            refused += 1
        for read_everything in Store.verify, Store.preload:
            with pytest.raises(DamagedIndexError):
                read_everything(Store(folder))
        flip(data, offset)
    assert refused > 10
    Store(folder).verify()


def test_damage_to_an_open_index_is_noticed(folder):
    index, data = Index(folder), folder / "data.mdb"
    answers(index)
    for offset in Store(folder).segments[:, segment.OFFSET]:
        flip(data, int(offset))
    with pytest.raises(DamagedIndexError, match="checksum"):
        answers(index)
    os.truncate(data, 8192)
    with pytest.raises(DamagedIndexError, match="truncated"):
        answers(index)


@pytest.mark.parametrize("name", ["data.mdb", "checksums", "manifest.json"])
@pytest.mark.parametrize("share", [0, 0.5, None])
def test_a_truncated_or_missing_file_is_refused(folder, name, share):
    path = folder / name
    path.unlink() if share is None else os.truncate(path, int(path.stat().st_size * share))
    with pytest.raises(UnusableIndexError, match=name):
        Index(folder)


@pytest.mark.parametrize(
    ("edit", "message"),
    [({"format_version": 99}, r"version 99.*version 1"), ({"lowercase": True}, "edited")],
)
def test_a_changed_manifest_is_refused(folder, edit, message):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | edit))
    with pytest.raises(UnusableIndexError, match=message):
        Index(folder)


def test_an_open_index_outlives_its_folder(folder):
    index = Index(folder)
    expected = answers(Index(folder))
    shutil.rmtree(folder)
    assert answers(index) == expected
