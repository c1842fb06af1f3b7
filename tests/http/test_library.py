"""Indexes that come, go and break while the server runs."""

import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest

from headcount_client import Client, IndexNotServedError
from headcount_common.errors import HeadcountError
from headcount_service.catalog import versions as catalog
from headcount_service.errors import UnusableIndexError
from headcount_service.http import private_service
from headcount_service.library.places import installed
from headcount_service.library.versions import install, retire
from headcount_service.store.files import DATA_FILE
from headcount_service.store.manifest import read_manifest
from tests.http.corpus import plain_http, served
from tests.support.servers import wait_until

QUERY = {"q": "raising * from", "index": "main"}


@pytest.fixture
def library(news, tmp_path):
    install(news, tmp_path / "library", "main")
    return tmp_path / "library"


def test_replacing_fails_no_request_and_mixes_no_answers(library, news, pruned):
    right = {read_manifest(news).fingerprint: [8], read_manifest(pruned).fingerprint: [3]}
    finished = Event()

    def keep_asking(service):
        seen = set()
        with plain_http(*service) as http:
            while not finished.is_set():
                reply = http.get("/v1/counts", params=QUERY).raise_for_status().json()
                assert reply["counts"] == right[reply["index"]["fingerprint"]]
                seen.add(reply["index"]["fingerprint"])
        return seen

    with served(library) as service, plain_http(*service) as http, ThreadPoolExecutor(1) as pool:
        asking = pool.submit(keep_asking, service)
        try:
            for index in [pruned, news] * 15:
                version = install(index, library, "main")
                reply = http.get("/v1/counts", params=QUERY).json()
                assert reply["index"]["fingerprint"] == version.fingerprint
        finally:
            finished.set()
        assert asking.result() == right.keys()


def test_an_old_version_stays_until_it_is_retired(library, pruned):
    with served(library) as (url, token), Client(url, token=token) as job:
        old = job.info().fingerprint
        new = install(pruned, library, "main").fingerprint
        assert job.counts(["raising * from"]) == [8]
        with Client(url, token=token) as newcomer:
            assert newcomer.counts(["raising * from"]) == [3]
    assert {found[:3] for found in installed(library)} == {
        ("main", old, False),
        ("main", new, True),
    }
    with served(library) as (url, token), Client(url, token=token, fingerprint=old) as model:
        assert model.counts(["raising * from"]) == [8]
        with pytest.raises(HeadcountError, match="current version"):
            retire(library, "main", new)
        retire(library, "main", old)
        with pytest.raises(IndexNotServedError, match=f"{old}.*{new}"):
            model.counts(["raising * from"])


def test_names_come_and_go(library, pruned):
    with served(library) as service, plain_http(*service) as http:
        shutil.copytree(pruned, library / "extra")
        assert http.get("/v1/counts?q=raising").json()["error"]["code"] == "index_needed"
        assert http.get("/v1/counts?q=funds&index=extra").json()["counts"] == [0]
        retire(library, "extra", read_manifest(pruned).fingerprint, even_current=True)
        wait_until(lambda: http.get("/v1/counts?q=funds&index=extra").status_code == 404)


def test_installing_over_a_plain_folder_keeps_it(news, pruned, tmp_path):
    shutil.copytree(news, tmp_path / "main")
    install(pruned, tmp_path, "main")
    assert (tmp_path / f"main@{read_manifest(news).fingerprint}" / DATA_FILE).exists()
    (tmp_path / "notes").write_text("mine")
    with pytest.raises(UnusableIndexError):
        install(pruned, tmp_path, "notes")
    assert (tmp_path / "notes").read_text() == "mine"


