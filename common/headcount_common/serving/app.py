"""The frame of both services: middleware, error replies, health, metrics and the page."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import APIRoute
from prometheus_client import CollectorRegistry, Gauge, ProcessCollector, generate_latest
from pydantic import BaseModel
from starlette.exceptions import HTTPException
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import FileResponse, PlainTextResponse, RedirectResponse
from starlette.routing import Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from headcount_common.serving.access import GUARDED, Access, Gate
from headcount_common.serving.problems import Problem, documented
from headcount_common.serving.settings import Settings
from headcount_common.serving.telemetry import Watch
from headcount_common.serving.workers import Workers

log = logging.getLogger(__name__)

_PAGE_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"
_PAGE_HEADERS = {"content-security-policy": _PAGE_POLICY, "cache-control": "no-cache"}

Descriptions = dict[str, dict[str, Any]]
"""By a route's name, its options that only OpenAPI needs. Their models take long to make."""


class Health(BaseModel):
    status: Literal["ok"] = "ok"


def new_api(title: str, description: str, lifespan: Any) -> FastAPI:
    return FastAPI(
        title=title,
        description=description,
        version=version("headcount"),
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
        redirect_slashes=False,
        generate_unique_id_function=lambda route: route.name,
        exception_handlers={
            Problem: _refuse,
            HTTPException: _refuse_route,
            RequestValidationError: _refuse_parameter,
        },
    )


def json_body(model: type[BaseModel]) -> dict[str, Any]:
    """OpenAPI for a body that is validated off the event loop, where FastAPI can't see it."""
    content = {"application/json": {"schema": model.model_json_schema()}}
    return {"requestBody": {"required": True, "content": content}}


