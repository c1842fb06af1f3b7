"""The count service's routes."""

from collections.abc import AsyncIterator, Sequence
from contextlib import AbstractContextManager, asynccontextmanager, closing
from pathlib import Path
from typing import Annotated, Any

import orjson
from fastapi import FastAPI, Query, Request, Response
from pydantic import BaseModel
from starlette.types import ASGIApp

from headcount_client import columns
from headcount_service.http import models
from headcount_service.http.catalog import Catalog
from headcount_service.http.lanes import Lanes
from headcount_serving import app as frame
from headcount_serving import server
from headcount_serving.bodies import AnswerResponse, read_body
from headcount_serving.gate import Access
from headcount_serving.problems import Code, Problem, documented
from headcount_serving.settings import Settings, read_settings

_GATE: tuple[Code, ...] = ("bad_token", "busy", "unavailable")
_QUERY: tuple[Code, ...] = (
    *_GATE,
    "unknown_index",
    "stalled",
    "too_large",
    "bad_field",
    "bad_query",
    "index_needed",
    "work_limit",
    "damaged_index",
    "index_moved",
)
_BINARY = {columns.MEDIA_TYPE: {"schema": {"type": "string", "format": "binary"}}}


def serve(
    folders: Sequence[Path],
    *,
    host: str,
    port: int,
    workers: int,
    tokens: Path | None = None,
    is_open: bool = False,
) -> None:
    """Serve index folders and libraries until the process is told to stop."""
    access, settings = server.choose_access(host, tokens, is_open), read_settings()
    server.serve(lambda: count_app(folders, access, settings, workers), host, port, settings)


def private_service(folder: Path) -> AbstractContextManager[tuple[str, str]]:
    """A server for this process alone, in a thread; yields its URL and its token."""
    return server.serve_privately(lambda access: count_app([folder], access, read_settings(), 0))


def count_app(
    folders: Sequence[Path], access: Access, settings: Settings, processes: int
) -> ASGIApp:
    catalog = Catalog(folders, settings.preload_bytes if processes else 0)
    lanes = Lanes(catalog, settings, processes)

    @asynccontextmanager
    async def lifespan(api: FastAPI) -> AsyncIterator[None]:
        with closing(lanes):
            async with lanes.workers.running(warm_up_here=True):
                yield

    async def check_ready() -> None:
        if not catalog.look():
            raise Problem("unavailable", "no index can be served; the log says why")

    api = frame.new_api("Headcount", "Exact wildcard n-gram counts, in batches.", lifespan)
    _add_query_routes(api, lanes, settings)

    @api.get("/v1/indexes", responses=documented(*_GATE))
    async def indexes(request: Request) -> models.IndexesReply:
        """The indexes that the caller may use, their older versions, and the server's limits."""
        described = [
            models.IndexDescription(name=version.name, current=version.current, **dict(i.manifest))
            for version, i in catalog.look().items()
            if request.scope["person"].may_use(version.name)
        ]
        return models.IndexesReply(indexes=described, limits=lanes.limits)

    frame.add_page(api, Path(__file__).with_name("page"))
    return frame.finish(
        api, workers=lanes.workers, check_ready=check_ready, access=access, settings=settings
    )


def _add_query_routes(api: FastAPI, lanes: Lanes, settings: Settings) -> None:
    def described(reply: type[BaseModel], body: type[BaseModel] | None = None) -> dict[str, Any]:
        responses = documented(*_QUERY) | {200: {"model": reply, "content": dict(_BINARY)}}
        return {"responses": responses, "openapi_extra": body and frame.json_body(body)}

    async def post(request: Request, route: str) -> Response:
        body = await read_body(request, settings)
        return AnswerResponse(await lanes.answer(request, route, body), settings)

    async def get(request: Request, route: str, parameters: models.CountsParameters) -> Response:
        body = orjson.dumps(parameters.model_dump(exclude={"q"}) | {"queries": parameters.q})
        return AnswerResponse(await lanes.answer(request, route, [body]), settings)

    @api.post("/v1/counts", **described(models.CountsReply, models.CountsRequest))
    async def counts(request: Request) -> Response:
        """Each query's count: the sum over the stored n-grams that match it."""
        return await post(request, "counts")

    @api.post("/v1/top", **described(models.TopReply, models.TopRequest))
    async def top(request: Request) -> Response:
        """Each query's total, and what most often fills its wildcards."""
        return await post(request, "top")

    @api.post("/v1/pairs", **described(models.PairsReply, models.PairsRequest))
    async def pairs(request: Request) -> Response:
        """For ordered word pairs: counts at each gap, and the words before, between and after."""
        return await post(request, "pairs")

    @api.get("/v1/counts", **described(models.CountsReply))
    async def counts_by_url(
        request: Request, parameters: Annotated[models.CountsParameters, Query()]
    ) -> Response:
        """The same as POST, for a few patterns."""
        return await get(request, "counts", parameters)

    @api.get("/v1/top", **described(models.TopReply))
    async def top_by_url(
        request: Request, parameters: Annotated[models.TopParameters, Query()]
    ) -> Response:
        """The same as POST, for a few patterns."""
        return await get(request, "top", parameters)
