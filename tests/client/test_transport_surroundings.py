"""Both clients behind a proxy that compresses, and on a loop that has no thread to spare."""

import asyncio
import gzip

import pytest

from headcount_client import AsyncClient
from tests.client.test_transports import BODY, OK, WHOLE, ask_awaiting, ask_waiting, server_saying


@pytest.mark.parametrize("ask", [ask_waiting, ask_awaiting])
def test_a_proxy_may_compress_a_reply(ask):
    packed = gzip.compress(BODY)
    reply = OK + b"Content-Encoding: gzip\r\nContent-Length: %d\r\n\r\n%b" % (len(packed), packed)
    with server_saying(reply, hangs_up=False) as (url, _):
        assert ask(url, 2) == [[], []]


def test_an_ip_address_needs_none_of_the_loops_threads():
    async def ask_without_threads(url):
        await asyncio.get_running_loop().shutdown_default_executor()
        async with AsyncClient(url, retries=0) as client:
            return await client.indexes()

    with server_saying(WHOLE, hangs_up=False) as (url, _):
        assert asyncio.run(ask_without_threads(url.replace("localhost", "127.0.0.1"))) == []
