"""Listening: in the foreground for `serve`, or in a thread for a private service."""

import asyncio
import logging
import os
import socket
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, cast

import uvicorn
from starlette.types import ASGIApp

from headcount_common.errors import HeadcountError
from headcount_common.serving.access import Access, is_loopback
from headcount_common.serving.bearer_tokens import Person, TokenFile, digest, new_token
from headcount_common.serving.connections import Connection
from headcount_common.serving.forks import holding_off_forks
from headcount_common.serving.logs import log_as_json
from headcount_common.serving.open_files import raise_open_file_limit
from headcount_common.serving.settings import Settings

log = logging.getLogger(__name__)

# Longer than a proxy's or a client's, so that they close an idle connection and we do not.
KEEP_ALIVE_SECONDS = 75
_SECONDS_TO_STOP = 10


def choose_access(host: str, tokens: Path | None, is_open: bool) -> Access:
    if tokens and is_open:
        raise HeadcountError("--open lets everyone in, and --tokens does not; give one of them")
    if not (is_loopback(host) or tokens or is_open):
        raise HeadcountError(
            f"other machines can reach {host or 'this address'}, so say who may ask: give "
            "--tokens FILE (see `headcount tokens add`), or --open if the counts' licence "
            "lets everyone in"
        )
    return Access(is_loopback(host), TokenFile(tokens) if tokens else None)


def serve(make_app: Callable[[], ASGIApp], host: str, port: int, settings: Settings) -> None:
    """Answer until SIGINT or SIGTERM, then finish the requests in flight."""
    log_as_json()
    raise_open_file_limit()
    app = make_app()
    with _listen(host, port) as listener:
        url = _url(listener)
        log.info("listening at %s", url, extra={"fields": {"url": url}})
        uvicorn.Server(_config(app, settings, settings.shutdown_seconds)).run([listener])


@contextmanager
def serve_privately(
    make_app: Callable[[Access], ASGIApp], settings: Settings
) -> Iterator[tuple[str, str]]:
    """Yield a URL on loopback, and the token that keeps the machine's other users out."""
    token = new_token()
    owner = {digest(token): Person("owner")}
    with holding_off_forks():
        app = make_app(Access(True, lambda offered: owner.get(digest(offered))))
        server = _PrivateServer(_config(app, settings, shutdown_seconds=1))
        # The thread would import these, perhaps while its owner forks.
        server.config.load()
        import_module("uvicorn.loops.uvloop")
    process = os.getpid()
    with _listen("127.0.0.1", 0) as listener:
        url = _url(listener)
        thread = threading.Thread(target=server.run, args=([listener.dup()],), daemon=True)
        thread.start()
        try:
            yield url, token
        finally:
            # Garbage collection may get here in a fork, or in a thread that the server waits for.
            if os.getpid() == process:
                server.told_to_stop.set_result(None)
                if thread is not threading.current_thread():
                    thread.join(_SECONDS_TO_STOP)


class _PrivateServer(uvicorn.Server):
    """It stops at once. uvicorn's own takes up to 0.1 s to notice, and then sleeps as long."""

    def __init__(self, config: uvicorn.Config) -> None:
        super().__init__(config)
        self.told_to_stop: Future[None] = Future()

    async def main_loop(self) -> None:
        ticking = asyncio.create_task(super().main_loop())
        await asyncio.wrap_future(self.told_to_stop)
        ticking.cancel()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        if self.server_state.tasks:
            await super().shutdown(sockets)
            return
        for server in self.servers:
            server.close()
        for listener in sockets or []:
            listener.close()
        for connection in list(self.server_state.connections):
            connection.shutdown()
        await self.lifespan.shutdown()


def _config(app: ASGIApp, settings: Settings, shutdown_seconds: int) -> uvicorn.Config:
    return uvicorn.Config(
        app,
        http=cast(Any, partial(Connection, settings)),
        lifespan="on",
        ws="none",
        log_config=None,
        access_log=False,  # It would print query strings.
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=shutdown_seconds,
    )


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        raise HeadcountError(
            f"can't listen on {host} port {port} ({error.strerror}); try another --host or --port"
        ) from None


def _url(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
