"""A bad item costs only itself, in every route and in the client; and a Series keeps its index."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import headcount
from headcount_client import Client, LimitError, QueryError, columns
from headcount_service.indexing import BuildSettings, Format, import_counts, make_indexes
from tests.http.corpus import count, plain_http, served

TEXT = ["They raised money from debt.", "We raised funds from banks, and it wasn't enough."]
GOOD = ["raised * from", "absent *", "raised"]
TOO_LONG = "a " * 300
ARROW = {"accept": "application/vnd.apache.arrow.stream"}
CALLS = {
    "counts_with_bounds": {},
    "rates": {},
    "explain": {},
    "top": {"k": 2, "per_million": True},
    "variants": {},
    "collocates": {"min_count": 1},
    "examples": {},
    "compare": {},
}


@pytest.fixture(scope="module")
def kept(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kept")
    (folder / "in.txt").write_text("\n".join(TEXT))
    make_indexes([folder / "in.txt"], folder / "index", BuildSettings(keep_text=True))
    return folder / "index"


@pytest.fixture(scope="module", params=[{}, {"max_queries": 2, "max_pairs": 2}], ids=str)
def client(request, kept):
    with served(kept, **request.param) as (url, token), Client(url, token=token) as client:
        yield client


@pytest.fixture(scope="module")
def plain(kept):
    with served(kept) as service, plain_http(*service) as http:
        yield http


def check_only_these_failed(answer, clean, failed, asked=("pattern",)):
    """`clean` is the answer to the batch without them."""
    assert [failure.position for failure in answer.errors] == failed
    rows = answer.to_arrow().to_pylist()
    listed = [cells.tolist() for cells in answer.table().values()]
    assert [tuple(row.values()) for row in rows] == list(zip(*listed, strict=True))
    errors = [row.pop("error") for row in rows]
    assert [error for error in errors if error] == [failure.message for failure in answer.errors]
    assert answer.positions[np.flatnonzero(errors)].tolist() == failed
    good = [row for row, error in zip(rows, errors, strict=True) if not error]
    assert good == clean.to_arrow().to_pylist()
    for row in np.flatnonzero(errors):
        assert {cell for name, cell in rows[row].items() if name not in asked} == {None}
    assert answer.to_pandas().isna().sum().tolist() == [cells.count(None) for cells in listed]


@pytest.mark.parametrize("call", CALLS)
def test_the_other_patterns_are_answered(client, call):
    ask = getattr(client, call)
    batch = [TOO_LONG, GOOD[0], float("nan"), GOOD[1], TOO_LONG, "\ud800", [[]], GOOD[2]]
    answer = ask(batch, errors="report", **CALLS[call])
    check_only_these_failed(answer, ask(GOOD, **CALLS[call]), [0, 2, 4, 5, 6])
    assert [failure.code for failure in answer.errors[:2]] == ["bad_query", "bad_field"]
    assert "length 300" in answer.errors[0].message and "missing" in answer.errors[1].message
    empty = ask([], errors="report", **CALLS[call])
    assert empty.to_arrow().schema == answer.to_arrow().schema


def test_a_failed_count_is_masked(client):
    counts = client.counts(["raised", TOO_LONG], errors="report")
    assert (counts.tolist(), counts.data.tolist()) == ([2, None], [2, -1])
    assert counts.filled().tolist() == [2, -1]
    assert client.top([None], 1, errors="report")[0] == (None, None, [])
    with pytest.raises(QueryError, match='must be "raise" or "report"'):
        client.counts(["raised"], errors="ignore")


@pytest.mark.parametrize("call", ["overlap", "tokenize"])
def test_the_other_texts_are_answered(client, call):
    ask = getattr(client, call)
    answer = ask([TEXT[0], None, 7, TEXT[1]], errors="report")
    check_only_these_failed(answer, ask(TEXT), [1, 2], ["text"])


def test_the_other_pairs_are_answered(client):
    clean, sides = client.pairs(["raised", "money"], ["from"] * 2, k=1), ["first", "second"]
    by_word = client.pairs(["raised", None, "money"], ["from"] * 3, k=1, errors="report")
    words = ["raised", "money", "from"]
    by_number = client.pairs([0, 3, 1], [2, 2, 2], words=words, k=1, errors="report")
    for answer in by_word, by_number:
        check_only_these_failed(answer, clean, [1], sides)
        assert answer.gaps.tolist() == [[0, 2, 0, 0], [None] * 4, [1, 0, 0, 0]]


def test_a_window_that_is_too_wide_fails_only_its_pattern(service):
    with Client(service[0], token=service[1]) as client:
        answer = client.collocates(["w1 w2", "w1", "w1 * * * *"], errors="report")
        check_only_these_failed(answer, client.collocates(["w1"]), [0, 2])


@pytest.mark.parametrize("call", ["rates", "top", "variants", "collocates"])
def test_a_sum_that_passes_64_bits(tmp_path, call):
    (tmp_path / "in.tsv").write_text(f"b\t5\nb a\t{2**62}\nb a a\t{2**62}\nb b b b\t1\n")
    import_counts([tmp_path / "in.tsv"], tmp_path / "index", BuildSettings(), format=Format.TSV)
    options = {"top": {"k": 2}, "collocates": {"left": 1, "right": 0}}.get(call, {})
    with headcount.connect(tmp_path / "index") as client:
        ask = getattr(client, call)
        answer = ask(["b *{1,2}", "b"], errors="report", **options)
        check_only_these_failed(answer, ask(["b"], **options), [0])
    assert "64 bits" in answer.errors[0].message


@pytest.mark.parametrize(
    ("limit", "code"), [({"max_body_bytes": 250}, "too_large"), ({"max_rows": 2000}, "work_limit")]
)
def test_a_query_that_passes_a_limit_alone(news, limit, code):
    batch = ["w1 *", "* * * * *" + " " * 300, "w2 *"]
    with served(news, **limit) as (url, token), Client(url, token=token) as client:
        answer = client.top(batch, 1, errors="report")
        with pytest.raises(LimitError):
            client.top(batch, 1)
    assert answer.total.tolist() == [count("w1 *"), None, count("w2 *")]
    assert [failure[:2] for failure in answer.errors] == [(1, code)]


def test_the_routes(plain):
    asked = {"queries": ["raised", TOO_LONG, 7], "errors": "report"}
    reply = plain.post("/v1/counts", json=asked).json()
    assert (reply["counts"], reply["unknown"]) == ([2, None, None], [])
    faults = [(error["position"], error["code"]) for error in reply["errors"]]
    assert faults == [(1, "bad_query"), (2, "bad_field")]
    failed = plain.post("/v1/top", json=asked).json()["results"][1]
    assert failed == {"total": None, "distinct": None, "top": []}
    binary = plain.post("/v1/counts", json=asked, headers={"accept": columns.MEDIA_TYPE})
    assert columns.decode(binary.content)["counts"].tolist() == [2, -1, -1]
    by_url = plain.get("/v1/counts", params={"q": ["raised", ""], "errors": "report"})
    assert by_url.json()["counts"] == [2, None]
    assert "errors" not in plain.post("/v1/counts", json={"queries": ["raised"]}).json()


@pytest.mark.parametrize(
    ("route", "asked", "figure"),
    [
        ("examples", {"queries": ["debt", {}]}, "match"),
        ("compare", {"queries": ["debt", ""]}, "count"),
        ("overlap", {"sentences": ["debt", [1]]}, "longest"),
        ("tokenize", {"texts": ["debt", None]}, "tokens"),
        ("pairs", {"first": ["debt", 1], "second": [".", "."]}, "gap_0"),
        ("pairs", {"words": ["debt"], "first": [0, 1], "second": [0, "a"]}, "first_count"),
    ],
)
def test_an_item_of_the_wrong_form_in_arrow(plain, route, asked, figure):
    reply = plain.post(f"/v1/{route}", json=asked | {"errors": "report"}, headers=ARROW)
    good, bad = pa.ipc.open_stream(reply.raise_for_status().content).read_all().to_pylist()
    assert good[figure] and not good["error"]
    assert bad[figure] is None and bad["error"]
    assert plain.post(f"/v1/{route}", json=asked).status_code == 422


def test_a_number_outside_the_words_adds_no_word(plain):
    sides = {"first": np.array([0, 1]), "second": np.array([0, 0])}
    body = columns.encode(sides | {"words": ["raised"], "errors": "report"})
    binary = dict.fromkeys(["accept", "content-type"], columns.MEDIA_TYPE)
    reply = columns.decode(plain.post("/v1/pairs", content=body, headers=binary).content)
    assert (reply["word_count"].tolist(), reply["gaps"][:, 0].tolist()) == ([2], [0, -1])


def test_pairs_that_fail_or_repeat_a_long_word_meet_the_limits(kept):
    with served(kept, max_rows=1_000_000) as service, plain_http(*service) as http:
        outside = {"words": [], "first": [0] * 1000, "second": [0] * 1000, "errors": "report"}
        assert http.post("/v1/pairs", json=outside).json()["error"]["code"] == "work_limit"
    with served(kept, max_reply_bytes=1000) as service, plain_http(*service) as http:
        before = pa.default_memory_pool().total_bytes_allocated()
        repeating = {"words": ["a" * 1000], "first": [0] * 50_000, "second": [0] * 50_000}
        reply = http.post("/v1/pairs", json=repeating, headers=ARROW)
    assert "max_reply_bytes" in reply.json()["error"]["message"]
    assert pa.default_memory_pool().total_bytes_allocated() == before


def test_an_answer_shows_its_table_and_has_only_what_was_asked_for(client):
    assert f"index=['{client.info().name}'], count=[2]" in repr(client.compare(["raised"]))
    assert len(repr(client.top(GOOD * 1000, 2))) < 1000
    counts = client.counts_with_bounds(GOOD)
    assert len(counts) == len([*counts]) == 2
    assert not hasattr(counts, "per_million") and not hasattr(counts, "word_total")
    assert hasattr(client.top(GOOD, 1, per_million=True), "per_million")


def test_a_series_keeps_its_index(client):
    series = pd.Series(GOOD, pd.Index(["c", "a", "a"], name="row"))
    counted = client.counts_with_bounds(series).to_pandas()
    assert counted.index.equals(series.index) and counted["count"].tolist() == [2, 0, 2]
    assert client.top(series, 5).to_pandas().index.tolist() == ["c", "c", "a", "a"]
    assert client.pairs(series, series).to_pandas().index.name == "row"


def test_texts_are_split_as_the_index_has_them(client):
    tokens = client.tokenize([TEXT[1], "", TEXT[1]])
    assert tokens[0][-5:] == ["it", "was", "n't", "enough", "."]
    assert tokens[1:] == [[], tokens[0]]
    assert client.counts(tokens, errors="report").tolist() == [1, None, 1]
