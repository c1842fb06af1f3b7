"""Both clients against servers that speak HTTP in every way that a proxy may, or break off."""

import asyncio
import socketserver
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import parse_headers

import pytest

from headcount_client import AsyncClient, Client, UnavailableError, _transports

BODY = b'{"indexes": [], "limits": {}}'
OK = b"HTTP/1.1 200 OK\r\n"
WHOLE = OK + b"Content-Length: %d\r\n\r\n%b" % (len(BODY), BODY)
CHUNKS = OK + b"Transfer-Encoding: chunked\r\n\r\n1\r\n{\r\n%x\r\n%b\r\n" % (
    len(BODY) - 1,
    BODY[1:],
)


@contextmanager
def server_saying(reply, *, hangs_up, farewell=b""):
    """Yields its URL, and a list of its connections. The reply goes byte by byte."""
    connections = []

    class Handler(socketserver.StreamRequestHandler):
        disable_nagle_algorithm = True

        def handle(self):
            connections.append(self.client_address)
            while self.rfile.readline():
                parse_headers(self.rfile)
                self.wfile.writelines(bytes([byte]) for byte in reply)
                if hangs_up:
                    if farewell and self.rfile.readline():  # As if the two had crossed.
                        self.wfile.write(farewell)
                    return

    class Server(socketserver.ThreadingTCPServer):
        request_queue_size = 256

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://localhost:{server.server_address[1]}", connections
        finally:
            server.shutdown()


def ask_waiting(url, times, **options):
    with Client(url, retries=0, **options) as client:
        return [client.indexes() for _ in range(times)]


def ask_awaiting(url, times, **options):
    async def ask():
        async with AsyncClient(url, retries=0, **options) as client:
            return [await client.indexes() for _ in range(times)]

    return asyncio.run(ask())


@pytest.fixture(params=[ask_waiting, ask_awaiting])
def ask(request):
    return request.param


@pytest.mark.parametrize(
    "reply",
    [WHOLE, CHUNKS + b"0\r\n\r\n", b"HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n" + WHOLE],
)
def test_one_connection_serves_for_many_replies(ask, reply):
    with server_saying(reply, hangs_up=False) as (url, connections):
        assert ask(url, 3) == [[], [], []]
    assert len(connections) == 1


@pytest.mark.parametrize(
    "reply", [WHOLE, OK + b"\r\n" + BODY, WHOLE.replace(OK, OK + b"Connection: close\r\n")]
)
def test_a_connection_that_the_server_closed_costs_no_retry(ask, reply):
    with server_saying(reply, hangs_up=True) as (url, connections):
        assert ask(url, 3) == [[], [], []]
    assert len(connections) == 3


def test_a_proxy_may_close_an_idle_connection_with_a_408(ask):
    farewell = b"HTTP/1.1 408 Request Timeout\r\nConnection: close\r\n\r\n"
    with server_saying(WHOLE, hangs_up=True, farewell=farewell) as (url, _):
        assert ask(url, 2) == [[], []]


def test_a_connection_that_was_idle_for_long_is_not_used(ask, monkeypatch):
    monkeypatch.setattr(_transports, "SECONDS_IDLE", 0)
    with server_saying(WHOLE, hangs_up=False) as (url, connections):
        ask(url, 2)
    assert len(connections) == 2


@pytest.mark.parametrize("reply", [b"", OK, WHOLE[:-1], CHUNKS])
def test_a_reply_that_breaks_off_is_no_answer(ask, reply):
    with (
        server_saying(reply, hangs_up=True) as (url, _),
        pytest.raises(UnavailableError, match="hung up"),
    ):
        ask(url, 1)


def test_another_protocol_is_a_clear_error(ask):
    with (
        server_saying(b"S", hangs_up=True) as (url, _),
        pytest.raises(UnavailableError, match=r"not HTTP.*check the address"),
    ):
        ask(url, 1)


def test_silence_times_out(ask):
    with (
        server_saying(WHOLE[:-1], hangs_up=False) as (url, _),
        pytest.raises(UnavailableError, match=r"timed out.*it is running"),
    ):
        ask(url, 1, timeout=0.05)


def test_a_closed_port_is_a_clear_error(ask):
    with server_saying(WHOLE, hangs_up=False) as (url, _):
        pass
    with pytest.raises(UnavailableError, match="check the address"):
        ask(url, 1)


def test_an_interrupt_within_the_parser_is_not_taken_for_a_bad_reply(monkeypatch):
    def interrupt(*given):
        raise KeyboardInterrupt

    monkeypatch.setattr(_transports._Reply, "on_message_complete", interrupt)
    with server_saying(WHOLE, hangs_up=False) as (url, _), pytest.raises(KeyboardInterrupt):
        ask_waiting(url, 1)


def test_threads_share_connections():
    with (
        server_saying(WHOLE, hangs_up=False) as (url, connections),
        Client(url, retries=0) as client,
        ThreadPoolExecutor(4) as pool,
    ):
        assert list(pool.map(lambda _: client.indexes(), range(40))) == [[]] * 40
    assert len(connections) <= 4


def test_many_tasks_open_few_connections(monkeypatch):
    async def ask_at_once(url):
        async with AsyncClient(url, retries=0) as client:
            return await asyncio.gather(*(client.indexes() for _ in range(30)))

    monkeypatch.setattr(_transports, "MOST_AT_ONCE", 3)
    with server_saying(WHOLE, hangs_up=False) as (url, connections):
        assert asyncio.run(ask_at_once(url)) == [[]] * 30
    assert len(connections) == 3
