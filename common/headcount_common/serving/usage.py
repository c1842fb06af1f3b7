"""Who used which index and how much, from a server's log, which only its keeper has."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import orjson

_UNCOUNTED = ("/v1/indexes", "/v1/model", "/metrics")


@dataclass
class Usage:
    person: str
    index: str
    """Empty for requests that were refused, or that asked no index."""
    requests: int = 0
    items: int = 0
    seconds: float = 0
    first: str = ""
    last: str = ""


def sum_usage(lines: Iterable[bytes], since: str = "") -> list[Usage]:
    """`since` is a date as the log writes it. Lines of other kinds are passed over."""
    sums: dict[tuple[str, str], Usage] = {}
    for request in filter(None, map(_request_in, lines)):
        if request["time"] < since:
            continue
        for index in request.get("index", "").split(","):
            key, day = (request["person"], index), request["time"][:10]
            usage = sums.setdefault(key, Usage(*key, first=day))
            usage.requests, usage.items = usage.requests + 1, usage.items + request.get("items", 0)
            usage.seconds += request["milliseconds"] / 1000
            usage.first, usage.last = min(usage.first, day), max(usage.last, day)
    return [sums[key] for key in sorted(sums)]


def _request_in(line: bytes) -> dict[str, Any] | None:
    """Docker and journalctl put words of their own before each line."""
    if b'"person"' not in line:
        return None
    try:
        event = orjson.loads(line[line.find(b'{"time"') :])
    except orjson.JSONDecodeError:  # A kill may cut a line short.
        return None
    is_request = isinstance(event, dict) and event.keys() >= {"person", "milliseconds"}
    return event if is_request and event["route"] not in _UNCOUNTED else None
