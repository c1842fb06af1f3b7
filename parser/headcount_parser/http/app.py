"""The parse service's routes."""

import asyncio
from pathlib import Path

from fastapi import Request, Response
from starlette.types import ASGIApp

from headcount_client import ClientError
from headcount_common.serving import app as frame
from headcount_common.serving.access import Access
from headcount_common.serving.bodies import AnswerResponse, read_body
from headcount_common.serving.problems import Code, Problem, documented
from headcount_common.serving.settings import Settings
from headcount_common.serving.workers import Workers
from headcount_parser import Parser
from headcount_parser.http.answers import ParseAnswerer
from headcount_parser.http.models import IndexName, ModelReply, ParseReply, ParseRequest
from headcount_parser.parsing.phrases import PhraseParser

SECONDS_TO_REACH_COUNTS = 2
_GATE: tuple[Code, ...] = ("bad_token", "unknown_index", "busy", "unavailable")
_PARSE = documented(*_GATE, "stalled", "too_large", "bad_field", "bad_query", "work_limit")
_PARSED = {"model": ParseReply, "content": {"text/plain": {"schema": {"type": "string"}}}}


def parse_app(
    parser: Parser,
    phrases: PhraseParser,
    access: Access,
    settings: Settings,
    *,
    processes: int,
    counts_page: str | None,
) -> ASGIApp:
    """The two parsers share one client."""
    answerer = ParseAnswerer(parser, phrases, settings.limits)
    workers = Workers(answerer, processes)
    served = parser.client.info() if parser.client else None
    index = IndexName(name=served.name, fingerprint=served.fingerprint) if served else None
    api = frame.new_api(
        "Headcount parser",
        "Dependency and phrase trees, with the counts behind them.",
        lambda api: workers.running(),
    )

    def check_person(request: Request) -> None:
        """Explanations show counts, so a token that may not use the index may not parse."""
        if index and not request.scope["person"].may_use(index.name):
            raise Problem("unknown_index", "your token does not cover the model's index")

    async def check_ready() -> None:
        if index and parser.client:
            try:
                async with asyncio.timeout(SECONDS_TO_REACH_COUNTS):
                    await asyncio.to_thread(parser.client.counts, [])
            except (ClientError, TimeoutError):
                raise Problem(
                    "unavailable", "the count service does not answer for the model"
                ) from None

    @api.post(
        "/v1/parse", responses=_PARSE | {200: _PARSED}, openapi_extra=frame.json_body(ParseRequest)
    )
    async def parse(request: Request) -> Response:
        """Tag and parse raw text, or sentences of tokens."""
        check_person(request)
        body = await read_body(request, settings)
        return AnswerResponse(await workers.answer(request, None, body), settings)

    @api.get("/v1/model", responses=documented(*_GATE))
    async def model(request: Request) -> ModelReply:
        """What the service parses with, and its limits."""
        check_person(request)
        return ModelReply(
            index=index,
            needs_tags=parser.model.needs_tags,
            margin_unit=parser.model.margin_unit,
            counts_page=counts_page,
            limits=answerer.limits,
        )

    frame.add_page(api, Path(__file__).with_name("page"))
    return frame.finish(
        api, workers=workers, check_ready=check_ready, access=access, settings=settings
    )
