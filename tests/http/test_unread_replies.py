"""A client that stays connected, and never reads its reply."""

import socket
import threading
import weakref

import httpx
import numpy as np

from headcount_common.serving.bodies import Answer, AnswerResponse
from headcount_common.serving.server import serve_privately
from headcount_common.serving.settings import Settings


def test_a_reply_that_is_given_up_leaves_the_memory():
    settings, freed = Settings(stall_seconds=0.1), threading.Event()

    async def app(scope, receive, send):
        if scope["type"] == "lifespan":
            for event in "startup", "shutdown":
                await receive()
                await send({"type": f"lifespan.{event}.complete"})
            return
        body = np.zeros(32 << 20, np.uint8)  # As a worker's reply is held.
        weakref.finalize(body, freed.set)
        response = AnswerResponse(Answer("application/json", body.data, {}), settings)
        await response(scope | {"logged": {}}, receive, send)

    with (
        serve_privately(lambda access: app, settings) as (url, _),
        socket.create_connection(("127.0.0.1", httpx.URL(url).port)) as connection,
    ):
        connection.sendall(b"POST / HTTP/1.1\r\nHost: localhost\r\n\r\n")
        assert freed.wait(20)