class _PageFiles(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        """After an upgrade, a browser must not mix modules of two versions."""
        response = await super().get_response(path, scope)
        response.headers.update(_PAGE_HEADERS)
        return response


def add_page(api: FastAPI, folder: Path) -> None:
    shared = Path(__file__).with_name("shared")

    @api.get("/", include_in_schema=False)
    async def page() -> Response:
        return FileResponse(folder / "index.html", headers=_PAGE_HEADERS)

    @api.get("/docs", include_in_schema=False)
    async def docs() -> Response:
        return FileResponse(shared / "docs.html", headers=_PAGE_HEADERS)

    api.mount("/page", _PageFiles(directory=folder))
    # In a clone, shared/client is a link to clients/javascript. A wheel has the file itself.
    api.mount("/shared", _PageFiles(directory=shared, follow_symlink=True))


def finish(
    api: FastAPI,
    *,
    workers: Workers,
    check_ready: Callable[[], Awaitable[None]],
    access: Access,
    settings: Settings,
    descriptions: Callable[[], Descriptions] = dict,
) -> ASGIApp:
    """Add the operators' routes, and put the gate and the watch in front."""
    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    alive = Gauge("headcount_workers", "Workers that take jobs", registry=registry)
    alive.set_function(lambda: workers.alive)
    registry.register(workers.restarts)

    @api.get("/healthz", responses=documented())
    async def health() -> Health:
        """The process is alive."""
        return Health()

    @api.get("/readyz", responses=documented("unavailable"))
    async def readiness() -> Health:
        """A request would be answered at once."""
        if not workers.ready:
            raise Problem("unavailable", "the workers are starting")
        await check_ready()
        return Health()

    @api.get("/metrics", responses=documented("bad_token", "busy", "unavailable"))
    async def metrics() -> Response:
        """Prometheus metrics."""
        return PlainTextResponse(generate_latest(registry))

    _complete_schema(api, access, descriptions)
    app = _answering_errors(Gate(_posting_directly(api), access, settings))
    if settings.cors_origins:
        app = CORSMiddleware(
            app,
            allow_origins=settings.cors_origins,
            allow_methods=["GET", "POST"],
            allow_headers=["authorization"],
            expose_headers=["retry-after", "x-request-id"],
        )
    api.add_middleware(_answering_errors)
    return Watch(app, {route.path for route in api.routes if isinstance(route, Route)}, registry)


def beside(app: ASGIApp, prefix: str, guest: ASGIApp) -> ASGIApp:
    """Serve a second service under a prefix, as a proxy would."""

    async def live_together(scope: Scope, receive: Receive, send: Send) -> None:
        events: asyncio.Queue[Message] = asyncio.Queue()

        async def receive_for_both() -> Message:
            events.put_nowait(event := await receive())
            if event["type"] == "lifespan.shutdown":
                await living
            return event

        living = asyncio.ensure_future(guest(dict(scope), events.get, asyncio.Queue[Message]().put))
        await app(scope, receive_for_both, send)

    async def dispatch(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await live_together(scope, receive, send)
        if scope["path"] == prefix:
            query = scope["query_string"].decode("latin-1")
            moved = RedirectResponse(f"{prefix}/?{query}".removesuffix("?"), 301)
            return await moved(scope, receive, send)
        if scope["path"].startswith(f"{prefix}/"):
            return await guest({**scope, "path": scope["path"].removeprefix(prefix)}, receive, send)
        return await app(scope, receive, send)

    return dispatch


def _posting_directly(api: FastAPI) -> ASGIApp:
    """A POST route takes only the request, so FastAPI's routing would add nothing but time."""
    routes = [route for route in api.routes if isinstance(route, Route)]
    endpoints = {route.path: route.endpoint for route in routes if route.methods == {"POST"}}

    async def posting(scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST" or scope["path"] not in endpoints:
            return await api(scope, receive, send)
        response: Response = await endpoints[scope["path"]](Request(scope, receive))
        return await response(scope, receive, send)

    return posting


def _complete_schema(
    api: FastAPI, access: Access, descriptions: Callable[[], Descriptions]
) -> None:
    """Describe the routes and what the gate does, when the document is first asked for."""

    @cache
    def openapi() -> dict[str, Any]:
        schema = _described(api, descriptions()).openapi()
        text = {"text/plain": {"schema": {"type": "string"}}}
        schema["paths"]["/metrics"]["get"]["responses"]["200"]["content"] = text
        if access.identify:
            bearer = {"type": "http", "scheme": "bearer"}
            schema["components"]["securitySchemes"] = {"token": bearer}
            for path, operations in schema["paths"].items():
                for operation in operations.values() if path.startswith(GUARDED) else ():
                    operation["security"] = [{"token": []}]
        return schema

    api.openapi = openapi  # type: ignore[method-assign]


def _described(api: FastAPI, descriptions: Descriptions) -> FastAPI:
    copy = new_api(api.title, api.description, None)
    for route in api.routes:
        if isinstance(route, APIRoute) and route.name in descriptions:
            basics: dict[str, Any] = {"name": route.name, "methods": route.methods}
            copy.add_api_route(route.path, route.endpoint, **basics | descriptions[route.name])
        else:
            copy.routes.append(route)
    return copy


def _answering_errors(app: ASGIApp) -> ASGIApp:
    async def answering(scope: Scope, receive: Receive, send: Send) -> None:
        try:
            return await app(scope, receive, send)
        except Problem as problem:
            response = await _refuse(Request(scope), problem)
        except Exception:
            if scope["type"] != "http":
                raise
            log.exception("a request failed", extra={"fields": scope["logged"]})
            response = Problem("internal", "the server failed; its log says where").response()
        return await response(scope, receive, send)

    return answering


async def _refuse(request: Request, problem: Problem) -> Response:
    request.scope["logged"]["error"] = problem.code
    # The traceback holds the request's body, in a cycle that is slow to be collected.
    problem.__traceback__ = None
    return problem.response()


async def _refuse_route(request: Request, error: HTTPException) -> Response:
    if error.status_code != 405:
        return await _refuse(request, Problem("not_found", "no such path; /docs lists them"))
    routes = [route for route in request.app.routes if isinstance(route, Route)]
    path = request.scope["path"]
    methods = sorted(m for route in routes if route.path == path for m in route.methods or ())
    allowed = ", ".join(methods or ["GET"])
    response = await _refuse(request, Problem("bad_method", f"this path takes {allowed}"))
    response.headers["allow"] = allowed
    return response


async def _refuse_parameter(request: Request, error: RequestValidationError) -> Response:
    fault = error.errors()[0]
    return await _refuse(request, Problem("bad_field", f"{fault['loc'][1]}: {fault['msg']}"))
