"""What operators do to the files of an index, while a real server answers from them."""

import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event

import pytest

from headcount_client import Client
from headcount_service.library.versions import install, retire
from headcount_service.store.files import DATA_FILE
from headcount_service.store.manifest import read_manifest
from tests.http.corpus import MANY, MANY_COUNTS, plain_http
from tests.support.servers import ServerProcess, wait_until

PRUNED_COUNTS = [count if count >= 3 else 0 for count in MANY_COUNTS]


@pytest.fixture(scope="module")
def server(news, tmp_path_factory):
    library = tmp_path_factory.mktemp("library")
    install(news, library, "first")
    with ServerProcess.counts(library, "--workers", 1) as server:
        server.library = library
        yield server


@pytest.fixture
def folder(server, news, request):
    """A served copy of `news`, under a name of its own."""
    folder = shutil.copytree(news, server.library / request.node.originalname)
    with plain_http(server.url) as http:
        http.get("/v1/counts", params={"q": "debt", "index": folder.name}).raise_for_status()
    return folder


@contextmanager
def repeating(*calls):
    """Makes each call over and over while the block runs, and once after it."""
    finished = Event()

    def repeat(call):
        while not finished.is_set():
            call()
        call()

    with ThreadPoolExecutor(len(calls)) as pool:
        running = [pool.submit(repeat, call) for call in calls]
        try:
            yield
        finally:
            finished.set()
        for calling in running:
            calling.result()


def files_held(server):
    """Each process's open and mapped files, deleted ones too."""
    return {
        process.pid: {
            *(region.path for region in process.memory_maps()),
            *(
                os.path.realpath(f"/proc/{process.pid}/fd/{number}")
                for number in os.listdir(f"/proc/{process.pid}/fd")  # noqa: PTH208
            ),
        }
        for process in server.processes()
    }


def test_a_backup_copied_over_an_index_fails_no_call(server, folder, news):
    with Client(server.url, index=folder.name) as client:

        def ask(size):
            assert client.counts(MANY[:size]).tolist() == MANY_COUNTS[:size]

        with repeating(lambda: ask(1), lambda: ask(len(MANY))):
            for _ in range(20):
                subprocess.run(["cp", *news.iterdir(), folder], check=True)
    server.check_alive()


def test_another_index_copied_over_it_never_answers_in_its_name(server, folder, news, pruned):
    right = {read_manifest(news).fingerprint: MANY_COUNTS}
    right[new := read_manifest(pruned).fingerprint] = PRUNED_COUNTS
    with plain_http(server.url) as http:

        def ask():
            reply = http.post("/v1/counts", json={"queries": MANY, "index": folder.name})
            if reply.status_code == 503:
                return None
            answered = reply.raise_for_status().json()["index"]["fingerprint"]
            assert reply.json()["counts"] == right[answered]
            return answered

        with repeating(ask, ask):
            for index in [pruned, news] * 10 + [pruned]:
                subprocess.run(["cp", *index.iterdir(), folder], check=True)
        wait_until(lambda: ask() == new)


@pytest.mark.skipif(not shutil.which("rsync"), reason="needs rsync")
def test_under_rsync_the_old_version_serves_until_the_new_is_whole(server, folder, pruned):
    with Client(server.url, index=folder.name, retries=0) as job:

        def ask_as_before():
            assert job.counts(MANY).tolist() == MANY_COUNTS

        def ask_afresh():
            with Client(server.url, index=folder.name, retries=0) as newcomer:
                found = newcomer.counts(MANY).tolist()
            assert found in (MANY_COUNTS, PRUNED_COUNTS)
            return found

        ask_as_before()
        with repeating(ask_as_before, ask_afresh):
            # File by file, so that the folder is seen half old and half new.
            for file in sorted(pruned.iterdir()):
                subprocess.run(["rsync", "-a", file, folder], check=True)
                ask_afresh()
        assert ask_afresh() == PRUNED_COUNTS


def test_a_version_that_left_its_folder_is_answered_by_workers_old_and_new(server, folder, pruned):
    with Client(server.url, index=folder.name) as job:
        job.info()
        shutil.rmtree(folder)
        shutil.copytree(pruned, folder)
        assert job.counts(MANY).tolist() == MANY_COUNTS
        for worker in server.workers():
            worker.kill()
        assert job.counts(MANY).tolist() == MANY_COUNTS
    mapped = [region.path for region in server.processes()[0].memory_maps()]
    assert not any(DATA_FILE in path for path in mapped)


def test_retiring_a_version_frees_its_disk(server, news, pruned):
    old = install(news, server.library, "retired").fingerprint
    with Client(server.url, index="retired") as client:
        assert client.counts(MANY).tolist() == MANY_COUNTS
        assert client.counts(["debt"]) == [3]

    def holders():
        held = files_held(server).items()
        return {pid for pid, paths in held if any(f"retired@{old}" in path for path in paths)}

    assert len(holders()) > 1
    install(pruned, server.library, "retired")
    retire(server.library, "retired", old)
    wait_until(lambda: not holders())
