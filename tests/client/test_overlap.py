"""Overlap from the command, the route and the client, which all give the same figures."""

import json
import random

import pandas as pd
import pytest

import headcount as front_door
from headcount import overlap
from headcount_client import Client, LimitError
from headcount_service.indexing import suffixes
from headcount_service.store.opening import Store
from tests.client.test_examples import FLOODS, kept
from tests.http.corpus import plain_http, served
from tests.released.conftest import release

__all__ = ["kept", "release"]

PIES = (
    "Nora bakes 14 pies on Friday. She sells half of them at the market. Her brother eats two "
    "more. How many pies does Nora have left?"
)
WRAPPED = (
    "The ferry that links the two villages was built in the last year of the\n"
    "war, and the door-handle of its cabin came from a mill that stood on the\n"
    "other side of the lake. It's gone now, and so is the man who kept the\n"
    "key to it."
)
RECORDS = [
    PIES,
    "",
    "Pick one:\r\nA) fish &amp; chips<br />B) Tom's pie\nC) both of these, and a cup of tea too",
    WRAPPED,
    " \n",
    f"{FLOODS} " * 90,
    f"Its key is {'x' * 5000} and that opens the door of the mill at the foot of the hill.",
]


def write_records(path, texts):
    path.write_text("\n".join(json.dumps({"name": "same", "text": text}) for text in texts))
    return path


def rows_of(done):
    assert not done.error
    return [json.loads(line) for line in done.out.splitlines()[:-1]]


def test_a_test_set_has_all_of_itself_through_every_interface(headcount, tmp_path):
    path, index = write_records(tmp_path / "tests.jsonl", RECORDS), tmp_path / "index"
    headcount("build", path, "--keep-text", "--lowercase", "--out", index)
    rows = rows_of(headcount("overlap", path, "--id", "name", "--counts", index, "--json"))
    figures = [(row["ngrams"], row["found"], row["match"]) for row in rows]
    assert figures[0][:2] == (18, 18) and figures[1] == figures[4] == (0, 0, "")
    assert all(row["found"] == row["ngrams"] == max(0, row["longest"] - 12) for row in rows)
    with front_door.connect(index) as client:
        found = client.overlap(pd.Series(RECORDS)).to_pandas()
    assert list(found[["ngrams", "found", "match"]].itertuples(index=False)) == figures
    with served(index) as service, plain_http(*service) as http:
        results = http.post("/v1/overlap", json={"sentences": RECORDS}).json()["results"]
    assert [(r["ngrams"], r["found"], " ".join(r["match"])) for r in results] == figures


def test_lines_do_not_matter_and_documents_do(headcount, tmp_path):
    first, second = PIES.split(" Her ")
    corpus = write_records(
        tmp_path / "corpus.jsonl", [first, f"Her {second}", "\n\n".join(FLOODS.split())]
    )
    headcount("build", corpus, "--keep-text", "--out", tmp_path / "index")
    with front_door.connect(tmp_path / "index") as client:
        pies, floods = client.overlap([PIES, FLOODS])
    assert (pies.ngrams, pies.found, pies.longest) == (18, 4 + 2, 16)
    assert (floods.ngrams, floods.found, floods.source) == (4, 4, "corpus.jsonl, line 3")


def test_an_index_of_the_last_release(release):
    with front_door.connect(release("0.2.0").stored / "kept") as client:
        within, across = client.overlap(
            [
                "left at noon. We crossed to the other side of the bay. Nobody saw it",
                "Nobody saw it return. The compiler protects the stack",
            ],
            6,
        )
    assert (within.ngrams, within.found, across.ngrams, across.found) == (12, 12, 5, 0)


