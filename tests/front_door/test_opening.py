"""`import headcount`, as a researcher first meets it."""

import gc
import pickle
import subprocess
import sys
import threading

import pandas as pd
import psutil
import pytest

import headcount
from headcount_client import Client
from headcount_parser import Parser
from headcount_service.http import private_service

LINES = ["a b", "a b", "a c", "a x b"]


@pytest.fixture(scope="module")
def index(make_index):
    return make_index(LINES)


def test_a_folder_is_served_until_the_client_is_closed(index):
    threads = set(threading.enumerate())
    with headcount.connect(index) as counts:
        assert isinstance(counts, Client)
        assert counts.counts(["a *", "a * b"]).tolist() == [4, 1]
        with pickle.loads(pickle.dumps(counts)) as copy:
            assert copy.counts(["a b"]).tolist() == [2]
        assert counts.counts(["a c"]).tolist() == [1]
    assert set(threading.enumerate()) <= threads
    gc.collect()
    assert str(index / "data.mdb") not in [file.path for file in psutil.Process().open_files()]
    with pytest.raises(headcount.ClientError, match="closed"):
        counts.counts(["a b"])


def test_a_url_and_the_environment(index, monkeypatch):
    with private_service(index) as (url, token):
        with headcount.connect(url, token=token) as counts:
            assert counts.counts(["a b"]).tolist() == [2]
        monkeypatch.setenv("HEADCOUNT_URL", url)
        monkeypatch.setenv("HEADCOUNT_TOKEN", token)
        with headcount.connect() as counts, headcount.load_parser() as parser:
            assert (counts.info().name, parser.client.info().name) == ("index", "starter")


def test_a_library(index):
    with headcount.connect(index.parent) as counts:
        assert counts.counts(["a b"]).tolist() == [2]


def test_what_is_no_index_is_named(tmp_path):
    for where, message in [("localhost:8470", "nor a URL"), (tmp_path, str(tmp_path))]:
        with pytest.raises(headcount.HeadcountError, match=message):
            headcount.connect(where)


def test_a_script_that_closes_nothing_ends_quietly():
    script = """if True:
        import headcount
        counts, parser = headcount.connect(), headcount.load_parser()
        print(counts.counts(["protect * from"])[0] > 0, parser.parse_text("Money talks.")[0].heads)
    """
    run = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, timeout=300
    )
    assert run.stdout == "True [2, 0, 2]\n"
    assert [line for line in run.stderr.splitlines() if "first run" not in line] == []


def test_a_model_takes_a_folder_or_a_client_that_stays_open(toy, toy_model, index):
    model, gold, threads = str(toy.folder / "toy.model"), toy.held_out[0], threading.active_count()
    with headcount.load_parser(model, toy.index) as parser:
        assert parser.parse_tokens(gold.forms).heads == gold.heads
    with headcount.connect(toy.index) as counts:
        with headcount.load_parser(model, counts) as parser:
            assert parser.client is counts
        assert counts.counts(["they"])[0] > 0
    with pytest.raises(headcount.HeadcountError, match=toy_model.web.fingerprint):
        headcount.load_parser(model, index)
    assert threading.active_count() == threads


def test_the_parser_alone_points_to_the_front_door():
    with pytest.raises(headcount.HeadcountError, match=r"headcount\.load_parser") as caught:
        Parser.load()
    assert "--counts" not in str(caught.value)


def test_phrases():
    with headcount.load_phrase_parser() as parser:
        (tree,) = parser.parse_text("They raised money from investors.")
    assert {("S", 0, 6), ("PP", 3, 5)} <= set(tree.phrases)


def test_every_public_name_is_the_real_one():
    assert [getattr(headcount, name).__name__ for name in dir(headcount)] == headcount.__all__


def test_counts_as_data_frames(index):
    def rows(result):
        return result.to_pandas().to_numpy().tolist()

    with headcount.connect(index) as counts:
        queries = ["a *", ["a", None, "b"], "nothing *", "a *"]
        assert rows(counts.counts_with_bounds(iter(queries)))[:2] == [
            ["a *", 4, False],
            ['["a",null,"b"]', 1, False],
        ]
        assert "nothing" in counts.explain(queries).to_pandas()["reason"][2]
        table = counts.top(queries, 2).to_pandas()
        assert table[["count", "filler", "filler_count"]].to_numpy().tolist() == [
            *[[4, "b", 2], [4, "c", 1], [1, "x", 1]],
            *[[0, None, pd.NA], [4, "b", 2], [4, "c", 1]],
        ]
        assert rows(counts.pairs(["a"], ["b"], max_gap=1)) == [["a", "b", 4, 3, 2, 1, *[False] * 3]]
        for empty in (counts.top([], 1), counts.explain([]), counts.pairs([], [])):
            assert rows(empty) == []


def test_parses_as_a_data_frame():
    text = "Prices rose.\nWe listen."
    with headcount.load_parser() as parser:
        table = parser.parse_text(text).to_pandas()
        assert parser.parse_text("").to_pandas().columns.tolist() == table.columns.tolist()
    subjects = table[table.label == "nsubj"]
    assert subjects[["sentence", "form", "head", "head_form"]].to_numpy().tolist() == [
        [1, "Prices", 2, "rose"],
        [2, "We", 2, "listen"],
    ]
    assert [text[row.start : row.end] for row in table.itertuples()] == table.form.tolist()
