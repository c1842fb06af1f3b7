"""Variants, rates, collocates, comparisons and keywords: over HTTP, in the client, at the shell."""

import asyncio
import json
import math
import sys

import pandas as pd
import pytest

from headcount_client import AsyncClient, Client, IndexNotServedError, QueryError
from headcount_common.serving.bearer_tokens import add_token
from headcount_service.indexing import BuildSettings, make_indexes
from tests.http.corpus import plain_http, served
from tests.support.servers import ServerProcess

GENRES = {
    "news": ["Strong winds raised fears, and strong winds fell."] * 6 + ["They raise it."] * 2,
    "fiction": ["She drank strong tea."] * 5,
    "secret": ["Strong words."],
}


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("genres")
    records = ({"genre": genre, "text": text} for genre, own in GENRES.items() for text in own)
    (folder / "in.jsonl").write_text("\n".join(map(json.dumps, records)))
    settings = BuildSettings(split_by="genre", lowercase=True)
    make_indexes([folder / "in.jsonl"], folder / "genres", settings)
    return folder / "genres"


@pytest.fixture(scope="module")
def service(library):
    with served(library, max_queries=2) as url_and_token:
        yield url_and_token


@pytest.fixture
def client(service):
    with Client(service[0], token=service[1], index="news") as client:
        yield client


def test_the_documented_reply(service):
    asked = {"queries": ["strong"], "left": 0, "right": 1, "measure": "logdice", "min_count": 5}
    with plain_http(*service) as http:
        reply = http.post("/v1/collocates", json=asked | {"k": 1, "index": "news"}).json()
        asked = {"q": "rais*", "index": "news", "per_million": True, "k": 1}
        rated = http.get("/v1/top", params=asked).json()
    winds = {"word": "winds", "count": 12, "word_count": 12, "score": 14.0}
    assert reply["results"] == [{"total": 12, "top": [winds]}]
    assert (rated["word_total"], rated["per_million"]) == (54, [1e6 * 8 / 54])
    assert rated["results"][0]["top"] == [{"fill": ["raised"], "count": 6, "per_million": 1e6 / 9}]


def test_batches_come_back_in_order_from_chunks(client):
    queries = ["rais*", "winds *{0,1} fears|fell", "rais*", "absent", "strong"]
    assert [own.top for own in client.variants(queries)][1] == [
        (["winds", "fell"], 6),
        (["winds", "*", "fears"], 6),
    ]
    assert list(client.variants(queries).to_pandas()["variant"])[:2] == ["raised", "raise"]
    assert client.rates(queries).to_pandas()["per_million"].tolist() == [
        1e6 * count / 54 for count in (8, 12, 8, 0, 12)
    ]
    found = client.collocates(queries, 1, left=0, right=1, words_only=True)
    assert [own.total for own in found] == [8, 12, 8, 0, 12]
    assert found.table()["word"].tolist() == ["fears", None, "fears", None, "winds"]
    compared = client.compare(queries, ["news", "fiction"])
    assert compared.counts.tolist() == [[8, 0], [12, 0], [8, 0], [0, 0], [12, 5]]
    last = ["strong", "fiction", 5, False, 250_000, 20, False, None]
    assert [cells[-1] for cells in compared.table().values()] == last
    with pytest.raises(QueryError, match=r"query 3: in fiction, .*length 6"):
        client.compare(["a", "b", "c", "a *{5}"])


def test_keywords(client, service):
    async def ask():
        async with AsyncClient(service[0], token=service[1]) as waiting:
            return await waiting.keywords("fiction", 1, index="news")

    (winds,) = found = client.keywords("fiction", 1)
    assert found == asyncio.run(ask())
    assert (found.corpus.word_total, found.reference.word_total) == (54, 20)
    assert winds[:7] == (["winds"], 12, 1e6 * 12 / 54, False, 0, 0, False)
    assert winds.log_likelihood == pytest.approx(24 * math.log(74 / 54))
    assert winds.log_ratio == pytest.approx(math.log2(12 / 54 / (0.5 / 20)))
    assert found.to_pandas()["ngram"].tolist() == ["winds"]


def test_a_token_sees_only_its_own_indexes(library, tmp_path):
    token = add_token(tmp_path / "tokens", "ada", ["news", "fiction"])
    with (
        ServerProcess.counts(library, "--tokens", tmp_path / "tokens", "--workers", 1) as server,
        Client(server.url, token=token, index="news") as client,
        plain_http(server.url, token) as http,
    ):
        reply = http.post("/v1/compare", json={"queries": ["strong"]}).json()
        assert [index["name"] for index in reply["indexes"]] == ["fiction", "news"]
        with pytest.raises(IndexNotServedError):
            client.compare(["strong"], ["secret"])
        with pytest.raises(IndexNotServedError):
            client.keywords("secret")
        assert client.collocates(["strong"], 1, left=0, right=1)[0].top[0].word == "winds"


def test_the_commands(headcount, library, tmp_path):
    news, fiction = library / "news", library / "fiction"
    rows = "strong\tnews\t12\t222222\t54\nstrong\tfiction\t5\t250000\t20\n"
    assert (
        headcount("compare", "strong", "--counts", library, "--index", "news,fiction").out == rows
    )
    assert headcount("compare", "strong", "--counts", news, "--counts", fiction).out == rows
    by_folder = headcount("keywords", fiction, news, "--order", 2, "--json")
    by_name = headcount("keywords", "fiction", "news", "--counts", library, "--order", 2, "--json")
    assert by_folder.out == by_name.out and '"ngram": "drank strong"' in by_name.out
    assert "fiction has 20 words, and news has 54" in by_name.err
    rare = headcount("collocates", "they", "stronk", "--counts", news).err
    assert (
        "it counts 2, and no word beside it reaches --min-count 5" in rare
        and "no word “stronk”" in rare
    )


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx"])
def test_results_as_files(headcount, library, tmp_path, suffix):
    def table(*arguments):
        out = tmp_path / f"out.{suffix}"
        assert not headcount(*arguments, "--out", out).error
        return {"csv": pd.read_csv, "parquet": pd.read_parquet, "xlsx": pd.read_excel}[suffix](out)

    news = "--counts", library / "news"
    found = table("query", "rais*", "--variants", 5, "--per-million", *news)
    assert found["variant"].tolist() == ["raised", "raise"]
    assert found["variant_per_million"].tolist() == pytest.approx([1e6 / 9, 1e6 / 27])
    assert table("collocates", "strong", "--left", 0, "--right", 1, *news)["score"].tolist() == [14]
    assert table("compare", "strong", "--counts", library)["count"].tolist() == [5, 12, 1]
    assert table("keywords", library / "news", library / "fiction")["ngram"][0] == "winds"


def test_a_terminal_shows_variants_and_aligned_tables(headcount, library, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = headcount("query", "winds *{0,1} fe*", "--counts", library / "news").out
    assert [" ".join(line.split()) for line in shown.splitlines()] == [
        "12 winds *{0,1} fe*",
        "6 50.0% winds fell",
        "6 50.0% winds * fears",
    ]
    assert headcount("compare", "tea", "--counts", library / "fiction").out.splitlines() == [
        "pattern  index    count  per million  word total",
        "tea      fiction      5   250,000.00          20",
    ]
