"""`headcount serve` as a lab runs it: real processes, tokens, logs and signals."""

import os
import shutil
import signal
import socket
import stat
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import httpx
import psutil
import pytest

from headcount_client import AccessError, Client
from headcount_common.errors import HeadcountError
from headcount_common.serving.access import Access
from headcount_common.serving.bearer_tokens import add_token, read_grants
from headcount_common.serving.server import choose_access
from headcount_service.store.manifest import read_manifest
from tests.http.corpus import MANY, MANY_COUNTS, WORDS, count, plain_http
from tests.support.bad_requests import bad_requests
from tests.support.servers import HEADCOUNT, ServerProcess, wait_until


def long_job(queries):
    return {"index": "news", "queries": [[None, WORDS, None, None, WORDS]] * queries, "k": 1}


@pytest.fixture(scope="module")
def lab(news, pruned, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    token = add_token(folder / "tokens.json", "ada")
    shutil.copytree(pruned, folder / "pruned")
    arguments = news, folder / "pruned", "--tokens", folder / "tokens.json"
    env = {
        "HEADCOUNT_CORS_ORIGINS": "https://lab.example",
        "HEADCOUNT_ALLOWED_HOSTS": "counts.lab.example",
        "HEADCOUNT_MAX_ROWS": str(10**12),
    }
    with ServerProcess.counts(*arguments, env=env) as server:
        server.folder, server.token = folder, token
        yield server


@pytest.fixture
def ada(lab):
    with plain_http(lab.url, lab.token) as http:
        wait_until(lambda: "headcount_workers 3.0" in http.get("/metrics").text, 60)
        yield http


def tokens(lab, *arguments):
    command = [HEADCOUNT, "tokens", *arguments, "--tokens", lab.folder / "tokens.json"]
    return subprocess.check_output(command, text=True).strip()


def cpu_seconds(server):
    return sum(worker.cpu_times().user for worker in server.workers())


def wait_for_work(server):
    before = cpu_seconds(server)
    wait_until(lambda: cpu_seconds(server) > before + 0.1)


def test_another_address_needs_tokens_or_the_flag():
    with pytest.raises(HeadcountError, match=r"--tokens FILE.*--open"):
        choose_access("0.0.0.0", None, False)
    assert choose_access("0.0.0.0", None, True) == Access(False, None)
    assert choose_access("::1", None, False) == Access(True, None)


def test_the_host_header_is_checked(ada):
    hosts = {"localhost:1": 200, "[::1]:8470": 200, "Counts.Lab.example": 200}
    hosts |= {"other.example": 400, "127.0.0.1.other.example": 400, "localhost@other.example": 400}
    assert {h: ada.get("/v1/indexes", headers={"host": h}).status_code for h in hosts} == hosts


def test_only_health_and_the_page_need_no_token(lab):
    with plain_http(lab.url) as http:
        for path in ("/v1/indexes", "/v1/counts?q=a", "/v1/top?q=a", "/metrics"):
            assert http.get(path).status_code == 401
        assert http.post("/v1/pairs").headers["www-authenticate"] == "Bearer"
        for path in ("/", "/docs", "/healthz", "/readyz"):
            assert http.get(path).status_code == 200


def test_a_token_is_made_limited_and_revoked_while_serving(lab, ada):
    token = tokens(lab, "add", "ben", "--index", "pruned")
    assert tokens(lab, "list") == "ada\tall indexes\nben\tpruned"
    assert token not in (lab.folder / "tokens.json").read_text()
    assert stat.S_IMODE((lab.folder / "tokens.json").stat().st_mode) == 0o600
    hidden = ada.get("/v1/counts?q=a&index=news").json()["index"]["fingerprint"]
    with Client(lab.url, token=token) as client, plain_http(lab.url, token) as http:
        assert [index.name for index in client.indexes()] == ["pruned"]
        for choice in ({"index": "news"}, {"fingerprint": hidden}):
            for queries in (["a"], MANY):
                assert (
                    http.post("/v1/counts", json={"queries": queries, **choice}).status_code == 404
                )
        assert client.counts(["debt"]) == [3]
        tokens(lab, "revoke", "ben")
        with pytest.raises(AccessError, match="revoked"):
            client.counts(["debt"])


def test_token_edits_lose_nothing(tmp_path):
    names = [f"person{number}" for number in range(16)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda name: add_token(tmp_path / "tokens", name), names))
    assert read_grants(tmp_path / "tokens").people.keys() == set(names)
    (tmp_path / "thesis").write_text("mine")
    with pytest.raises(HeadcountError, match="not a file of"):
        add_token(tmp_path / "thesis", "ada")
    assert (tmp_path / "thesis").read_text() == "mine"


def test_nobody_gets_in_while_the_token_file_is_missing(lab, ada):
    away = (lab.folder / "tokens.json").rename(lab.folder / "away")
    status = ada.get("/v1/indexes").status_code
    away.rename(lab.folder / "tokens.json")
    assert (status, ada.get("/v1/indexes").status_code) == (503, 200)


