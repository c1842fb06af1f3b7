import asyncio
import json
import pickle
import random
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pytest

import headcount_client
from headcount_client import (
    AccessError,
    AsyncClient,
    Client,
    ClientError,
    IndexNotServedError,
    LimitError,
    QueryError,
    UnavailableError,
)
from tests.http.corpus import NGRAMS, WORDS, count, fillers, plain_http, served

PATTERNS = ["raising * from", "w1 * * w2", "nope *", "* w3", "w1 * * w2", "w4 w5 *", "* w3"] * 2


@pytest.fixture(scope="module", params=[{}, {"max_queries": 2, "max_pairs": 3}], ids=str)
def client(request, news):
    """Once with each batch whole, and once with it in many chunks."""
    with served(news, **request.param) as (url, token), Client(url, token=token) as client:
        yield client


def test_counts_keep_order_through_repeats(client):
    counts = client.counts(PATTERNS)
    assert counts.dtype == np.int64
    assert counts.tolist() == [count(pattern) for pattern in PATTERNS]
    lists = [["2", "*", "3"], ("2", None, "3"), ["2", ["x", "y"], "3"], "2 * 3", ["2", "*", "3"]]
    assert client.counts(iter(lists)).tolist() == [1, 2, 1, 2, 1]


def test_top_keeps_order_through_repeats(client):
    for pattern, top in zip(PATTERNS, client.top(PATTERNS, 4), strict=True):
        assert top == (count(pattern), len(fillers(pattern)), fillers(pattern)[:4])
    assert client.top(["raising * from"], 5, among={"funds"})[-1].top == [(["funds"], 2)]


def test_pairs_keep_order_through_repeats(client):
    first = ["w2", "raising", "w1", "nope", "w2", "w7", "w1"]
    second = ["w1", "from", "w2", "w1", "w1", "w7", "w3"]
    pairs = client.pairs(first, second, k=3)
    for i, (one, other) in enumerate(zip(first, second, strict=True)):
        assert pairs.gaps[i].tolist() == [count(f"{one} {'* ' * gap}{other}") for gap in range(4)]
        assert (pairs.first_count[i], pairs.second_count[i]) == (count(one), count(other))
        patterns = f"* {one} {other}", f"{one} * {other}", f"{one} {other} *"
        for found, pattern in zip(
            (pairs.before, pairs.between, pairs.after), patterns, strict=True
        ):
            rows = range(found.offsets[i], found.offsets[i + 1])
            listed = [([pairs.words[found.word[row]]], found.count[row]) for row in rows]
            assert listed == fillers(pattern)[:3]


def test_pairs_take_numbers(client):
    first, second = np.array([[9, 3, 9, 30, 0], [1, 3, 1, 2, 39]], np.uint8)
    pairs = client.pairs(first, second, words=WORDS, max_gap=0)
    expected = [[count(f"w{one} w{other}")] for one, other in zip(first, second, strict=True)]
    assert pairs.gaps.tolist() == expected
    assert pairs.between.offsets.tolist() == [0] * 6
    with pytest.raises(QueryError, match="query 1: -1 is outside"):
        client.pairs([0, -1], [0, 0], words=WORDS)


def test_empty_batches(client):
    assert client.counts([]).shape == (0,)
    assert list(client.top([], 3)) == []
    assert client.pairs([], [], k=2).gaps.shape == (0, 4)


def test_an_error_gives_the_callers_position(client):
    with pytest.raises(QueryError, match=r"query 5: .*length 6") as caught:
        client.counts(["a", "a", "b", "c", "b", "a b c d e f", "a b c d e f"])
    assert caught.value.position == 5
    with pytest.raises(QueryError, match="list of queries"):
        client.counts("word")


def test_explain(client):
    answers = client.explain(["nope", "door-handle", "nope"], tokenize=True)
    assert answers[0] == answers[2] == (0, "the index has no word “nope”", ["nope"])
    assert answers[1] == (1, None, ["door", "-", "handle"])


