"""Bodies in and out. They stay in pieces, because one large copy would stall the event loop."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple, TypeVar

import orjson
from pydantic import BaseModel, ValidationError
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from headcount_common.serving.problems import Problem
from headcount_common.serving.settings import Limits, Settings

Model = TypeVar("Model", bound=BaseModel)
# Many of these at once would fill the event loop, so one person's are read one at a time.
_LARGE_BODY_BYTES = 1 << 20


class Answer(NamedTuple):
    media_type: str
    body: list[bytes]
    logged: dict[str, Any]


async def read_body(request: Request, settings: Settings) -> list[bytes]:
    limit = settings.max_body_bytes
    if (declared := int(request.headers.get("content-length", limit))) > limit:
        raise _too_large(limit)
    turn = request.scope["upload_turn"] if declared > _LARGE_BODY_BYTES else nullcontext()
    pieces, size = [], 0
    try:
        async with turn, asyncio.timeout(settings.stall_seconds):
            async for piece in request.stream():
                if (size := size + len(piece)) > limit:
                    raise _too_large(limit)
                pieces.append(piece)
    except TimeoutError:
        cause = f"the body took over {settings.stall_seconds:g} seconds to come (stall_seconds)"
        raise Problem("stalled", cause) from None
    except ClientDisconnect:
        raise Problem("gone", "the client left") from None
    return pieces


def _too_large(limit: int) -> Problem:
    return Problem("too_large", f"the body has over {limit:,} bytes (max_body_bytes)")


def load_json(text: bytes, limits: Limits) -> Any:
    # `[[],[],...]` takes twenty times its size once parsed, so it is measured first.
    most = limits.max_json_values
    if len(text) > most and sum(map(text.count, (b",", b"[", b"{"))) > most:
        raise Problem("too_large", f"the body has over {most:,} values (max_json_values)")
    try:
        return orjson.loads(text.removeprefix(b"\xef\xbb\xbf"))
    except orjson.JSONDecodeError as error:
        raise Problem("bad_request", f"the body is not JSON in UTF-8: {error}") from None


def validate(model: type[Model], document: object) -> Model:
    if not isinstance(document, dict):
        raise Problem("bad_field", "the body must be a JSON object")
    if unknown := document.keys() - model.model_fields.keys():
        known = ", ".join(model.model_fields)
        raise Problem("bad_field", f"{min(unknown)[:80]!r} is no field; the fields are {known}")
    try:
        return model.model_validate(document, strict=True)
    except ValidationError as error:
        raise field_problem(error.errors(include_input=False), model) from None


def field_problem(faults: Sequence[Mapping[str, Any]], model: type[BaseModel]) -> Problem:
    """Pydantic reports each branch of a union; the field's own description says it better."""
    name = faults[0]["loc"][0]
    places = [
        next((step for step in fault["loc"] if isinstance(step, int)), None)
        for fault in faults
        if fault["loc"][0] == name
    ]
    position = max((place for place in places if place is not None), default=None)
    if position is None:
        return Problem("bad_field", f"{name}: {faults[0]['msg']}")
    expected = model.model_fields[name].description
    return Problem("bad_field", f"{name}[{position}] has the wrong form. {expected}", position)


def check_reply_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        cause = f"the reply would have over {max_bytes:,} bytes (max_reply_bytes); ask for less"
        raise Problem("work_limit", cause)


class AnswerResponse(Response):
    """Hangs up on a client that stops reading, which would otherwise hold the reply for ever."""

    def __init__(self, answer: Answer, settings: Settings) -> None:
        length = {"content-length": str(sum(map(len, answer.body)))}
        super().__init__(None, 200, length, answer.media_type)
        self._answer = answer
        self._stall_seconds = settings.stall_seconds

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["logged"].update(self._answer.logged)
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        *pieces, last = self._answer.body or [b""]
        try:
            for piece in pieces:
                async with asyncio.timeout(self._stall_seconds):
                    await send({"type": "http.response.body", "body": piece, "more_body": True})
                await asyncio.sleep(0)
            async with asyncio.timeout(self._stall_seconds):
                await send({"type": "http.response.body", "body": last})
        except TimeoutError:
            scope["logged"]["error"] = "stalled"
