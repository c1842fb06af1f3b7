"""Replies as Arrow streams, against brute force."""

import json

import pyarrow as pa
import pytest

from tests.http.corpus import count, fillers, plain_http, served

ARROW = {"accept": "application/vnd.apache.arrow.stream"}


def table_of(reply):
    assert reply.headers["content-type"] == ARROW["accept"], reply.text
    return pa.ipc.open_stream(reply.content).read_all()


def test_counts(http):
    queries = ["raising * from", ["2", "*", "3"], "the café", "nope"]
    asked = {"queries": queries, "explain": True}
    table = table_of(http.post("/v1/counts", json=asked, headers=ARROW))
    assert table["pattern"].to_pylist() == ["raising * from", '["2","*","3"]', "the café", "nope"]
    assert table["count"].to_pylist() == [count("raising * from"), 1, 1, 0]
    assert table["at_least"].to_pylist() == [False] * 4
    assert table["reason"].is_null().to_pylist() == [True, True, True, False]
    about = json.loads(table.schema.metadata[b"headcount"])
    assert (about["index"]["name"], about["unknown"]) == ("news", ["nope"])


def test_top_has_a_row_for_each_filler(http):
    patterns = ["nope *", "raising * from", "w1 * * w2", "w1 nope *"]
    table = table_of(http.get("/v1/top", params={"q": patterns, "k": 3}, headers=ARROW))
    rows = table.select(["pattern", "count", "distinct", "filler", "filler_count"]).to_pylist()
    assert [tuple(row.values()) for row in rows] == [
        (pattern, count(pattern), len(fillers(pattern)), fill and " ".join(fill), times)
        for pattern in patterns
        for fill, times in fillers(pattern)[:3] or [(None, None)]
    ]


def test_pairs(http):
    asked = {"first": ["raising", "nope"], "second": ["from", "from"], "k": 2, "max_gap": 1}
    found, unknown = table_of(http.post("/v1/pairs", json=asked, headers=ARROW)).to_pylist()
    assert (found["gap_0"], found["gap_1"]) == (0, count("raising * from"))
    assert (found["between_words"], found["between_counts"]) == (["money", "funds"], [3, 2])
    assert (unknown["first_count"], unknown["second_count"]) == (0, count("from"))
    assert unknown["between_words"] == found["after_words"] == []


@pytest.mark.parametrize(
    ("path", "empty", "one"),
    [
        ("/v1/counts", {"queries": []}, {"queries": ["raising"]}),
        ("/v1/top", {"queries": []}, {"queries": ["raising *"]}),
        (
            "/v1/pairs",
            {"first": [], "second": [], "k": 1},
            {"first": ["a"], "second": ["b"], "k": 1},
        ),
    ],
)
def test_an_empty_batch_has_the_same_columns(http, path, empty, one):
    without, with_one = (table_of(http.post(path, json=b, headers=ARROW)) for b in (empty, one))
    assert without.num_rows == 0 and without.schema.equals(with_one.schema)


def test_lower_bounds_are_marked(pruned):
    with served(pruned) as service, plain_http(*service) as http:
        asked = {"queries": ["raising * from"]}
        [row] = table_of(http.post("/v1/top", json=asked, headers=ARROW)).to_pylist()
    assert (row["at_least"], row["filler"], row["filler_at_least"]) == (True, "money", False)


def test_errors_stay_json(http):
    reply = http.post("/v1/counts", json={"queries": [""]}, headers=ARROW)
    assert reply.json()["error"]["code"] == "bad_query"
