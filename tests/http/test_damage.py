"""Damage to LMDB's own pages, which no checksum covers, ends no process and harms no other."""

import random
import shutil
import subprocess
import sys

import pytest

from headcount_client import Client, ClientError
from headcount_service.store.files import DATA_FILE
from tests.http.corpus import MANY, MANY_COUNTS, plain_http
from tests.service.damage import with_an_endless_value
from tests.support.servers import HEADCOUNT, ServerProcess, wait_until

# In a process of its own, so that a crash fails one test.
_DAMAGING = """
import os, random, sys
from pathlib import Path
from headcount_service.errors import DamagedIndexError
from headcount_service.store.opening import Store

folder, chance, refused = Path(sys.argv[1]), random.Random(0), 0
sound, before = (folder / "data.mdb").read_bytes(), (folder / "data.mdb").stat()
size = os.sysconf("SC_PAGE_SIZE")
# A page starts with its number. Then come its flags: 1 for a branch, 2 a leaf, 8 a meta page.
pages = [
    start
    for start in range(0, len(sound), size)
    if int.from_bytes(sound[start : start + 8], sys.byteorder) == start // size
    and sound[start + 10] in (1, 2, 8)
]
assert {sound[start + 10] for start in pages} == {1, 2, 8}
file = os.open(folder / "data.mdb", os.O_WRONLY)
for _ in range(int(sys.argv[2])):
    length = chance.choice([1, 2, 80])
    within = chance.choice([chance.randrange(160), size - length - chance.randrange(120)])
    offset = chance.choice(pages) + chance.choice([within, chance.randrange(size - length)])
    opened = Store(folder) if chance.random() < 0.5 else None
    junk = chance.choice([chance.randbytes(length), bytes(length), b"\\xff" * length])
    os.pwrite(file, junk, offset)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))  # As when a disk fails.
    try:
        (opened or Store(folder)).verify()
    except DamagedIndexError as error:
        assert "the index copy is damaged" in str(error)
        refused += 1
    os.pwrite(file, sound[offset : offset + length], offset)
    opened = None
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
Store(folder).verify()
print(refused)
"""


@pytest.fixture(scope="module")
def large(make_index):
    """Its tree has several leaves."""
    chance = random.Random(0)
    words = [f"w{number}" for number in range(3000)]
    return make_index(" ".join(chance.choices(words, k=10)) for _ in range(6000))


@pytest.fixture(scope="module")
def library(news, large, tmp_path_factory):
    """`early` fails on opening, and `late` only when a query reaches the damage."""
    library = tmp_path_factory.mktemp("damaged")
    shutil.copytree(news, library / "sound")
    data = shutil.copytree(news, library / "early") / DATA_FILE
    data.write_bytes(with_an_endless_value(data.read_bytes(), 3))
    data = shutil.copytree(large, library / "late") / DATA_FILE
    damaged = data.read_bytes()
    for number in range(20, 60):
        damaged = with_an_endless_value(damaged, number)
    data.write_bytes(damaged)
    return library


def run(*command):
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=600)


def test_no_damage_to_the_tree_crashes_a_reader(large, tmp_path):
    done = run(sys.executable, "-c", _DAMAGING, shutil.copytree(large, tmp_path / "copy"), 600)
    assert (done.returncode, done.stderr) == (0, "")
    assert int(done.stdout) > 100


@pytest.mark.parametrize("as_library", [True, False])
def test_the_sound_index_is_served_and_the_others_are_named(library, as_library):
    folders = [library] if as_library else library.iterdir()
    with ServerProcess.counts(*folders, "--workers", 1) as server, plain_http(server.url) as http:
        wait_until(lambda: "headcount_workers 2.0" in http.get("/metrics").text, 300)
        assert [index["name"] for index in http.get("/v1/indexes").json()["indexes"]].count("late")
        for name in "early", "late":
            error = http.get("/v1/top", params={"q": "* *", "index": name}).json()["error"]
            assert error["code"] == "damaged_index"
            assert error["message"].startswith(f"the index {name} is damaged")
            with Client(server.url, index=name) as client, pytest.raises(ClientError) as caught:
                client.top(["* *"], 1)
            assert error["message"] in str(caught.value)
        with Client(server.url, index="sound", retries=0) as client:
            assert client.counts(MANY).tolist() == MANY_COUNTS
        assert "headcount_worker_restarts_total 0.0" in http.get("/metrics").text
        assert "refused the index early" in server.log


@pytest.mark.parametrize("name", ["early", "late"])
def test_every_command_names_the_damaged_index(library, name, headcount, tmp_path):
    damaged = library / name
    for command in (
        ["query", "* *", "--top", 3, "--counts", damaged],
        ["keywords", library / "sound", damaged, "--order", 2],
        ["export", damaged],
        ["import", damaged, "--out", tmp_path / "imported"],
        ["indexes", "install", damaged, "--library", tmp_path / "library"],
    ):
        error = headcount(*command).error
        assert name in error and "is damaged" in error, command


def test_a_comparison_of_all_says_which_it_left_out(library, headcount, tmp_path):
    for name in "early", "sound":
        shutil.copytree(library / name, tmp_path / name)
    done = headcount("compare", "raising", "--counts", tmp_path)
    assert [row.split("\t")[1] for row in done.out.splitlines()] == ["sound"]
    assert "Left out early: the index early is damaged" in done.err
    named = headcount("compare", "raising", "--counts", tmp_path, "--index", "sound")
    assert "Left out" not in named.err


def test_serving_nothing_but_a_damaged_index_is_an_error(library):
    done = run(HEADCOUNT, "serve", library / "early", "--port", 0)
    assert done.returncode == 1
    assert "the index early is damaged" in done.stderr


def test_python_goes_on_and_restoring_the_index_works(library, large, tmp_path):
    import headcount

    copy = shutil.copytree(library, tmp_path / "library")
    with headcount.connect(copy, index="late") as counts:
        with pytest.raises(ClientError, match=r"the index late is damaged.*Restore"):
            counts.top(["* *"], 3)
        shutil.rmtree(copy / "late")
        shutil.copytree(large, copy / "late")
        assert counts.top(["* *"], 3)[0].total == 6000 * 11


def test_with_a_worker_not_even_a_copy_during_a_query_ends_python(large, tmp_path):
    script = """if True:
        import subprocess, sys, headcount
        source, folder = sys.argv[1:]
        with headcount.connect(folder, processes=1) as counts:
            totals = {counts.top(["* * * *"], 1)[0].total}
            loop = 'for i in 1 2 3; do cp "$0"/* "$1"; done'
            with subprocess.Popen(["sh", "-c", loop, source, folder]) as copying:
                while copying.poll() is None:
                    totals.add(counts.top(["* * * *"], 1)[0].total)
        print(*totals)
    """
    done = run(sys.executable, "-c", script, large, shutil.copytree(large, tmp_path / "copy"))
    assert done.stdout == f"{6000 * 9}\n", done.stderr
