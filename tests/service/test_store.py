import json
import os
import shutil
import subprocess

import lmdb
import numpy as np
import psutil
import pytest

from headcount_service.errors import ChangedIndexError, DamagedIndexError, UnusableIndexError
from headcount_service.store.opening import Store
from headcount_service.store.values import value_key
from headcount_service.store.verifying import verify_index
from tests.service.asking import Index
from tests.service.brute_force import zipfian_sentences
from tests.service.damage import with_an_endless_value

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


def values_of(folder):
    with lmdb.open(str(folder), readonly=True, lock=False) as env, env.begin() as transaction:
        return dict(transaction.cursor())


def rewrite(folder, values):
    """Store the values anew, backwards, so that each lies elsewhere in the file."""
    (folder / "data.mdb").unlink()
    with lmdb.open(str(folder), map_size=1 << 26, lock=False) as env:
        for key in sorted(values, reverse=True):
            with env.begin(write=True) as transaction:
                transaction.put(key, values[key])


def test_a_compacted_copy_answers_the_same(folder, tmp_path):
    expected, copy = answers(Index(folder)), tmp_path / "compact"
    rewrite(folder, values_of(folder))
    copy.mkdir()
    with lmdb.open(str(folder), readonly=True, lock=False) as env:
        env.copy(str(copy), compact=True)
    shutil.copy(folder / "manifest.json", copy)
    assert (copy / "data.mdb").stat().st_size < (folder / "data.mdb").stat().st_size
    for each in folder, copy:
        assert answers(Index(each)) == expected
        Store(each).verify()


@pytest.mark.skipif(not shutil.which("mdb_copy"), reason="needs mdb_copy, from lmdb-utils")
def test_lmdbs_own_command_copies_an_index(folder, tmp_path):
    (copy := tmp_path / "compact").mkdir()
    subprocess.run(["mdb_copy", "-c", folder, copy], check=True)
    shutil.copy(folder / "manifest.json", copy)
    assert answers(Index(copy)) == answers(Index(folder))


@pytest.mark.parametrize("fault", ["swapped", "missing", "short", "foreign"])
def test_a_value_out_of_its_place_is_noticed(folder, make_index, fault):
    values, (one, other) = values_of(folder), map(value_key, (1, 2))
    if fault == "swapped":
        values[one], values[other] = values[other], values[one]
    elif fault == "missing":
        del values[one]
    elif fault == "short":
        values[one] = values[one][:-1]
    else:
        values[one] = values_of(make_index(zipfian_sentences(2000, seed=1)))[one]
    rewrite(folder, values)
    with pytest.raises(DamagedIndexError, match="copy is damaged"):
        Store(folder).verify()


def test_damage_anywhere_gives_an_error_or_the_right_answer(folder):
    """Also in LMDB's own pages and headers, which no checksum of ours can cover."""
    expected, data, refused = answers(Index(folder)), folder / "data.mdb", 0
    generator = np.random.default_rng(0)
    for page in range(0, data.stat().st_size, 4096):
        for offset in page + generator.integers([16, 64, 4096]):
            flip(data, int(offset))
            try:
                assert answers(Index(folder)) == expected
            except DamagedIndexError:
                refused += 1
                with pytest.raises(DamagedIndexError):
                    Store(folder).verify()
            flip(data, int(offset))
    assert refused > 10
    Store(folder).verify()


def test_verifying_outlives_a_crash_of_lmdb(folder):
    steps = []
    verify_index(folder, lambda *step: steps.append(step))
    assert steps[-1][1] == steps[-1][2] == len(values_of(folder)) - 1
    (folder / "data.mdb").write_bytes(with_an_endless_value((folder / "data.mdb").read_bytes(), 3))
    with pytest.raises(DamagedIndexError, match="copy is damaged"):
        verify_index(folder)


def test_damage_to_an_open_index_is_noticed(folder):
    index, data = Index(folder), folder / "data.mdb"
    answers(index)
    for offset in range(2 * 4096 + 100, data.stat().st_size // 2, 4096):
        flip(data, offset)
    with pytest.raises(DamagedIndexError, match="checksum"):
        answers(index)
    os.truncate(data, 8192)
    with pytest.raises(DamagedIndexError, match="truncated"):
        answers(index)


def test_an_index_that_is_overwritten_in_place(folder, make_index):
    index, store = Index(folder), Store(folder)
    other = make_index(zipfian_sentences(3000, seed=1))
    answers(index)
    with pytest.raises(ChangedIndexError), store.reader():
        shutil.copytree(other, folder, dirs_exist_ok=True)
    with pytest.raises(DamagedIndexError):
        answers(index)
    assert answers(Index(folder)) == answers(Index(other))


def test_words_and_blocks_that_span_two_values(make_index):
    words = [f"{number}{'x' * (number * 37 % 4090)}" for number in range(300)]
    index = Index(make_index([f"a {word}" for word in words], order=2))
    assert index.counts([["a", word] for word in words]).counts.tolist() == [1] * 300
    tops = index.top(["a *"], 300)
    assert [tops.words[number] for number in tops.fill[:, 0]] == sorted(words)


@pytest.mark.parametrize("name", ["data.mdb", "manifest.json"])
@pytest.mark.parametrize("share", [0, 0.5, None])
def test_a_truncated_or_missing_file_is_refused(folder, name, share):
    path = folder / name
    path.unlink() if share is None else os.truncate(path, int(path.stat().st_size * share))
    with pytest.raises(UnusableIndexError, match=name):
        Index(folder)


@pytest.mark.parametrize(
    ("edit", "message"),
    [({"format_version": 99}, r"version 99.*version 2"), ({"lowercase": True}, "edited")],
)
def test_a_changed_manifest_is_refused(folder, edit, message):
    path = folder / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | edit))
    with pytest.raises(UnusableIndexError, match=message):
        Index(folder)


def test_the_file_is_let_go_with_its_last_store(folder):
    def is_mapped():
        return any(str(folder) in mapped.path for mapped in psutil.Process().memory_maps())

    one, other = Index(folder), Index(folder)
    expected = answers(one)
    del one
    assert answers(other) == expected and is_mapped()
    del other
    assert not is_mapped()


def test_an_open_index_outlives_its_folder(folder):
    index = Index(folder)
    expected = answers(Index(folder))
    shutil.rmtree(folder)
    assert answers(index) == expected
