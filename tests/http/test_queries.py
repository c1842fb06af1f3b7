"""The HTTP contract, in plain JSON."""

import json
import struct

import numpy as np
import pytest

from headcount_client import columns
from tests.http.corpus import count, fillers, plain_http, served


def test_counts_take_strings_and_lists(http):
    queries = [
        "raising * from",
        ["raising", None, "from"],
        ["2", "*", "3"],
        r"2 \* 3",
        "2 * 3",
        ["raising", ["money", "funds", "nope"], "from"],
    ]
    reply = http.post("/v1/counts", json={"queries": queries}).json()
    assert reply["counts"] == [8, 8, 1, 1, 2, 5]
    assert reply["unknown"] == ["nope"]
    assert reply["index"].keys() == {"name", "fingerprint"}
    assert reply["index"]["name"] == "news"


def test_top_lists_each_querys_own_number_of_words(http):
    patterns = ["raising * from", "w1 * * w2", "raising money", "nope *", "* *"]
    results = http.post("/v1/top", json={"queries": patterns, "k": 3}).json()["results"]
    for pattern, result in zip(patterns, results, strict=True):
        assert (result["total"], result["distinct"]) == (count(pattern), len(fillers(pattern)))
        assert result["top"] == [{"fill": f, "count": c} for f, c in fillers(pattern)[:3]]


def test_get_equals_post(http):
    patterns = ["raising * from", "the café"]
    for path, options in (("/v1/counts", {"ignore_case": True}), ("/v1/top", {"k": 2})):
        by_url = http.get(path, params={"q": patterns, **options})
        assert by_url.status_code == 200
        assert by_url.json() == http.post(path, json={"queries": patterns, **options}).json()


def test_pairs_take_words_or_numbers(http):
    by_words = {"first": ["raising", "w1", "nope"], "second": ["from", "w2", "from"], "k": 2}
    words = ["from", "raising", "w2", "w1", "nope"]
    by_numbers = {"words": words, "first": [1, 3, 4], "second": [0, 2, 0], "k": 2}
    reply = http.post("/v1/pairs", json=by_words).json()
    assert reply == http.post("/v1/pairs", json=by_numbers).json()
    assert reply["gaps"][1] == [count(" ".join(["w1", *"*" * gap, "w2"])) for gap in range(4)]
    assert reply["first_count"] == [8, count("w1"), 0]
    assert reply["between_offsets"] == [0, 2, 4, 4]
    assert [reply["words"][word] for word in reply["between_word"][:2]] == ["money", "funds"]
    assert reply["between_count"][:2] == [3, 2]


@pytest.mark.parametrize(
    ("path", "body", "column"),
    [
        ("/v1/counts", {"queries": []}, "counts"),
        ("/v1/top", {"queries": []}, "results"),
        ("/v1/pairs", {"first": [], "second": [], "k": 1}, "gaps"),
    ],
)
def test_an_empty_batch_has_an_empty_answer(http, path, body, column):
    assert http.post(path, json=body).json()[column] == []


def test_a_zero_is_explained(http):
    queries = ["i am", "door-handle", "money money", "raising nope", "raising money"]
    reply = http.post("/v1/counts", json={"queries": queries, "explain": True}).json()
    assert reply["reasons"] == [
        "the index has no word “i”; ignoring case, it counts 1",
        "the index has no word “door-handle”; tokenized as “door - handle”, it counts 1",
        "the index has these words, but never in this sequence",
        "the index has no word “nope”",
        None,
    ]
    options = {"queries": queries[:2], "ignore_case": True, "tokenize": True}
    reply = http.post("/v1/counts", json=options).json()
    assert reply["counts"] == [1, 1]
    assert reply["tokens"][1] == ["door", "-", "handle"]


def test_a_zero_names_the_cut_off(pruned):
    with served(pruned) as service, plain_http(*service) as http:
        reply = http.get("/v1/top", params={"q": ["debt from", "Funds"], "explain": True}).json()
    assert reply["min_count"] == {"1": 3, "2": 3, "3": 3}
    assert reply["reasons"] == [
        "the index keeps no 2-gram seen under 3 times",
        "the index has no word “Funds” (it keeps nothing seen under 3 times)",
    ]


@pytest.mark.parametrize(
    ("path", "body", "position", "cause"),
    [
        ("/v1/counts", {"queries": ["a", "a b c d e f"]}, 1, "orders held are 1, 2, 3, 4, 5"),
        ("/v1/counts", {"queries": ["a", "b", " "]}, 2, "empty"),
        ("/v1/counts", {"queries": ["a", ["b", 7]]}, 1, "list of slots"),
        ("/v1/counts", {"queries": ["a", None]}, 1, "list of slots"),
        ("/v1/top", {"queries": ["a", ["b", []]]}, 1, "alternatives is empty"),
        ("/v1/top", {"queries": ["a *"], "k": "3"}, None, "k:"),
        ("/v1/counts", {"queries": "a b"}, None, "queries:"),
        ("/v1/counts", {"queries": ["a"], "ignorecase": True}, None, "ignore_case"),
        ("/v1/counts", ["a"], None, "JSON object"),
        ("/v1/pairs", {"first": ["a"], "second": []}, None, "same length"),
        ("/v1/pairs", {"first": ["a", "b", None], "second": ["a"] * 3}, 2, "first[2]"),
        ("/v1/pairs", {"first": [0], "second": [0]}, None, "`words`"),
        ("/v1/pairs", {"words": ["a"], "first": [0, 0], "second": [0, 1]}, 1, "outside"),
    ],
)
def test_a_bad_request_gives_position_and_cause(http, path, body, position, cause):
    response = http.post(path, json=body)
    assert response.status_code == 422
    assert response.json()["error"]["position"] == position
    assert cause in response.json()["error"]["message"]


@pytest.mark.parametrize("body", [b"", b"{", b'{"queries": ["\xff"]}', b"[" * 5000])
def test_a_body_that_is_not_json_is_refused(http, body):
    assert http.post("/v1/counts", content=body).json()["error"]["code"] == "bad_request"


def test_binary_columns_are_laid_out_as_documented(http):
    column = {"type": "int32", "shape": [1]}
    header = {
        "fields": {"words": ["raising", "from"]},
        "columns": [{"name": "first", **column}, {"name": "second", **column}],
    }
    text = json.dumps(header).encode().ljust(252)
    body = struct.pack("<I", len(text)) + text + struct.pack("<i4xi4x", 0, 1)
    headers = {"content-type": columns.MEDIA_TYPE, "accept": columns.MEDIA_TYPE}
    reply = http.post("/v1/pairs", content=body, headers=headers).content
    start = 4 + struct.unpack_from("<I", reply)[0]
    assert start % 8 == 0
    gaps = json.loads(reply[4:start])["columns"][0]
    assert gaps == {"name": "gaps", "type": "int32", "shape": [1, 4]}
    assert struct.unpack_from("<4i", reply, start) == (0, 8, 0, 0)
    for size in range(0, len(body), 7):
        assert http.post("/v1/pairs", content=body[:size], headers=headers).status_code == 400


def test_columns_keep_64_bits():
    document = {"counts": np.array([2**63 - 1, 6_000_000_000, 0]), "none": np.zeros((0, 3), int)}
    decoded = columns.decode(columns.encode(document))
    assert decoded["counts"].tolist() == [2**63 - 1, 6_000_000_000, 0]
    assert decoded["none"].shape == (0, 3)
