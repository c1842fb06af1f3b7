"""Scores through the clients, HTTP and the command, against the formulas."""

import csv
import gzip
import json
import math

import openpyxl
import pyarrow as pa
import pytest
from pyarrow import parquet

from headcount import scoring
from headcount_client import Client
from tests.client.test_every_interface import ARROW, on_a_terminal
from tests.client.test_other_languages import ROOT, run
from tests.http.corpus import plain_http, served
from tests.service.language_models import KneserNey, total

TEXT = ["The mill closed .", "The mill is old .", "It is there .", "It is their mill ."] * 3
TRUTH = KneserNey(TEXT, 3)
TEXTS = ["The mill closed. It is zzz.", ["It", "is", "old"], ""]
SPLIT = [["The mill closed .", "It is zzz ."], ["It is old"], [""]]
CHOICE = "It is their|there|they're."
FILLED = {"there": "It is there .", "their": "It is their .", "they're": "It is they 're ."}


@pytest.fixture(scope="module")
def index(make_index):
    return make_index(TEXT, tokenized=False, order=3)


@pytest.fixture(scope="module")
def site(index):
    with served(index, max_query_bytes=20_000) as site:
        yield site


def expected(sentences):
    entries = [entry for sentence in sentences for entry in TRUTH.entries(sentence.split())]
    totals, tokens = [total(TRUTH, s.split()) for s in sentences], " </S> ".join(sentences).split()
    return {
        "tokens": tokens,
        "log10": pytest.approx([log10 for log10, _ in entries]),
        "lengths": [length for _, length in entries],
        "unknown": [token == "zzz" for token in [*tokens, "</S>"]],
        "totals": pytest.approx(totals),
        "total": pytest.approx(sum(totals)),
        "perplexity": pytest.approx(10 ** (-sum(totals) / len(entries))),
    }


RANKED = [
    {
        "fill": [word],
        "total": pytest.approx(total(TRUTH, filled.split())),
        "unknown": 2 * ("'" in word),
    }
    for word, filled in FILLED.items()
]


def test_the_python_client(site):
    with Client(site[0], token=site[1]) as client:
        found = client.scores([*TEXTS, 7, "a " * 20_000, *TEXTS], errors="report")
        assert [found[at]._asdict() for at in (0, 1, 2, 5, 6, 7)] == [*map(expected, SPLIT * 2)]
        assert [error.code for error in found.errors] == ["bad_field", "too_large"]
        rows = found.to_arrow().to_pylist()
        assert [(row["sentence"], row["position"], row["token"]) for row in rows[3:7]] == [
            (1, 4, "."),
            (1, 5, "</S>"),
            (2, 1, "It"),
            (2, 2, "is"),
        ]
        assert rows[0]["surprisal"] == pytest.approx(-math.log2(TRUTH.chance(("<S>",), "The")))
        assert len(client.scores([])) == len(client.choices([]).to_arrow()) == 0
        failed, ranked = client.choices(["no choice", CHOICE], errors="report")
        assert failed == [] and [choice._asdict() for choice in ranked] == RANKED


def test_json_and_arrow(site):
    with plain_http(*site) as http, Client(site[0], token=site[1]) as client:
        reply = http.post("/v1/scores", json={"sentences": TEXTS}).json()
        assert reply["results"] == [*map(expected, SPLIT)]
        assert (reply["model"], reply["order"]) == ("kneser-ney", 3)
        reply = http.post("/v1/scores", json={"sentences": [CHOICE], "choose": True}).json()
        assert reply["results"] == [{"listed": 3, "choices": RANKED}]
        reply = http.post("/v1/scores", json={"sentences": TEXTS}, headers={"accept": ARROW})
        assert pa.ipc.open_stream(reply.content).read_all().equals(client.scores(TEXTS).to_arrow())


def test_the_javascript_client(site):
    script = f"""
        import {{ Client }} from "./headcount.js";
        const client = new Client();
        const scores = await client.scores({json.dumps(TEXTS)});
        console.log(JSON.stringify([scores, await client.choices({json.dumps([CHOICE])})]));
    """
    folder = ROOT / "clients" / "javascript"
    scores, choices = json.loads(run(site, "node", "--input-type=module", input=script, cwd=folder))
    about = {"model": "kneser-ney", "order": 3}
    assert scores == [expected(sentences) | about for sentences in SPLIT]
    assert choices == [{"listed": 3, "choices": RANKED} | about]


@pytest.fixture
def score(headcount, index):
    def lines(*arguments, counts=index):
        done = headcount("score", "--counts", counts, "--json", *arguments)
        assert not done.error, done
        return [json.loads(line) for line in done.out.splitlines()]

    return lines


def test_a_long_file_is_one_document(score, tmp_path):
    (path := tmp_path / "long.txt").write_text("The mill closed. It is zzz.\n\n" * 20_000)
    sums = {"sentences": 40_000, "tokens": 160_000, "unknown": 20_000}
    sums["perplexity"] = expected(SPLIT[0])["perplexity"]
    document, last = score(path, "--by", "document")
    assert {name: document[name] for name in sums} == sums
    assert {name: last["summary"][name] for name in sums} == sums
    *sentences, _ = score(path, "--by", "sentence")
    assert [row["sentence"] for row in sentences] == list(range(1, 40_001))
    assert [row["log10"] for row in sentences[-2:]] == expected(SPLIT[0])["totals"]


