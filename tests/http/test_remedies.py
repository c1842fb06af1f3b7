"""Each remedy that starting or reaching a server offers, followed."""

import os
import shutil
import socket
import subprocess
import sys

import pytest

import headcount
from headcount_client import AccessError, Client, UnavailableError
from headcount_common.cores import memory_bytes
from headcount_common.serving import workers
from headcount_service.http import private_service
from headcount_service.starter import starter_index
from headcount_service.store.files import DATA_FILE
from tests.http.corpus import plain_http, served
from tests.support.servers import HEADCOUNT, ServerProcess


def run(*command, **variables):
    command = list(map(str, command))
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)


def test_the_token_goes_where_the_error_says(service, monkeypatch):
    url, token = service
    with Client(url) as client, pytest.raises(AccessError, match="set HEADCOUNT_TOKEN"):
        client.info()
    monkeypatch.setenv("HEADCOUNT_TOKEN", token)
    with Client(url) as client:
        assert client.counts(["debt"]) == [3]
    with Client(url, token="old") as client, pytest.raises(AccessError, match="give your token"):
        client.info()


def test_serve_is_mended_step_by_step(news, pruned, tmp_path):
    twin = shutil.copytree(pruned, tmp_path / "news")
    assert "rename one's folder" in run(HEADCOUNT, "serve", news, twin).stderr
    twin = twin.rename(tmp_path / "other")
    assert "no manifest.json" in run(HEADCOUNT, "serve", news, tmp_path / "othr").stderr
    with socket.socket() as taken:
        taken.bind(("127.0.0.1", 0))
        port = taken.getsockname()[1]
        assert "another --host or --port" in run(HEADCOUNT, "serve", news, "--port", port).stderr
        client = Client(f"http://127.0.0.1:{port}", index="other", retries=0)
        with pytest.raises(UnavailableError, match="`headcount serve` is running there"):
            client.info()
    with ServerProcess(HEADCOUNT, "serve", news, twin, "--port", port, "--workers", 1), client:
        assert client.counts(["debt"]) == [3]


def test_the_servers_refusals(news, pruned):
    def message(path, **headers):
        return http.get(path, headers=headers).json().get("error", {}).get("message")

    with served(news, pruned, allowed_hosts=["a.example"]) as service, plain_http(*service) as http:
        assert "HEADCOUNT_ALLOWED_HOSTS" in message("/v1/indexes", host="b.example")
        assert message("/v1/indexes", host="a.example") is None
        assert message("/v1/counts?q=a").endswith('name an "index": news, pruned')
        assert message("/v1/counts?q=a&index=pruned") is None
        assert "/docs lists them" in message("/v1/count")
        assert http.get("/docs").status_code == 200


def test_names_need_their_library(news, headcount, tmp_path):
    for name in "one", "other":
        shutil.copytree(news, tmp_path / name)
    assert "give --counts" in headcount("keywords", "one", "other").error
    assert not headcount("keywords", "one", "other", "--counts", tmp_path).error


def test_numba_must_compile(news):
    command = HEADCOUNT, "query", "debt", "--counts", news
    refusal = run(*command, NUMBA_DISABLE_JIT="1").stderr
    assert refusal.startswith("headcount: NUMBA_DISABLE_JIT is set") and "set it to 0" in refusal
    assert "3" in run(*command, NUMBA_DISABLE_JIT="0").stdout.split()


def test_a_starter_that_was_cut_short_is_unpacked_again(tmp_path, monkeypatch):
    sound = starter_index()
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    cut = shutil.copytree(sound, tmp_path / "headcount" / sound.parent.name / sound.name)
    os.truncate(cut / DATA_FILE, 8192)
    with headcount.connect() as counts, headcount.connect(sound) as right:
        assert counts.counts(["of the"]) == right.counts(["of the"]) > 0


def test_a_client_waits_for_a_worker_that_is_slow_to_start(news, monkeypatch):
    monkeypatch.setattr(workers, "SECONDS_TO_AWAIT_A_WORKER", 0.01)
    with private_service(news, 1) as (url, token), plain_http(url, token) as http:
        assert "compiling" in http.get("/v1/counts?q=debt").json()["error"]["message"]
        with Client(url, token=token, retries=1) as client:
            assert client.counts(["debt"]) == [3]


@pytest.mark.parametrize("file", ["memory.max", "memory/memory.limit_in_bytes"])
def test_a_containers_memory(tmp_path, file):
    whole = memory_bytes(tmp_path)
    (tmp_path / "memory").mkdir()
    for limit, expected in ("max", whole), (2**63 - 4096, whole), (1 << 28, 1 << 28):
        (tmp_path / file).write_text(f"{limit}\n")
        assert memory_bytes(tmp_path) == expected


def test_the_cores_are_joblibs_which_is_imported_late():
    script = """if True:
        import sys, headcount.cli.main, headcount_service.http
        from headcount_common.cores import core_count
        print("joblib" in sys.modules, core_count())
    """
    assert run(sys.executable, "-c", script, LOKY_MAX_CPU_COUNT="1").stdout == "False 1\n"
