"""Times the expression on each line of its input. It runs on either version's packages."""

import asyncio
import json
import sys
import time
from functools import cache
from typing import Any

import httpx
import numpy as np
import orjson
import pyarrow as pa

import headcount
from headcount_client import AsyncClient, Client, Pairs

LOOP = asyncio.new_event_loop()
ARROW = {"Accept": "application/vnd.apache.arrow.stream"}


@cache
def names(url: str | None, index: str | None) -> dict[str, object]:
    """What an expression may use, beside `batch`."""
    if url is None:
        return {"parser": headcount.load_parser()}
    http = httpx.Client(base_url=f"{url}/v1", timeout=300, trust_env=False)

    def post(route: str, fields: object, headers: dict[str, str]) -> bytes:
        reply = http.post(route, json=fields, headers=headers)
        if reply.is_error:
            raise RuntimeError(reply.text)
        return reply.content

    def post_json(route: str, **fields: object) -> object:
        reply = json.loads(post(route, fields, {}))
        # Its name is that of a folder, and each version may have its own.
        reply.pop("index", None)
        return reply

    def post_arrow(route: str, **fields: object) -> pa.Table:
        return pa.ipc.open_stream(post(route, fields, ARROW)).read_all()

    clients = {"client": Client(url, index=index), "async_client": AsyncClient(url, index=index)}
    return clients | {"post_json": post_json, "post_arrow": post_arrow}


def timed(order: dict[str, Any]) -> dict[str, object]:
    code = compile(order["code"], "row", "eval")
    known = names(order["url"], order["index"]) | {"batch": order["batch"]}
    start = time.perf_counter()
    answer = eval(code, known)
    if asyncio.iscoroutine(answer):
        answer = LOOP.run_until_complete(answer)
    seconds = time.perf_counter() - start
    return {"seconds": seconds, "answer": answer if order["wants_answer"] else None}


def plain(answer: Any) -> object:
    if isinstance(answer, np.ndarray | np.generic):
        return answer.tolist()
    if isinstance(answer, pa.Table):
        return answer.to_pydict()
    if isinstance(answer, Pairs):  # The versions name its table's columns differently.
        return answer.gaps.tolist()
    if hasattr(answer, "to_pandas"):
        return json.loads(answer.to_pandas().to_json(orient="records", double_precision=15))
    return list(answer)


if __name__ == "__main__":
    options = orjson.OPT_PASSTHROUGH_DATACLASS | orjson.OPT_PASSTHROUGH_SUBCLASS
    for line in sys.stdin.buffer:
        try:
            reply = orjson.dumps(timed(orjson.loads(line)), plain, options)
        except Exception as error:
            reply = orjson.dumps({"error": repr(error)})
        sys.stdout.buffer.write(reply + b"\n")
        sys.stdout.buffer.flush()
