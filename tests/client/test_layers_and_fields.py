"""Layers and fields over HTTP, in both clients, at the shell and in files."""

import json
import shutil
import subprocess

import numpy as np
import pyarrow as pa
import pytest
from pyarrow import parquet

from headcount_client import Client, QueryError
from tests.client.test_every_interface import ARROW, on_a_terminal
from tests.client.test_other_languages import ROOT
from tests.http.corpus import plain_http, served
from tests.service.test_conditions import SENTENCES, build

GIVE, NEWS = '[lemma="give"]', {"genre": "news"}
# The call, its route, its fields, and the command with its options.
QUESTIONS = {
    "rates": ("counts", {"documents": True}, "query --per-million --documents"),
    "breakdown": ("counts", {"by": "year", "documents": True}, "query --by year --documents"),
    "top": ("top", {"k": 2, "by": "upos"}, "query --top 2 --by upos"),
    "variants": ("variants", {"k": 2, "by": "lemma"}, "query --variants 2 --by lemma"),
    "collocates": (
        "collocates",
        {"by": "lemma", "min_count": 1},
        "collocates --by lemma --min-count 1",
    ),
    "sketch": ("sketch", {"k": 2}, "sketch --top 2"),
    "examples": (
        "examples",
        {"sort": "left", "context": 1, "layers": ["upos", "head"]},
        "examples --sort left --context 1 --layers upos,head",
    ),
}
QUERIES = [GIVE, '[lemma="zzz"]', '[stem="a"]', '[upos="NOUN"]']


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = build(tmp_path_factory.mktemp("layers"), SENTENCES).folder
    with served(folder) as (url, token), pytest.MonkeyPatch.context() as patch:
        patch.setenv("HEADCOUNT_TOKEN", token)
        patch.setenv("HEADCOUNT_URL", url)
        yield url, token


@pytest.fixture(scope="module")
def client(site):
    with Client() as client:
        yield client


@pytest.mark.parametrize("call", QUESTIONS)
def test_one_table_from_the_client_arrow_and_a_file(site, client, headcount, tmp_path, call):
    route, fields, command = QUESTIONS[call]
    fields = fields | {"where": {"genre": ["news", "blog"]}, "errors": "report"}
    table = getattr(client, call)(QUERIES, **fields).to_arrow()
    assert len(table.filter(table["error"].is_valid())) == 1 < len(table) - 2
    request = fields | {"queries": QUERIES} | ({"per_million": True} if call == "rates" else {})
    with plain_http(*site) as http:
        reply = http.post(f"/v1/{route}", json=request, headers={"accept": ARROW})
    assert pa.ipc.open_stream(reply.content).read_all().to_pylist() == table.to_pylist()
    (tmp_path / "queries.txt").write_text("\n".join(QUERIES))
    options = [*command.split(), "--file", tmp_path / "queries.txt", "--where", "genre=news"]
    options += ["--where", "genre=blog"]
    assert "1 of 4 rows failed" in headcount(*options, "--out", tmp_path / "out.parquet").error
    assert parquet.read_table(tmp_path / "out.parquet").to_pylist() == table.to_pylist()
    assert json.loads(headcount(*options, "--json").out.splitlines()[0])
    assert headcount(*options).out.startswith(GIVE + "\t")
    assert any(GIVE in line for line in on_a_terminal(lambda: headcount(*options)))


def test_the_json_of_documents(site, client):
    request = {"queries": [GIVE, "zzz"], "where": NEWS, "documents": True}
    with plain_http(*site) as http:
        reply = http.post("/v1/counts", json=request).json()
    own = [one for one in SENTENCES if one.fields["genre"] == "news"]
    found = [one.document for one in own for token in one.words if token["lemma"] == "give"]
    assert (reply["counts"], reply["documents"]) == ([len(found), 0], [len(set(found)), 0])
    assert 0 < reply["dp"][0] < 1 and reply["dp"][1] is None
    assert np.isnan(client.rates(["zzz"], documents=True).dp[0])


def test_what_a_caller_may_give_as_where(client):
    assert (client.info().fields, client.info().layers[0]) == (("genre", "year"), "lemma")
    ways = ["1990..1999", range(1990, 2000), np.array([1995, 1999]), {1995.0, "1999"}]
    assert len({client.counts([GIVE], where={"year": way})[0] for way in ways}) == 1
    assert client.breakdown([], "genre").counts.shape == (0, 4)
    with pytest.raises(QueryError, match="`where` is as"):
        client.counts([GIVE], where="genre=news")


