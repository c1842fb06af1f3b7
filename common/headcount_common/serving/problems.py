"""Refusals: the one shape of every error reply."""

from typing import Any, Literal

import orjson
from pydantic import BaseModel, Field
from starlette.responses import Response

Code = Literal[
    "bad_request",
    "bad_host",
    "bad_token",
    "not_found",
    "unknown_index",
    "bad_method",
    "stalled",
    "too_large",
    "bad_field",
    "bad_query",
    "index_needed",
    "work_limit",
    "busy",
    "headers_too_large",
    "gone",
    "damaged_index",
    "internal",
    "unavailable",
    "index_moved",
]
STATUS: dict[Code, int] = {
    "bad_request": 400,
    "bad_host": 400,
    "bad_token": 401,
    "not_found": 404,
    "unknown_index": 404,
    "bad_method": 405,
    "stalled": 408,
    "too_large": 413,
    "bad_field": 422,
    "bad_query": 422,
    "index_needed": 422,
    "work_limit": 422,
    "busy": 429,
    "headers_too_large": 431,
    "gone": 499,  # nginx's number for a client that left; it is only ever seen in the log.
    "damaged_index": 500,
    "internal": 500,
    "unavailable": 503,
    "index_moved": 503,
}
_HEADERS = {
    401: {"www-authenticate": "Bearer"},
    429: {"retry-after": "1"},
    503: {"retry-after": "1"},
}
_LONGEST_MESSAGE = 1000


class Fault(BaseModel):
    code: Code
    message: str
    position: int | None = Field(description="The query at fault, counted from 0, if one is.")


class ErrorReply(BaseModel):
    error: Fault


class Problem(Exception):
    def __init__(self, code: Code, message: str, position: int | None = None) -> None:
        super().__init__(code, message, position)
        self.code = code
        self.message = message
        self.position = position

    def response(self) -> Response:
        message = self.message[:_LONGEST_MESSAGE].encode(errors="replace").decode()
        fault = {"code": self.code, "message": message, "position": self.position}
        status = STATUS[self.code]
        body = orjson.dumps({"error": fault})
        return Response(body, status, _HEADERS.get(status), "application/json")


def documented(*codes: Code) -> dict[int | str, dict[str, Any]]:
    """OpenAPI's description of these refusals, and of those that any route can give."""
    responses: dict[int | str, dict[str, Any]] = {}
    possible = {*codes, "bad_request", "bad_host", "internal"}
    for status in sorted({STATUS[code] for code in possible}):
        names = ", ".join(f"`{code}`" for code in sorted(possible) if STATUS[code] == status)
        headers = {name: {"schema": {"type": "string"}} for name in _HEADERS.get(status, ())}
        responses[status] = {"model": ErrorReply, "description": names, "headers": headers}
    return responses
