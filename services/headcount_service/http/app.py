"""The count service's routes."""

# joblib, which is imported late, needs this, and Python refuses it once the main thread has ended.
import concurrent.futures.process  # noqa: F401
import json
from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AbstractContextManager, asynccontextmanager
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response
from starlette.types import ASGIApp

from headcount_client import columns
from headcount_common.serving import app as frame
from headcount_common.serving import server
from headcount_common.serving.access import Access
from headcount_common.serving.bodies import AnswerResponse, read_body
from headcount_common.serving.problems import Code, Problem, documented
from headcount_common.serving.settings import Settings, read_settings
from headcount_common.serving.workers import in_background
from headcount_service.catalog.folders import Folders
from headcount_service.catalog.listing import Version
from headcount_service.catalog.open_indexes import being_replaced
from headcount_service.catalog.versions import Catalog
from headcount_service.http import models
from headcount_service.http.dispatch import Dispatcher
from headcount_service.http.replies import ARROW
from headcount_service.questions import QUESTIONS
from headcount_service.questions.index import is_folded
from headcount_service.store.manifest import Manifest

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
_BYTES = {"schema": {"type": "string", "format": "binary"}}
_BY_URL = ("counts", "top")
_Answering = Callable[[Request, str, list[bytes]], Awaitable[Response]]


def serve(
    folders: Sequence[Path],
    *,
    host: str,
    port: int,
    workers: int,
    tokens: Path | None = None,
    is_open: bool = False,
    default_index: str | None = None,
) -> None:
    """Serve index folders and libraries until the process is told to stop."""
    access, settings = server.choose_access(host, tokens, is_open), read_settings()
    settings.default_index = default_index or settings.default_index
    if settings.default_index:
        Folders(folders).check_name(settings.default_index)
    server.serve(
        lambda: count_app(folders, access, settings, workers, express=True), host, port, settings
    )


def private_service(folder: Path, processes: int = 0) -> AbstractContextManager[tuple[str, str]]:
    """A server for this process alone, in a thread; yields its URL and its token."""
    settings = read_settings()
    return server.serve_privately(
        lambda access: count_app([folder], access, settings, processes), settings
    )


def count_app(
    folders: Sequence[Path],
    access: Access,
    settings: Settings,
    processes: int,
    *,
    express: bool = False,
) -> ASGIApp:
    dispatcher = Dispatcher(settings, processes, express=express)
    workers = dispatcher.workers
    catalog = Catalog(Folders(folders), workers, settings.preload_bytes if processes else 0)

    @asynccontextmanager
    async def lifespan(api: FastAPI) -> AsyncIterator[None]:
        async with workers.running(), in_background(catalog.keep_looking()):
            yield
        catalog.close()

    async def check_ready() -> None:
        await catalog.look()
        if not catalog.intact():
            raise Problem("unavailable", "no index can be served; the log says why")

    async def answer(request: Request, route: str, body: list[bytes]) -> Response:
        await catalog.look()
        return AnswerResponse(await dispatcher.answer(request, route, body), settings)

    api = frame.new_api("Headcount", "Exact wildcard n-gram counts, in batches.", lifespan)
    for route in QUESTIONS:
        _add_routes(api, route, answer, settings)

    @api.get("/v1/indexes", responses=documented(*_GATE, "index_moved"))
    async def indexes(request: Request) -> models.IndexesReply:
        """The indexes that the caller may use, their older versions, and the server's limits."""
        await catalog.look()
        may_use = request.scope["person"].may_use
        described = [
            _described(v, served.files.manifest)
            for v, served in catalog.versions.items()
            if may_use(v.name)
        ]
        if not described and (awaited := [*filter(may_use, catalog.unsettled)]):
            raise being_replaced(awaited[0])
        refused = {name: cause for name, cause in catalog.refused.items() if may_use(name)}
        default = settings.default_index if may_use(settings.default_index) else None
        return models.IndexesReply(
            indexes=described, default=default, refused=refused, limits=settings.limits
        )

    frame.add_page(api, Path(__file__).with_name("page"))
    return frame.finish(
        api,
        workers=workers,
        check_ready=check_ready,
        access=access,
        settings=settings,
        descriptions=_descriptions,
    )


def _described(version: Version, manifest: Manifest) -> models.IndexDescription:
    fields: dict[str, Any] = dict(manifest) | {"orders": manifest.answered_orders}
    fields |= {"bytes": manifest.data_bytes, "sources": manifest.source_names}
    return models.IndexDescription(
        name=version.name, current=version.current, folded=is_folded(manifest), **fields
    )


def _add_routes(api: FastAPI, route: str, answer: _Answering, settings: Settings) -> None:
    @api.post(f"/v1/{route}", name=route)
    async def post(request: Request) -> Response:
        return await answer(request, route, await read_body(request, settings))

    if route not in _BY_URL:
        return
    given = models.parameters_model(QUESTIONS[route])

    @api.get(f"/v1/{route}", name=f"{route}_by_url")
    async def get(request: Request, parameters: Annotated[given, Query()]) -> Response:  # type: ignore[valid-type]
        """The same as POST, for a few patterns."""
        fields = parameters.model_dump(exclude_defaults=True)  # type: ignore[attr-defined]
        fields["queries"] = fields.pop("q")
        return await answer(request, route, [json.dumps(fields).encode()])


def _descriptions() -> frame.Descriptions:
    found: frame.Descriptions = {}
    for route, question in QUESTIONS.items():
        kinds = [columns.MEDIA_TYPE, ARROW] if question.IN_COLUMNS else [ARROW]
        reply = {"model": models.reply_model(question), "content": dict.fromkeys(kinds, _BYTES)}
        responses = documented(*_QUERY) | {200: reply}
        found[route] = {
            "description": question.__doc__,
            "responses": responses,
            "openapi_extra": frame.json_body(question),
        }
        if route in _BY_URL:
            found[f"{route}_by_url"] = {"responses": responses}
    return found
