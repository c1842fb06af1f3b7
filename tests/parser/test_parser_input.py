"""What the parser does with input that holds more, or less, than it expects."""

import json
from contextlib import ExitStack

import pytest

from headcount.cli import parse
from headcount_parser import Parser, Sentence, arc_features, explain
from headcount_parser.formats.conllu import DEPS, sentences_in
from headcount_service.http import private_service
from tests.parser.test_conllu import CLEAN


@pytest.fixture
def parser(toy_model, toy_client):
    return Parser(toy_model, toy_client)


@pytest.mark.parametrize("fill", [lambda parser, each: next(parser.parse([each])), explain])
def test_the_gold_enhanced_graph_is_cleared_and_the_rest_is_kept(parser, fill):
    given, parsed = (next(sentences_in(CLEAN.split("\n"))) for _ in range(2))
    fill(parser, parsed)
    assert {row[DEPS] for row in parsed.rows[1:]} == {"_"}
    given.rows = [row for row in given.rows if row[0] != "4.1"]
    kept = [[row[:3] + row[5:6] + row[9:] for row in each.rows] for each in (given, parsed)]
    assert kept[0] == kept[1]


def test_gold_projective_heads_of_conll_x_are_cleared(parser):
    (parsed,) = parser.parse(sentences_in(["1\tGo\tgo\tV\tVB\t_\t0\tROOT\t0\tROOT"]))
    assert parsed.words[0][DEPS:] == ["_", "_"]


def test_given_tags_are_not_scored(headcount, toy, tmp_path):
    gold = toy.folder / "held_out.conllu"
    run = headcount("train", gold, "--gold-tags", "--out", tmp_path / "m", "--dev", gold, "--json")
    assert list(json.loads(run.out)) == ["Words", "UAS", "LAS"]


@pytest.mark.parametrize(
    "call",
    [
        lambda parser: parser.parse_tokens("Money talks"),
        lambda parser: parser.parse_tokens(b"Money talks"),
        lambda parser: list(parser.parse("Money talks")),
        lambda parser: list(parser.parse([["Money", "talks"]])),
        lambda parser: explain(parser, "Money talks"),
        lambda parser: Sentence.of("Money talks"),
        lambda parser: arc_features("Go", ["X", "X"], parser.client),
    ],
)
def test_text_is_not_taken_for_words(parser, call):
    with pytest.raises(TypeError, match="parse_text"):
        call(parser)


def test_a_string_is_not_taken_for_tags(parser):
    with pytest.raises(TypeError, match="a list of tags"):
        parser.parse_tokens(["Money", "talks"], "NN")


def test_parse_says_how_far_it_got_when_the_counts_vanish(
    headcount, toy, toy_model, tmp_path, monkeypatch
):
    (tmp_path / "long.conllu").write_text((toy.folder / "train.conllu").read_text() * 3)
    monkeypatch.setattr("time.sleep", lambda seconds: None)
    with ExitStack() as serving:
        url, token = serving.enter_context(private_service(toy.index))
        monkeypatch.setenv("HEADCOUNT_TOKEN", token)
        monkeypatch.setattr(parse, "emit", lambda text: (print(text, end=""), serving.close()))
        model = ["--model", toy.folder / "toy.model", "--counts", url]
        run = headcount("parse", tmp_path / "long.conllu", *model)
    written = run.out.count("\n\n")
    assert 0 < written < 900
    assert url in run.error
    assert f"partial: it stops after {written} of the input's sentences" in run.error


@pytest.mark.parametrize("command", [["features"], ["explain", "--file"]])
def test_a_late_fault_in_the_input_says_how_far_it_got(
    headcount, toy, toy_model, tmp_path, command
):
    (tmp_path / "in.conllu").write_text(toy.train[0].conllu() * 2 + "Not a row\n")
    model = ["--model", toy.folder / "toy.model", "--counts", toy.index]
    error = headcount(*command, tmp_path / "in.conllu", *model).error
    assert "line 19" in error
    assert "stops after 2 of" in error
