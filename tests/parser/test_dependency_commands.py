import json
import socket

import pytest

from headcount_parser import read_conllu
from headcount_parser.learning.model_files import model_path
from headcount_parser.mst.model import MstModel


@pytest.fixture
def with_model(toy, toy_model):
    return ["--model", toy.folder / "toy.model", "--counts", toy.index]


def test_train_parse_and_eval(headcount, toy, tmp_path):
    gold = toy.folder / "held_out.conllu"
    for name, counts in (("plain", []), ("web", ["--counts", toy.index])):
        train = ["train", toy.folder / "train.conllu", "--gold-tags", "--out", tmp_path / name]
        trained = headcount(*train, *counts, "--dev", gold, "--json")
        parsed = headcount("parse", gold, "--model", tmp_path / name, *counts)
        (tmp_path / f"{name}.conllu").write_text(parsed.out)
    assert "% of the gold arcs have a count" in trained.err
    assert parsed.out == gold.read_text()
    assert json.loads(trained.out)["LAS"]["f1"] == 100
    compared = headcount(
        "eval", gold, tmp_path / "web.conllu", "--against", tmp_path / "plain.conllu"
    )
    assert "to 0, a reduction of 100.0% (p = 0.0001)" in compared.out


def test_training_stops_when_the_service_is_down(headcount, toy, tmp_path, monkeypatch):
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    with socket.socket() as unserved:
        unserved.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unserved.getsockname()[1]}"
        run = headcount(
            "train", toy.folder / "train.conllu", "--out", tmp_path / "m", "--counts", url
        )
    assert url in run.error
    assert not list(tmp_path.iterdir())


def test_other_counts_are_refused_with_both_fingerprints(headcount, toy, toy_model, make_index):
    other = make_index(["some other text"])
    gold, model = toy.folder / "held_out.conllu", toy.folder / "toy.model"
    run = headcount("parse", gold, "--model", model, "--counts", other)
    assert toy_model.web.fingerprint in run.error
    assert json.loads((other / "manifest.json").read_text())["fingerprint"] in run.error
    assert run.out == ""


def test_explain_shows_the_counts_and_the_strongest_features(headcount, toy, with_model):
    words = next(sentence for sentence in toy.held_out if sentence.heads[6] == 2).forms
    shown = headcount("explain", " ".join(words), "--word", "7", *with_model).out
    assert f"{words[6]}: {words[1]} beats {words[3]} by" in shown
    assert f"5  {words[1]} * {words[4]}" in shown
    listed = headcount("explain", "--strongest", 2, "--json", *with_model).out.splitlines()
    strongest = {feature["family"]: feature for feature in map(json.loads, listed)}
    assert strongest["affinity"]["name"].startswith("ADJ=")
    assert strongest["paraphrase"]["name"].startswith("PARA")
    assert " → " in strongest["paraphrase"]["examples"][0]


def test_features_are_json_lines_for_every_arc(headcount, toy, tmp_path):
    (tmp_path / "in.conllu").write_text(toy.train[0].conllu())
    lines = headcount("features", tmp_path / "in.conllu", "--counts", toy.index).out.splitlines()
    arcs = {(arc["head"], arc["argument"]): arc["features"] for arc in map(json.loads, lines)}
    assert len(arcs) == 8 * 7
    assert "ADJ=0 h.pos=VERB a.pos=PRON count=2 dir=0" in arcs[2, 1]


def test_attach_decides_phrases_from_a_file(headcount, toy, tmp_path):
    cases = [
        [*(s.forms[i] for i in (1, 3, 4, 6)), "verb" if s.heads[6] == 2 else "noun"]
        for s in toy.held_out
    ]
    rows = "".join("\t".join(case) + "\n" for case in cases)
    (tmp_path / "cases.tsv").write_text(rows)
    run = headcount("attach", "pp", "--file", tmp_path / "cases.tsv", "--counts", toy.index)
    assert run.out == rows
    assert "100.0% of 100 right" in run.err


def test_attach_brackets_compounds_and_shows_counts(headcount, make_index):
    index = make_index(["hydrogen ion"] * 3 + ["plastic bottle", "water bottle", "exchange"])
    left = headcount("attach", "compound", "hydrogen ion exchange", "--counts", index).out
    assert left.startswith("left: [[hydrogen ion] exchange]")
    assert "hydrogen ion 3" in left
    right = headcount("attach", "compound", "plastic", "water", "bottle", "--counts", index).out
    assert right.startswith("right: [plastic [water bottle]]")


def test_the_starter_parses_raw_text(headcount, tmp_path):
    (tmp_path / "in.txt").write_text("The committee didn't approve her plan.\n")
    (tmp_path / "out.conllu").write_text(headcount("parse", "--text", tmp_path / "in.txt").out)
    (sentence,) = read_conllu(tmp_path / "out.conllu")
    assert sentence.heads == [2, 5, 5, 5, 0, 7, 5, 5]
    assert sentence.labels == ["det", "nsubj", "aux", "advmod", "root", "nmod:poss", "obj", "punct"]
    assert MstModel.load("starter-mst").web
    assert model_path("starter-mst").stat().st_size < 6.5e6


def test_the_demo_ends_by_itself_with_counts_and_advice(headcount):
    run = headcount("demo")
    assert run.error is None
    assert "The counts behind one attachment" in run.out
    assert "by chance" in run.out
    assert "Try next" in run.out