def test_cors_is_off_unless_set(ada, http):
    def allowed(server, origin):
        return server.get("/v1/indexes", headers={"origin": origin}).headers.get(
            "access-control-allow-origin"
        )

    assert allowed(http, "https://lab.example") is None
    assert allowed(ada, "https://other.example") is None
    assert allowed(ada, "https://lab.example") == "https://lab.example"


def test_logs_have_request_ids_and_neither_tokens_nor_queries(lab, ada):
    ada.get("/v1/counts?q=confidential&index=confidential")
    ada.get("/confidential", headers={"x-request-id": "confidential"})
    ada.post("/v1/top", json={"queries": ["confidential " * 9] * 999, "index": "news"})
    request_id = ada.get("/v1/counts?q=confidential&index=news").headers["x-request-id"]
    event = wait_until(lambda: [e for e in lab.events() if e.get("request_id") == request_id])[0]
    assert (event["person"], event["route"], event["status"]) == ("ada", "/v1/counts", 200)
    assert "confidential" not in lab.log + ada.get("/metrics").text
    assert lab.token not in lab.log
    assert 'headcount_requests_total{route="/v1/top",status="422"}' in ada.get("/metrics").text


def test_current_indexes_are_preloaded(lab, news, pruned):
    def preloaded():
        return {event["fingerprint"] for event in lab.events() if event["message"] == "preloaded"}

    both = {read_manifest(index).fingerprint for index in (news, pruned)}
    assert wait_until(lambda: preloaded() == both)


def test_a_small_request_that_needs_much_work_is_answered(ada):
    reply = ada.post("/v1/top", json={"index": "news", "queries": ["* * * * *"] * 40, "k": 50})
    assert [result["total"] for result in reply.json()["results"]] == [count("* * * * *")] * 40


def test_generated_bad_requests_are_refused(http):
    for bad in bad_requests(400):
        response = http.request(bad.method, bad.path, content=bad.body, headers=bad.headers)
        assert response.status_code // 100 == 4, bad.body[:200]
        assert response.json()["error"]["message"]


def test_work_stops_when_its_client_leaves(lab, ada):
    # Quick to read, and a billion rows to scan.
    endless = {"index": "news", "queries": ["* * * * *"] * 100_000, "k": 1, "among": ["debt"]}
    with ThreadPoolExecutor(1) as pool:
        job = pool.submit(ada.post, "/v1/top", json=endless, timeout=3)
        wait_for_work(lab)
        assert isinstance(job.exception(), httpx.ReadTimeout)

    def is_idle():
        before = cpu_seconds(lab)
        time.sleep(0.3)
        return cpu_seconds(lab) == before

    when_left = cpu_seconds(lab)
    wait_until(is_idle, 60)
    assert cpu_seconds(lab) < when_left + 1
    assert any(event.get("error") == "gone" for event in lab.events())


def test_killed_workers_are_replaced_and_the_client_retries(lab, ada):
    job, killed = long_job(500), lab.workers()
    job["queries"] = [[None, [*WORDS, str(i)], None, None, WORDS] for i in range(500)]
    with Client(lab.url, token=lab.token, index="news") as client, ThreadPoolExecutor(1) as pool:
        expected = client.top(job["queries"][:1], 1)[0]
        tops = pool.submit(client.top, job["queries"], 1)
        wait_for_work(lab)
        for worker in killed:
            worker.kill()
        assert list(tops.result()) == [expected] * 500
    assert any(event.get("status") == 503 and event["route"] == "/v1/top" for event in lab.events())


def test_a_folder_replaced_in_place_keeps_its_old_version(lab, news):
    with Client(lab.url, token=lab.token, index="pruned") as job:
        job.info()
        shutil.rmtree(lab.folder / "pruned")
        shutil.copytree(news, lab.folder / "pruned")
        with Client(lab.url, token=lab.token, index="pruned") as newcomer:
            assert newcomer.counts(MANY).tolist() == MANY_COUNTS
        assert job.counts(MANY).tolist() == [n if n >= 3 else 0 for n in MANY_COUNTS]


@pytest.mark.parametrize("stop", [signal.SIGTERM, signal.SIGINT])
def test_shutdown_finishes_requests_in_flight(news, stop):
    with (
        ServerProcess.counts(news, "--workers", 1) as server,
        plain_http(server.url) as http,
        ThreadPoolExecutor(1) as pool,
    ):
        workers = server.workers()
        job = pool.submit(http.post, "/v1/top", json=long_job(500))
        wait_for_work(server)
        # A terminal sends Ctrl-C to the whole process group.
        for process in server.processes():
            if os.getpgid(process.pid) == os.getpgid(server.process.pid):
                process.send_signal(stop)
        assert len(job.result().json()["results"]) == 500
        server.process.wait(30)
        assert not psutil.wait_procs(workers, 10)[1]
        assert "Traceback" not in server.log


def test_a_port_in_use_is_a_clear_error(news):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        command = [HEADCOUNT, "serve", news, "--port", str(taken.getsockname()[1])]
        result = subprocess.run(command, capture_output=True, text=True, timeout=120)
    assert result.returncode == 1
    assert result.stderr.splitlines()[-1].startswith("headcount: can't listen on 127.0.0.1")