@pytest.mark.parametrize("ending", ["csv", "parquet", "xlsx"])
@pytest.mark.parametrize(
    ("by", "sizes"), [("token", [10, 1]), ("sentence", [2, 1]), ("document", [1, 1])]
)
def test_a_tables_other_columns_are_kept(headcount, index, tmp_path, ending, by, sizes):
    long = "a  b " * 200
    table = f'\ufeffitem;Text;note;note;model\r\n007;"{TEXTS[0]}";{long};x;m\r\n008;;;y;n\r\n'
    (tmp_path / "items.csv").write_text(table, "utf-8")
    out = tmp_path / f"out.{ending}"
    done = headcount("score", tmp_path / "items.csv", "--counts", index, "--by", by, "--out", out)
    assert not done.error and "Perplexity" in done.err
    if ending == "parquet":
        rows = parquet.read_table(out).to_pylist()
    elif ending == "csv":
        rows = list(csv.DictReader(out.read_text("utf-8-sig").splitlines()))
    else:
        names, *cells = openpyxl.load_workbook(out).active.values
        rows = [dict(zip(names, row, strict=True)) for row in cells]
    kept = [(row["item"], row["note_4"], row["input_model"]) for row in rows]
    assert kept == [("007", "x", "m")] * sizes[0] + [("008", "y", "n")] * sizes[1]
    assert rows[0]["note"].strip() == long.strip() and not rows[-1]["surprisal"]
    bits = -total(TRUTH, SPLIT[0][0].split()) - total(TRUTH, SPLIT[0][1].split())
    assert sum(float(row["surprisal"]) for row in rows[:-1]) == pytest.approx(bits * math.log2(10))


def test_fields_that_only_later_records_have(headcount, index, tmp_path, monkeypatch):
    monkeypatch.setattr(scoring, "_CHARACTERS_A_BATCH", 1)
    records = [{"text": "It is", "n": 1}, {"text": "It", "n": 1.5, "tags": ["a"], "odd": "\ud83d"}]
    for number, record in enumerate(records):
        (tmp_path / f"{number}.jsonl").write_text(json.dumps(record) + "\n")
    asked = ["score", *sorted(tmp_path.glob("*.jsonl")), "--counts", index, "--by", "sentence"]
    assert not headcount(*asked, "--out", out := tmp_path / "out.parquet").error
    assert parquet.read_table(out, columns=["n", "tags", "odd"]).to_pydict() == {
        "n": [1.0, 1.5],
        "tags": [None, '["a"]'],
        "odd": [None, "\ufffd"],
    }
    piped = headcount(*asked)
    assert len({line.count("\t") for line in piped.out.splitlines()}) == 1
    assert "lack the field 'tags'" in piped.err


def test_cells_keep_their_types_and_the_text_is_not_among_them(score, tmp_path):
    book = openpyxl.Workbook()
    for row in ["n", "text", "ok"], [1, "It is", True]:
        book.active.append(row)
    book.save(tmp_path / "items.xlsx")
    assert list(score(tmp_path / "items.xlsx")[0].items())[:2] == [("n", 1), ("ok", True)]
    (tmp_path / "a.jsonl").write_text('{"doc": {"id": 7, "body": "It"}, "turns": [{"say": "It"}]}')
    row = score(tmp_path / "a.jsonl", "--field", "doc.body,turns.say")[0]
    assert list(row)[:2] == ["doc.id", "document"]


def test_raw_and_tokenized_text_against_a_tokenized_index(score, make_index, tmp_path):
    counts = make_index(TEXT, order=3)
    for text, split in ("The mill closed. It is zzz.", SPLIT[0]), ("an e-mail . It",) * 2:
        (tmp_path / "text.txt").write_text(text)
        for given in [tmp_path / "text.txt"], ["--text", text]:
            *rows, _ = score(*given, "--by", "sentence", counts=counts)
            assert [row["text"] for row in rows] == (split if text != split else [split])
    for text in "It is (there|their).", "It is *.", "It isn't there|old":
        best, *_ = score("--choose", "--text", text, counts=counts)
        assert best["unknown"] == ("n't" in text)


def test_choices_from_a_file_and_a_line_without_any(headcount, index, tmp_path):
    (tmp_path / "lines.txt").write_text(f"{CHOICE}\nNone here.\nThe * closed.\n")
    done = headcount("score", tmp_path / "lines.txt", "--counts", index, "--choose", "--top", 1)
    assert [line.split("\t")[3] for line in done.out.splitlines()] == [*FILLED, "", "mill"]
    assert "sentence 2: it has no choice" in done.err and "1 of 3 rows failed" in done.error


def test_a_terminal_and_cut_counts(headcount, make_index):
    asked = ["score", "--counts", make_index(TEXT, min_count=4), "--text", "It is zzz"]
    header, *rows = on_a_terminal(lambda: headcount(*asked))
    assert header.split() == ["sentence", "token", "log10", "penalty", "length", "unknown", "model"]
    assert ["yes" in row for row in rows] == [False, False, True, False]
    for by in "token", "sentence", "document":
        done = headcount(*asked, "--by", by, "--json")
        assert "stupid-backoff" in done.out.splitlines()[0]
        assert "surprisal" not in done.out and "perplexity" not in done.out


def test_export_arpa(headcount, index, make_index, tmp_path):
    printed = headcount("export", index, "--arpa", "--order", 2)
    assert printed.out.startswith("\\data\\\nngram 1=") and "3-grams" not in printed.out
    assert "0.5, 1 and 1.5" in printed.err
    headcount("export", index, "--arpa", "--order", 2, "--out", out := tmp_path / "lm.arpa.gz")
    assert gzip.decompress(out.read_bytes()).decode() == printed.out
    cut = make_index(TEXT, min_count=(1, 1, 4))
    assert "Give --order 2" in headcount("export", cut, "--arpa").error
    assert not headcount("export", cut, "--arpa", "--order", 2).error
