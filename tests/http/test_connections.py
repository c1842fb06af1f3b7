"""Requests and replies as they lie on the wire: early, late, in a row, and unread."""

import json
import socket
from http.client import parse_headers

import httpx
import pytest

from tests.http.corpus import count
from tests.support.servers import ServerProcess, wait_until

# Each is a megabyte of the reply, as a word that the index lacks.
LONG_WORDS = [letter * 1_000_000 for letter in "abcdefgh"]


@pytest.fixture(scope="module")
def server(news):
    limits = {"HEADCOUNT_STALL_SECONDS": "2"}
    with ServerProcess.counts(news, "--workers", 1, env=limits) as server:
        yield server


@pytest.fixture
def connection(server):
    with socket.socket() as connection:
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
        connection.settimeout(60)
        connection.connect(("127.0.0.1", httpx.URL(server.url).port))
        yield connection


def request(queries, header=b""):
    body = json.dumps({"queries": queries}).encode()
    head = b"POST /v1/counts HTTP/1.1\r\nHost: localhost\r\n%bContent-Length: %d\r\n\r\n"
    return head % (header, len(body)), body


def read_reply(stream):
    status, headers = int(stream.readline().split()[1]), parse_headers(stream)
    return status, json.loads(stream.read(int(headers.get("content-length", 0))) or "null")


def test_requests_in_a_row_are_answered_in_their_order(connection):
    patterns = ["debt", "raising * from", "a b c d e f g", "w1 *"]
    connection.sendall(b"".join(part for pattern in patterns for part in request([pattern])))
    with connection.makefile("rb") as stream:
        replies = [read_reply(stream) for _ in patterns]
    assert replies.pop(2)[0] == 422
    del patterns[2]
    assert [reply["counts"] for _, reply in replies] == [[count(pattern)] for pattern in patterns]


def test_a_body_may_wait_to_be_asked_for(connection):
    head, body = request(["debt"], b"Expect: 100-continue\r\n")
    with connection.makefile("rb") as stream:
        connection.sendall(head)
        assert read_reply(stream) == (100, None)
        connection.sendall(body)
        assert read_reply(stream)[1]["counts"] == [count("debt")]


def test_replies_of_every_size_come_whole(connection):
    with connection.makefile("rb") as stream:
        for words in [["x" * size] for size in range(65_000, 65_400, 7)] + [LONG_WORDS, ["y"]]:
            connection.sendall(b"".join(request(words)))
            assert sorted(read_reply(stream)[1]["unknown"]) == words


def test_a_client_that_stops_reading_is_given_up(server, connection):
    connection.sendall(b"".join(request(LONG_WORDS)))
    wait_until(lambda: any(event.get("error") == "stalled" for event in server.events()))
    with connection.makefile("rb") as stream:
        assert len(stream.read()) < sum(map(len, LONG_WORDS))
