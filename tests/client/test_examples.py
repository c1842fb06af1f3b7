"""Examples and overlap, over HTTP and at the shell."""

import json
import sys

import pandas as pd
import pytest

import headcount as front_door
from headcount.cli import examples
from tests.http.corpus import plain_http, served

FLOODS = "Dams protect us from floods that the rains bring down the valley every single spring."


@pytest.fixture(scope="module")
def kept(make_index):
    lines = [FLOODS, "NATO and McDonald's PROTECT 中文 from \x1b it.", *["We saw it."] * 7]
    return make_index(lines, tokenized=False, lowercase=True, keep_text=True, order=2)


def test_the_documented_reply(kept, news):
    asked = {"queries": ["protect us from"], "k": 1}
    with served(kept, news) as service, plain_http(*service) as http:
        reply = http.post("/v1/examples", json=asked | {"index": "index"}).json()
        refusal = http.post("/v1/examples", json=asked | {"index": "news"})
        two = http.post("/v1/examples", json={"queries": ["a", "b"], "cursor": 1, "index": "index"})
    assert "belongs to one query" in two.json()["error"]["message"]
    example = {"tokens": [*FLOODS[:-1].split(), "."], "start": 1, "end": 4, "source": "text.txt"}
    assert reply["results"] == [{"total": 1, "examples": [example | {"joined": [14]}]}]
    assert refusal.status_code == 422 and "--keep-text" in refusal.json()["error"]["message"]


def test_the_client(kept):
    with front_door.connect(kept) as client:
        assert client.info().has_text and client.counts([FLOODS]).tolist() == [1]
        assert client.examples(["nato and *"]).to_pandas()["match"].tolist() == [
            "NATO and McDonald"
        ]
        assert not client.pairs(["dams"], ["floods"]).gaps_at_least.any()
        found = client.overlap(["Walls " + FLOODS[5:], ["We", "saw"], "?"])
    assert [(own.ngrams, own.found, own.longest, own.start) for own in found] == [
        (4, 3, 15, 1),
        (0, 0, 2, 0),
        (0, 0, 0, 0),
    ]
    assert found.to_pandas()["source"].tolist()[1] == "text.txt" and found[2].source is None


def test_pages_and_files(headcount, kept, tmp_path, monkeypatch):
    monkeypatch.setattr(examples, "_EXAMPLES_A_REQUEST", 3)
    ask = "examples", "it", "absent", "--counts", kept
    every = headcount(*ask, "--all")
    pages = [headcount(*ask, "--top", 5, "--page", page).out for page in (1, 2, 3)]
    assert "".join(pages) == every.out and every.out.count("it\tWe saw\tit\t.\ttext.txt\n") == 7
    assert "absent: the index has no word" in every.err
    headcount(*ask, "--all", "--out", tmp_path / "all.xlsx")
    written = pd.read_excel(tmp_path / "all.xlsx").fillna("")
    assert written[["pattern", "match"]].values.tolist() == [["it", "it"]] * 8 + [["absent", ""]]
    assert json.loads(headcount(*ask, "--top", 1, "--json").out)["query"] == "it"


def test_a_terminal_aligns_the_matches(headcount, kept, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "70")
    title, *lines = headcount("examples", "protect * from", "--counts", kept).out.splitlines()
    assert title == "protect * from: 1 to 2 of 2"
    assert len({line.index("[") for line in lines}) == 1 and "[PROTECT 中文 from]" in "".join(lines)


def test_sources_are_part_of_the_fingerprint_and_need_the_text(headcount, tmp_path):
    fingerprints = set()
    for name in "one", "other":
        (path := tmp_path / f"{name}.txt").write_text(FLOODS)
        made = headcount("build", path, "--keep-text", "--out", tmp_path / name, "--json")
        fingerprints.add(json.loads(made.out)["fingerprint"])
    assert len(fingerprints) == 2
    assert "--keep-text" in headcount("build", path, "--id", "url", "--out", tmp_path / "x").err