def test_a_long_file_is_one_document_over_workers_shards_and_requests(
    headcount, tmp_path, monkeypatch
):
    choices, path = random.Random(0), tmp_path / "book.txt"
    lines = [" ".join(f"w{choices.randrange(999)}" for _ in range(9)) for _ in range(40_000)]
    path.write_text("\n".join(lines))
    monkeypatch.setattr(suffixes, "_LEAST_SHARED_TOKENS", 1)
    options = "--keep-text", "--workers", 2, "--memory", "960M", "--order", 1
    headcount("build", path, "--tokenized", *options, "--out", tmp_path / "index")
    headcount("import", tmp_path / "index", *options[1:], "--out", tmp_path / "copy")

    def check(index):
        done = headcount("overlap", path, "--tokenized", "--counts", tmp_path / index, "--json")
        (row,) = rows_of(done)
        assert row["found"] == row["ngrams"] == 360_000 - 12
        return row["longest"], "asked in parts" in done.err

    assert len(Store(tmp_path / "index").text_sizes) > 1
    assert check("index") == check("copy") == (360_000, False)
    monkeypatch.setattr(overlap, "TOKENS_AT_A_TIME", 100_000)
    monkeypatch.setenv("HEADCOUNT_MAX_QUERY_BYTES", "500000")
    assert check("index")[1]


def test_a_document_past_the_work_limit_can_be_sent_in_parts(kept):
    with served(kept, max_rows=100_000) as (url, token), Client(url, token=token) as client:
        with pytest.raises(LimitError, match="a long one in parts"):
            client.overlap([f"{FLOODS} " * 100])
        assert all(part.found for part in client.overlap([FLOODS] * 100))


def test_a_document_that_fails_costs_only_itself(headcount, kept, tmp_path, monkeypatch):
    path = write_records(tmp_path / "tests.jsonl", [FLOODS, f"{FLOODS} " * 30, "We saw it."])
    monkeypatch.setenv("HEADCOUNT_MAX_QUERY_BYTES", "1500")
    done = headcount("overlap", path, "--order", 200, "--counts", kept, "--json")
    *rows, summary = map(json.loads, done.out.splitlines())
    assert [(row["longest"], "error" in row) for row in rows] == [
        (16, False),
        (None, True),
        (4, False),
    ]
    assert summary["summary"]["documents"] == 2 and "tests.jsonl, line 2: " in done.err
    assert done.error == "headcount: 1 of 3 rows failed"


def test_the_command(headcount, kept, tmp_path):
    tests = {"copied": f"Read on. {FLOODS}", "new": "and " * 20, "short": "We saw it."}
    path = tmp_path / "tests.jsonl"
    path.write_text("\n".join(json.dumps({"name": n, "text": t}) for n, t in tests.items()))
    done = headcount("overlap", path, "--id", "name", "--counts", kept)
    assert [row.split("\t")[:6] for row in done.out.splitlines()] == [
        ["tests.jsonl, copied", "7", "4", "0.571429", "16", "text.txt"],
        ["tests.jsonl, new", "8", "0", "0", "1", "text.txt"],
        ["tests.jsonl, short", "0", "0", "", "4", "text.txt"],
    ]
    assert "has: 4 of 15 (26.67%). Documents with any: 1 of 3." in done.err
    assert "split" not in done.err
    headcount("overlap", path, "--counts", kept, "--out", tmp_path / "overlap.xlsx")
    assert pd.read_excel(tmp_path / "overlap.xlsx")["share"].isna().tolist() == [False, False, True]
    *_, last = headcount("overlap", path, "--order", 4, "--json", "--counts", kept).out.splitlines()
    assert json.loads(last)["summary"]["overlapping"] == 2
    assert "--keep-text" in headcount("overlap", path).error


def test_it_tells_files_of_one_name_apart_and_doubts_other_tokens(headcount, kept, tmp_path):
    paths = [tmp_path / name / "test.txt" for name in "ab"]
    for path in paths:
        path.parent.mkdir()
        path.write_text(FLOODS)
    done = headcount("overlap", *paths, "--tokenized", "--counts", kept)
    assert [row.split("\t")[0] for row in done.out.splitlines()] == ["a/test.txt", "b/test.txt"]
    assert "came split into words. If the index's text" in done.err
