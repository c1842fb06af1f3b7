import itertools
import re
import socket
import tracemalloc
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from headcount_client import Client, UnavailableError
from headcount_common.errors import HeadcountError
from headcount_common.serving.problems import STATUS
from headcount_common.serving.settings import Settings, read_settings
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


def connect(url):
    return socket.create_connection(("127.0.0.1", httpx.URL(url).port), timeout=30)


def test_endless_headers_are_refused_before_they_are_read(service):
    with connect(service[0]) as connection:
        connection.sendall(b"GET /v1/indexes HTTP/1.1\r\nHost: localhost\r\n")
        with pytest.raises(ConnectionError):
            connection.sendall(b"X-Filler: " + b"a" * 50_000_000)
    with plain_http(*service) as http:
        assert http.get("/v1/indexes", headers={"x-filler": "a" * 100_000}).status_code == 200


def test_headers_just_past_the_limit_get_an_error_that_names_it(news):
    with served(news, max_header_bytes=1000) as service, plain_http(*service) as http:
        response = http.get("/v1/indexes", headers={"x-filler": "a" * 1000})
    assert response.status_code == 431
    assert "max_header_bytes" in response.json()["error"]["message"]


@pytest.mark.parametrize("sent", [b"", b"GET /healthz HTTP/1.1\r\nHost: loc"])
def test_a_stall_before_the_end_of_the_headers_is_closed(news, sent):
    with served(news, stall_seconds=0.3) as (url, _), connect(url) as connection:
        connection.sendall(sent)
        with suppress(ConnectionResetError):
            assert connection.recv(100) == b""


def test_an_endless_string_is_refused_before_it_is_tokenized(http):
    response = http.post("/v1/counts", json={"queries": ["a-" * 10**6], "tokenize": True})
    assert "to be tokenized may have" in response.json()["error"]["message"]


def test_tokenizing_is_charged_as_work(limited):
    response = limited.post("/v1/counts", json={"queries": ["a" * 99], "tokenize": True})
    assert response.json()["error"]["code"] == "work_limit"


def test_finding_the_strings_to_tokenize_is_charged_too(make_index):
    index = make_index(["Otters swim."], tokenized=False)
    with served(index, max_rows=10_000) as service, plain_http(*service) as http:
        word = "a-" * 100 + "a"
        as_string = http.post("/v1/counts", json={"queries": [word]})
        as_list = http.post("/v1/counts", json={"queries": [[word]]})
    assert as_string.json()["error"]["code"] == "work_limit"
    assert as_list.json()["counts"] == [0]


def test_the_spellings_of_a_word_are_charged_before_they_are_listed(make_index):
    spellings = map("".join, itertools.product(*zip("abcdefghij", "ABCDEFGHIJ", strict=True)))
    with served(make_index(spellings)) as service, plain_http(*service) as http:
        one = {"queries": ["abcdefghij"], "ignore_case": True}
        assert http.post("/v1/counts", json=one).json()["counts"] == [1024]
        tracemalloc.start()
        response = http.post("/v1/counts", json=one | {"queries": ["abcdefghij"] * 30_000})
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert response.json()["error"]["code"] == "work_limit"
    assert peak < 50 << 20


def half_a_request(url, token):
    connection = connect(url)
    head = f"Host: localhost\r\nAuthorization: Bearer {token}\r\nContent-Length: 99\r\n"
    connection.sendall(f"POST /v1/counts HTTP/1.1\r\n{head}Expect: 100-continue\r\n\r\n".encode())
    assert connection.recv(100).startswith(b"HTTP/1.1 100")  # So it has been let in.
    connection.sendall(b"{")
    return connection


def test_past_the_requests_in_flight_comes_429_which_the_client_waits_out(news):
    with (
        served(news, max_requests_each=1, stall_seconds=1.5) as (url, token),
        plain_http(url, token) as http,
    ):
        http.get("/healthz")
        with half_a_request(url, token) as stalled:
            assert http.get("/v1/indexes").status_code == 429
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
        default = "none" if field.default in ([], None) else f"{field.default:,}"
        default = {"preload_bytes": "a quarter of memory", "threads": "the cores"}.get(
            name, default
        )
        assert f"| `{name.upper()}` | {default} |" in manual
    for name in [*http.get("/openapi.json").json()["paths"], *STATUS]:
        assert f"{name}`" in manual