def test_a_truncated_index_is_refused(news, pruned, tmp_path):
    folder, cut = (
        shutil.copytree(news, tmp_path / "main"),
        shutil.copytree(pruned, tmp_path / "cut"),
    )
    os.truncate(cut / DATA_FILE, 8192)
    with pytest.raises(UnusableIndexError, match="truncated"), private_service(cut):
        pass
    with pytest.raises(UnusableIndexError, match="truncated"):
        install(cut, tmp_path / "library", "main")
    with served(folder) as service, plain_http(*service) as http:
        assert http.get("/readyz").status_code == 200
        shutil.rmtree(folder)
        cut.rename(folder)
        assert http.get("/v1/counts", params=QUERY).json()["counts"] == [8]


def test_a_link_that_leads_nowhere_yet_keeps_its_version(library, monkeypatch):
    monkeypatch.setattr(catalog, "SECONDS_OF_GRACE", 0)
    with served(library) as service, plain_http(*service) as http:
        assert http.get("/readyz").status_code == 200
        (library / ".link").symlink_to("main@still-being-copied")
        (library / ".link").replace(library / "main")
        assert http.get("/v1/counts", params=QUERY).json()["counts"] == [8]


def test_a_repair_that_keeps_the_files_time_is_noticed(library, news):
    data = library / "main" / DATA_FILE
    data.write_bytes(data.read_bytes().replace(b'"contents"', b'"contexts"'))
    shutil.copystat(news / DATA_FILE, data)
    with served(library) as service, plain_http(*service) as http:
        assert http.get("/v1/counts", params=QUERY).json()["error"]["code"] == "damaged_index"
        shutil.copy2(news / DATA_FILE, data)
        wait_until(lambda: http.get("/v1/counts", params=QUERY).json().get("counts") == [8])


def test_a_copy_that_reaches_the_data_during_a_trial_leaves_it_listed(library, monkeypatch):
    try_out = catalog.Catalog._fault_in

    def cut_and_try_out(self, stamp):
        os.truncate(library / "main" / DATA_FILE, 8192)
        return try_out(self, stamp)

    with served(library) as service, plain_http(*service) as http:
        listed = http.get("/v1/indexes").json()["indexes"]
        monkeypatch.setattr(catalog.Catalog, "_fault_in", cut_and_try_out)
        (library / "main" / "manifest.json").touch()
        for _ in range(2):
            assert http.get("/v1/indexes").json().get("indexes") == listed


def test_an_index_that_is_cut_while_served_gives_errors(news, tmp_path, monkeypatch):
    folder = shutil.copytree(news, tmp_path / "main")
    with served(folder) as service, plain_http(*service) as http:
        assert http.get("/readyz").status_code == 200
        os.truncate(folder / DATA_FILE, 8192)

        def code():
            return http.get("/v1/counts", params=QUERY).json()["error"]["code"]

        assert code() == "index_moved"  # A copy begins like this.
        monkeypatch.setattr(catalog, "SECONDS_TO_SETTLE", 0)
        wait_until(lambda: code() == "damaged_index")
        assert (http.get("/readyz").status_code, http.get("/healthz").status_code) == (503, 200)


def test_a_damaged_block_gives_an_error_and_never_a_wrong_count(news, tmp_path, monkeypatch):
    monkeypatch.setattr(catalog, "SECONDS_TO_TRY", 0)
    monkeypatch.setattr(catalog, "SECONDS_TO_SETTLE", 0)
    folder = shutil.copytree(news, tmp_path / "main")
    body = {"queries": ["* * * * *", "* * * *", "* * *", "w1 * * * *"], "k": 10_000}
    sound, codes = (folder / DATA_FILE).read_bytes(), set()
    with served(folder) as service, plain_http(*service) as http:
        right = http.post("/v1/top", json=body).raise_for_status().content
        for offset in range(100, len(sound), len(sound) // 20):
            with (folder / DATA_FILE).open("r+b") as file:
                file.write(sound[:offset] + bytes([sound[offset] ^ 1]) + sound[offset + 1 :])
            response = http.post("/v1/top", json=body)
            if response.content != right:
                codes.add(response.json()["error"]["code"])
    assert codes == {"damaged_index"}
