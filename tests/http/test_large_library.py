"""A library of 1,000 indexes, under the usual limit of 1,024 open files."""

import os
import resource
import shutil
import subprocess
import sys

import pytest

from headcount_client import Client
from headcount_service.library.versions import install
from tests.http.corpus import plain_http, served
from tests.support.servers import HEADCOUNT, ServerProcess, wait_until

SIZE = 1000
NAMES = [f"part{number:04}" for number in range(SIZE)]
COUNTS = [1 + number % 2 for number in range(SIZE)]

pytestmark = pytest.mark.skipif(
    0 < resource.getrlimit(resource.RLIMIT_NOFILE)[1] < 4096, reason="needs 4,096 open files"
)


@pytest.fixture(scope="module")
def pair(make_index):
    return [make_index(["a b"] * times, order=2) for times in (1, 2)]


@pytest.fixture(scope="module")
def library(pair, tmp_path_factory):
    library = tmp_path_factory.mktemp("large")
    for name, times in zip(NAMES, COUNTS, strict=True):
        shutil.copytree(pair[times - 1], library / name)
    return library


def limited(*command, hard=4096):
    return "sh", "-c", f'ulimit -Sn 1024; ulimit -Hn {hard}; exec "$@"', "sh", *map(str, command)


def run(*command, **limits):
    done = subprocess.run(limited(*command, **limits), capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done


def test_serve(library, pair):
    command = limited(HEADCOUNT, "serve", library, "--port", 0, "--workers", 1)
    with ServerProcess(*command) as server, Client(server.url) as client:
        assert client.compare(["a b"]).counts.tolist() == [COUNTS]
        assert "refused" not in server.log
        # A worker that starts later is handed them all at once.
        for worker in server.workers():
            worker.kill()
        assert client.compare(["a b"]).counts.tolist() == [COUNTS]
        install(pair[1], library, NAMES[1])
        assert client.compare(["a b"]).counts.tolist() == [COUNTS]
        shutil.rmtree(library / NAMES[0])
        wait_until(lambda: len(client.indexes()) == SIZE - 1)
        shutil.copytree(pair[0], library / ".new").rename(library / NAMES[0])
        assert len(client.indexes()) == SIZE


def test_compare(library):
    rows = run(HEADCOUNT, "compare", "a b", "--counts", library).stdout.splitlines()[-SIZE:]
    assert [row.split("\t")[1:3] for row in rows] == [
        [name, str(times)] for name, times in zip(NAMES, COUNTS, strict=True)
    ]


def test_connect_gives_the_programs_limit_back(library):
    script = """if True:
        import resource, sys, headcount
        def limit():
            return resource.getrlimit(resource.RLIMIT_NOFILE)[0]
        with headcount.connect(sys.argv[1] + "/part0001") as counts:
            print(*counts.counts(["a b"]), limit())
        with headcount.connect(sys.argv[1]) as counts:
            print(counts.compare(["a b"]).counts.sum())
        print(limit())
    """
    assert run(sys.executable, "-c", script, library).stdout == f"2 1024\n{sum(COUNTS)}\n1024\n"


def test_a_hard_limit_that_is_too_low_is_named_and_what_fits_is_served(library):
    command = limited(HEADCOUNT, "serve", library, "--port", 0, "--workers", 1, hard=1024)
    with ServerProcess(*command) as server, plain_http(server.url) as http:
        assert http.get(f"/v1/counts?q=a&index={NAMES[0]}").json()["counts"] == [1]
        message = http.get(f"/v1/counts?q=a&index={NAMES[-1]}").json()["error"]["message"]
    assert "ulimit -Hn" in message and "damaged" not in message


@pytest.mark.skipif(sys.platform != "linux", reason="needs names that are not UTF-8")
def test_no_odd_folder_keeps_the_others_from_being_served(pair, tmp_path):
    for name in "sound", os.fsdecode(b"caf\xe9"), "list", "folder", "pipe":
        shutil.copytree(pair[0], tmp_path / name)
    (tmp_path / "list" / "manifest.json").write_text("[]")
    for name, make in ("folder", os.mkdir), ("pipe", os.mkfifo):
        (tmp_path / name / "data.mdb").unlink()
        make(tmp_path / name / "data.mdb")
    (tmp_path / "loop").symlink_to("loop")
    with served(tmp_path) as service, plain_http(*service) as http:
        assert [index["name"] for index in http.get("/v1/indexes").json()["indexes"]] == ["sound"]
        assert http.get("/v1/counts?q=a").json()["counts"] == [1]
        message = http.get("/v1/counts?q=a&index=list").json()["error"]["message"]
    assert "list/manifest.json is damaged" in message and str(tmp_path) not in message
