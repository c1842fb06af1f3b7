"""Bodies in and out. They go in pieces, because one large copy would stall the event loop."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from functools import cache
from typing import Any, NamedTuple, TypeVar

import orjson
from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Message, Receive, Scope, Send

from headcount_common.serving.problems import Problem
from headcount_common.serving.settings import Limits, Settings

Model = TypeVar("Model", bound=BaseModel)
# Many of these at once would fill the event loop, so one person's are read one at a time.
_LARGE_BODY_BYTES = 1 << 20
_PIECE_BYTES = 1 << 18


class Answer(NamedTuple):
    media_type: str
    body: bytes | memoryview
    logged: dict[str, Any]


async def read_body(request: Request, settings: Settings) -> list[bytes]:
    scope, limit = request.scope, settings.max_body_bytes
    if (declared := int(scope["header"].get(b"content-length", limit))) > limit:
        raise _too_large(limit)
    if scope.get("has_come"):
        return await _pieces(request.receive, limit)
    turn = scope["turns"].of("uploads", 1) if declared > _LARGE_BODY_BYTES else nullcontext()
    try:
        async with turn, asyncio.timeout(settings.stall_seconds):
            return await _pieces(request.receive, limit)
    except TimeoutError:
        cause = f"the body took over {settings.stall_seconds:g} seconds to come (stall_seconds)"
        raise Problem("stalled", cause) from None


async def _pieces(receive: Receive, limit: int) -> list[bytes]:
    pieces, size = [], 0
    while (message := await receive())["type"] == "http.request":
        if (size := size + len(message["body"])) > limit:
            raise _too_large(limit)
        pieces.append(message["body"])
        if not message["more_body"]:
            return pieces
    raise Problem("gone", "the client left")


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
    if unknown := document.keys() - _field_names(model):
        known = ", ".join(model.model_fields)
        raise Problem("bad_field", f"{min(unknown)[:80]!r} is no field; the fields are {known}")
    try:
        return model.model_validate(document, strict=True)
    except ValidationError as error:
        raise field_problem(error.errors(include_input=False), model) from None


@cache
def _field_names(model: type[BaseModel]) -> frozenset[str]:
    return frozenset(model.model_fields)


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
        self.status_code, self.background = 200, None
        self.raw_headers = [
            (b"content-length", b"%d" % len(answer.body)),
            (b"content-type", answer.media_type.encode()),
        ]
        self._answer, self._settings = answer, settings

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["logged"].update(self._answer.logged)
        body = self._answer.body
        await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
        await send(_piece(body, 0))
        try:
            for start in range(_PIECE_BYTES, len(body), _PIECE_BYTES):
                await asyncio.sleep(0)
                # `send` waits for the client to take what was sent before.
                async with asyncio.timeout(self._settings.stall_seconds):
                    await send(_piece(body, start))
        except TimeoutError:
            scope["logged"]["error"] = "stalled"


def _piece(body: bytes | memoryview, start: int) -> Message:
    """A copy, since a view that a client never reads would keep the whole body in memory."""
    end = start + _PIECE_BYTES
    piece = bytes(body[start:end])
    return {"type": "http.response.body", "body": piece, "more_body": end < len(body)}