def test_a_million_queries_in_one_call(service):
    generator, steps = random.Random(2), []
    ngrams = [tuple(generator.choices(WORDS, k=4)) for _ in range(250_000)]
    queries = [" ".join(ngram) for ngram in ngrams] * 4
    with Client(service[0], token=service[1]) as client:
        counts = client.counts(queries, progress=lambda *step: steps.append(step))
    assert counts.tolist() == [NGRAMS[4][ngram] for ngram in ngrams] * 4
    assert len(steps) == 3
    assert steps[-1] == (len(set(queries)),) * 2


@pytest.mark.parametrize("limit", [{"max_body_bytes": 250}, {"max_rows": 2000}], ids=str)
def test_a_batch_past_a_limit_is_split(news, limit):
    patterns = [f"{word} * *" for word in WORDS]
    with served(news, **limit) as (url, token), Client(url, token=token) as client:
        assert client.top(patterns, 1).total.tolist() == [count(p) for p in patterns]
        with pytest.raises(LimitError):
            client.top(["* * * * *" + " " * 300], 1)


def test_the_async_client_gives_the_same_answers(client, service):
    async def ask():
        async with AsyncClient(service[0], token=service[1]) as other:
            return await asyncio.gather(
                other.counts(PATTERNS), other.top(PATTERNS, 2), other.pairs(["w1"], ["w2"])
            )

    counts, tops, pairs = asyncio.run(ask())
    assert counts.tolist() == client.counts(PATTERNS).tolist()
    assert list(tops) == list(client.top(PATTERNS, 2))
    assert pairs.gaps.tolist() == client.pairs(["w1"], ["w2"]).gaps.tolist()


def test_choosing_an_index(news, pruned, monkeypatch):
    with served(news, pruned) as (url, token):
        monkeypatch.setenv("HEADCOUNT_URL", url)
        monkeypatch.setenv("HEADCOUNT_TOKEN", token)
        with Client() as client, pytest.raises(IndexNotServedError, match=r"news.*pruned"):
            client.info()
        with Client(f"{url}/?index=pruned") as client:
            info = client.info()
            assert (info.lowercase, info.orders[3].min_count) == (True, 3)
            assert [index.name for index in client.indexes()] == ["news", "pruned"]
        with Client(fingerprint=info.fingerprint) as client:
            assert client.info().name == "pruned"
        with (
            Client(fingerprint="f00d") as client,
            pytest.raises(IndexNotServedError, match=f"f00d.*{info.fingerprint}"),
        ):
            client.counts(["a"])


def test_a_client_can_be_sent_to_another_process(client):
    client.info()
    with pickle.loads(pickle.dumps(client)) as copy:
        assert copy.counts(["raising * from"]) == [8]


def test_a_private_service_keeps_others_out(service):
    with Client(service[0]) as client, pytest.raises(AccessError, match="HEADCOUNT_TOKEN"):
        client.info()


def test_a_service_that_is_down_is_a_clear_error():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{reserved.getsockname()[1]}"
        with Client(url) as client, pytest.raises(UnavailableError, match=url):
            client.counts(["a"])


def test_a_server_that_does_not_say_what_is_exact_is_a_clear_error(service):
    with plain_http(*service) as http:
        reply = http.get("/v1/indexes").json()
    del reply["indexes"][0]["orders"]["1"]["exact"]

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.send_header("content-type", "application/json")
            self.end_headers()
            self.wfile.write(json.dumps(reply).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with (
            Client(f"http://127.0.0.1:{server.server_port}") as client,
            pytest.raises(ClientError, match="without 'exact'; upgrade the server"),
        ):
            client.info()


def test_the_client_needs_nothing_else_of_headcount():
    loaded = "import sys, headcount_client; print(*{m.split('.')[0] for m in sys.modules})"
    modules = set(subprocess.check_output([sys.executable, "-c", loaded], text=True).split())
    assert {m for m in modules if m.startswith("headcount")} == {"headcount_client"}
    assert not modules & {"pydantic", "numba"}
    public = {name for name in dir(headcount_client) if name[0].isupper()}
    assert public == set(headcount_client.__all__)
