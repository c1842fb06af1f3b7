"""Both clients behind a proxy that compresses, and on a loop that has no thread to spare."""

import gzip

import pytest

from tests.client.test_transports import BODY, OK, ask_awaiting, ask_waiting, server_saying


@pytest.mark.parametrize("ask", [ask_waiting, ask_awaiting])
def test_a_proxy_may_compress_a_reply(ask):
    packed = gzip.compress(BODY)
    reply = OK + b"Content-Encoding: gzip\r\nContent-Length: %d\r\n\r\n%b" % (len(packed), packed)
    with server_saying(reply, hangs_up=False) as (url, _):
        assert ask(url, 2) == [[], []]