def test_the_wide_form(client, headcount):
    found = client.breakdown([GIVE, "the"], "decade")
    header, *rows = map(
        str.split, headcount("query", GIVE, "the", "--by", "decade", "--wide").out.splitlines()
    )
    values = [part.value for part in found.parts]
    assert header == [
        "pattern",
        *(f"{name}_{v}" for name in ("count", "per_million") for v in values),
    ]
    figures = np.array([row[1:] for row in rows], float)
    assert figures == pytest.approx(np.hstack([found.counts, found.per_million]), rel=1e-5)


def test_keywords_and_overlap_at_the_shell(client, headcount, tmp_path):
    found = client.keywords(where=NEWS, against={"genre": "blog"}, by="lemma", min_count=1)
    options = [
        "--where",
        "genre=news",
        "--against",
        "genre=blog",
        "--by",
        "lemma",
        "--min-count",
        1,
    ]
    lines = headcount("keywords", *options).out.splitlines()
    assert (
        [line.split("\t")[:2] for line in lines]
        == [[k.ngram[0], str(k.count)] for k in found]
        != []
    )
    longest = max(
        (one for one in SENTENCES if one.fields["genre"] == "blog"), key=lambda one: len(one.words)
    )
    (tmp_path / "test.txt").write_text(" ".join(token["word"] for token in longest.words), "utf-8")
    for genre, is_there in ("blog", True), ("news", False):
        options = ["--tokenized", "--json", "--where", f"genre={genre}"]
        row = json.loads(headcount("overlap", tmp_path / "test.txt", *options).out.splitlines()[0])
        assert (row["longest"] == len(longest.words)) == is_there


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("query the --where genre", "give FIELD=VALUE"),
        ("query the --where year>=1990", "year=2000.."),
        ("query the --by genre --top 3", "genre is a field"),
        ("query the --by topic", "no field 'topic', only 'genre', 'year'"),
        ("query the --wide", "goes with --by FIELD"),
        ("keywords", "give two indexes, or one and --where"),
        ('sketch ["a","b"]', "a sketch is of one lemma"),
    ],
)
def test_careless_options(site, headcount, options, cause):
    assert cause in headcount(*options.split()).error


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_javascript(client):
    script = f"""
        import {{ Client, inContext }} from "{(ROOT / "clients/javascript/headcount.js").as_uri()}";
        const [client, queries] = [new Client(), [{json.dumps(GIVE)}]];
        const where = {{ genre: "news" }};
        const found = await client.examples(queries, 1, {{ where, layers: ["upos"] }});
        const [example] = found[0].examples;
        console.log(JSON.stringify([
          (await client.rates(queries, {{ where, documents: true }}))[0],
          (await client.breakdown(queries, "genre", {{ documents: true }}))[0][0],
          (await client.sketch(["give"], 1, {{ where }}))[0].partners[0],
          (await client.keywords(null, 1, {{ where, by: "lemma" }})).keywords[0].ngram,
          [inContext(example), example.layers, example.fields],
        ]));
    """
    done = subprocess.run(
        ["node", "--input-type=module"], input=script, capture_output=True, text=True
    )
    assert not done.stderr
    rates, part, partner, keyword, example = json.loads(done.stdout)
    ours = client.rates([GIVE], where=NEWS, documents=True)
    assert [rates[name] for name in ("count", "documents", "dp", "wordTotal")] == [
        *(ours.counts[0], ours.documents[0], ours.dp[0], ours.word_total)
    ]
    first = client.breakdown([GIVE], "genre", documents=True).to_arrow().to_pylist()[0]
    assert sorted(map(str, part.values())) == sorted(map(str, list(first.values())[1:]))
    assert tuple(partner.values()) == client.sketch(["give"], 1, where=NEWS)[0].partners[0]
    assert keyword == client.keywords(k=1, where=NEWS, by="lemma")[0].ngram
    ours = client.examples([GIVE], 1, where=NEWS, layers="upos")[0].examples[0]
    assert example == [list(ours.in_context), ours.layers, ours.fields]


def test_a_bar_between_phrases_offers_the_group(headcount, make_index):
    lines = ["we have to go"] * 5 + ["we must go"] * 3 + ["to rely on it", "to depend on it"]
    options = "--counts", make_index(lines)
    offer = "phrases go in brackets: (must|have to) go, which counts 8"
    assert offer in headcount("query", "must|have to go", *options).err
    assert (
        offer in json.loads(headcount("query", "must|have to go", "--json", *options).out)["hint"]
    )
    assert "we (have to|must)" in headcount("query", "we have to|must", *options).err
    assert not headcount("query", "rely|depend on", *options).err
