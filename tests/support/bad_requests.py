"""Generated requests, each of which a service must refuse."""

import json
import random
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from headcount_client import columns
from headcount_common.serving.settings import Limits

LIMITS = Limits()
SOUND = {
    "/v1/counts": {"queries": ["of * the", ["of", None]], "ignore_case": True},
    "/v1/top": {"queries": ["of *"], "k": 3, "among": ["the"]},
    "/v1/pairs": {"words": ["of", "the"], "first": [0], "second": [1], "max_gap": 1, "k": 1},
    "/v1/parse": {"tokens": [["Hello", "."]], "format": "json", "explain": False},
}
# No field of any request takes one of these.
NEVER_VALID = [
    -1,
    2**63,
    10**30,
    1.5,
    "",
    "\0",
    {},
    {"a": 1},
    [{}],
    [[[[[]]]]],
    [True],
    [-1],
    [0.5],
]
BAD_QUERIES = ["", " ", "a " * 6, "* " * 5000, [], [[]], [None] * 9, ["a", 7], [[None]], "\ud800"]
BAD_TOKENS = [[], [""], ["a\tb"], ["a\nb"], [" "], [None], "word", ["\ud800"]]


class Bad(NamedTuple):
    path: str
    body: bytes = b""
    method: str = "POST"
    headers: tuple[tuple[str, str], ...] = ()


def bad_requests(count: int, seed: int = 1) -> Iterator[Bad]:
    chance = random.Random(seed)
    small = [_wrong_type, _wrong_item, _cut_short, _noise, _wrong_columns, _wrong_route]
    for number in range(count):
        path = chance.choice(list(SOUND))
        yield (_huge if number % 200 == 199 else chance.choice(small))(chance, path)


def _json(path: str, **changes: object) -> Bad:
    return Bad(path, json.dumps(SOUND[path] | changes).encode())


def _wrong_type(chance: random.Random, path: str) -> Bad:
    return _json(path, **{chance.choice([*SOUND[path], "nonsense"]): chance.choice(NEVER_VALID)})


def _wrong_item(chance: random.Random, path: str) -> Bad:
    before = chance.choice([0, 1, 50, 9000])
    if path == "/v1/pairs":
        return _json(
            path, first=[0] * (before + 1), second=[1] * before + [chance.randint(2, 2**33)]
        )
    if path == "/v1/parse":
        return _json(path, tokens=[["Hello"]] * before + [chance.choice(BAD_TOKENS)])
    return _json(path, queries=["of the"] * before + [chance.choice(BAD_QUERIES)])


def _cut_short(chance: random.Random, path: str) -> Bad:
    body = _json(path).body
    return Bad(path, body[: chance.randrange(len(body))])


def _noise(chance: random.Random, path: str) -> Bad:
    nested = chance.choice([b"[", b'{"a":']) * chance.randrange(1, 100_000)
    noise = [
        chance.randbytes(chance.randrange(2000)),
        nested,
        _json(path).body.decode().encode("utf-16"),
    ]
    return Bad(path, chance.choice(noise))


def _wrong_columns(chance: random.Random, path: str) -> Bad:
    def garbled(header: dict) -> bytes:
        places = [(header, "fields"), (header, "columns"), (header["columns"], 0)]
        places += [(header["columns"][1], key) for key in ("name", "type", "shape")]
        holder, key = chance.choice(places)
        holder[key] = chance.choice([*NEVER_VALID, [2**40], [2**62, 0], [1, 1]])
        return json.dumps(header).encode()

    sides = {"words": ["of", "the"], "first": np.array([0]), "second": np.array([1])}
    return Bad(
        path, columns.encode(sides, garbled), headers=(("content-type", columns.MEDIA_TYPE),)
    )


def _wrong_route(chance: random.Random, path: str) -> Bad:
    sound = _json(path)
    parameters = ["", "q=", "q=a&k=-1", "q=a&k=1e99", "q=a&index=%00", "q=a&tokenize=%ff", "x=1"]
    return chance.choice(
        [
            sound._replace(method=chance.choice(["PUT", "DELETE", "PATCH", "TRACE", "OPTIONS"])),
            sound._replace(path=path + chance.choice(["/", "x", "%00", "/%ff"])),
            sound._replace(headers=(("authorization", f"Bearer {chance.random()}"),)),
            sound._replace(headers=(("host", "other.example"),)),
            Bad(f"{path}?{chance.choice(parameters)}", method="GET"),
            Bad("/page/" + chance.choice(["%00", "x" * 5000, "%ff", "missing.js"]), method="GET"),
        ]
    )


def _huge(chance: random.Random, path: str) -> Bad:
    """Past a limit, or just under all of them and still wrong."""
    field = next(iter(SOUND[path])).encode()
    item, times = chance.choice(
        [
            (b" ", LIMITS.max_body_bytes + 1),
            (b"[],", LIMITS.max_body_bytes // 4),
            (b"{},", LIMITS.max_json_values // 2 - 9),
            (b'"ab",', LIMITS.max_json_values - 9),
            (b"7,", LIMITS.max_queries),
            (b'"' + b"* " * 1000 + b'",', LIMITS.max_query_bytes // 2004),
            (b'"' + b"* " * 5_000_000 + b'",', 6),
        ]
    )
    return Bad(path, b'{"' + field + b'": [' + item * times + b'"x"]}')
