import re
import socket
from pathlib import Path

import httpx
import pytest

from benchmarks.servers import wait_until
from headcount_client import Client, UnavailableError
from headcount_serving.problems import STATUS
from headcount_serving.settings import Settings, read_settings
from headcount_text.errors import HeadcountError
from tests.http.corpus import plain_http, served

DOCS = Path(__file__).parents[2] / "docs"
LIMITS = {
    "max_body_bytes": 2000,
    "max_query_bytes": 1000,
    "max_json_values": 100,
    "max_queries": 5,
    "max_pairs": 5,
    "max_k": 100,
    "max_rows": 5000,
    "max_fillers": 60,
    "max_reply_bytes": 1000,
}


@pytest.fixture(scope="module")
def limited(news):
    with served(news, **LIMITS) as service, plain_http(*service) as http:
        yield http


@pytest.mark.parametrize(
    ("path", "body", "status", "cause"),
    [
        ("/v1/counts", {"queries": ["a" * 2000]}, 413, "max_body_bytes"),
        ("/v1/top", {"queries": ["a" * 1000]}, 413, "max_query_bytes"),
        ("/v1/counts", {"queries": [[[]] * 100]}, 413, "max_json_values"),
        ("/v1/counts", {"queries": ["a"] * 6}, 413, "max_queries"),
        ("/v1/pairs", {"first": ["a"] * 6, "second": ["a"] * 6}, 413, "max_pairs"),
        ("/v1/top", {"queries": ["a *"], "k": 101}, 422, "max_k"),
        ("/v1/top", {"queries": ["* * * * *"], "k": 1}, 422, "5,000 rows"),
        ("/v1/top", {"queries": ["w1 *", "w2 *"], "k": 40}, 422, "60 fillers"),
        ("/v1/top", {"queries": ["w1 *"], "k": 40}, 422, "max_reply_bytes"),
    ],
)
def test_each_limit_refuses_and_names_itself(limited, path, body, status, cause):
    response = limited.post(path, json=body)
    assert response.status_code == status
    assert cause in response.json()["error"]["message"]


def test_a_batch_at_the_limit_is_answered(limited):
    assert limited.post("/v1/counts", json={"queries": ["debt"] * 5}).json()["counts"] == [3] * 5


def test_a_chunked_body_is_limited_too(limited):
    assert limited.post("/v1/counts", content=iter([b" " * 500] * 5)).status_code == 413


def half_a_request(url, token):
    connection = socket.create_connection(("127.0.0.1", httpx.URL(url).port), timeout=30)
    head = f"Host: localhost\r\nAuthorization: Bearer {token}\r\nContent-Length: 99\r\n\r\n"
    connection.sendall(f"POST /v1/counts HTTP/1.1\r\n{head}{{".encode())
    return connection


def test_past_the_requests_in_flight_comes_429_which_the_client_waits_out(news):
    with (
        served(news, max_requests_each=1, stall_seconds=1.5) as (url, token),
        plain_http(url, token) as http,
    ):
        http.get("/healthz")
        with half_a_request(url, token) as stalled:
            wait_until(lambda: http.get("/v1/indexes").status_code == 429)
            assert http.get("/v1/indexes").headers["retry-after"] == "1"
            assert http.get("/healthz").status_code == 200
            with Client(url, token=token, retries=0) as client, pytest.raises(UnavailableError):
                client.info()
            with Client(url, token=token, retries=1) as client:
                assert client.counts(["debt"]) == [3]
            assert stalled.recv(100).startswith(b"HTTP/1.1 408")
        refusals = re.search(r'indexes",status="429"} (\d+)', http.get("/metrics").text)
        assert int(refusals[1]) <= 5  # The client came back once a second, as it was told.


def test_settings_come_from_the_environment(monkeypatch):
    monkeypatch.setenv("HEADCOUNT_CORS_ORIGINS", "https://a.example, https://b.example")
    assert read_settings().cors_origins == ["https://a.example", "https://b.example"]
    monkeypatch.setenv("HEADCOUNT_MAX_K", "many")
    with pytest.raises(HeadcountError, match="HEADCOUNT_MAX_K is 'many'"):
        read_settings()


def test_every_setting_route_and_error_is_documented(http):
    manual = (DOCS / "server.md").read_text() + (DOCS / "queries.md").read_text()
    for name, field in Settings.model_fields.items():
        default = "none" if field.default == [] else f"{field.default:,}"
        default = "a quarter of memory" if name == "preload_bytes" else default
        assert f"| `{name.upper()}` | {default} |" in manual
    for name in [*http.get("/openapi.json").json()["paths"], *STATUS]:
        assert f"{name}`" in manual
