"""A reranker with the right and the wrong grammar, lists and parser."""

import re
import subprocess
from types import SimpleNamespace

import pytest

from headcount_common.serving.bearer_tokens import add_token
from headcount_parser import PhraseParser
from headcount_parser.constituency.grammar.settings import Settings
from headcount_parser.constituency.grammar.training import train_grammar
from headcount_parser.errors import ModelError
from headcount_parser.mst.settings import Settings as ParserSettings
from headcount_parser.mst.training import train_parser
from tests.http.corpus import plain_http
from tests.support.servers import HEADCOUNT, ServerProcess


@pytest.fixture(scope="module")
def models(toy, toy_trees, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    made = SimpleNamespace(**{name: folder / name for name in ("plain", "grammar", "web", "words")})
    train_parser(toy.train[:50], None, ParserSettings(table_bits=14)).save(made.plain)
    train_grammar(toy_trees.train, Settings(cycles=1)).save(made.grammar)
    options = ["--counts", toy.index, "--groups", "logp,web", "--cycles", "1", "--kbest", "5"]
    command = [HEADCOUNT, "rerank", "train", toy_trees.train_file, "--out", made.web, *options]
    subprocess.run(command, check=True, capture_output=True)
    made.words.write_text("".join(" ".join(tree.words) + "\n" for tree in toy_trees.held_out[:5]))
    return made


@pytest.fixture
def lists(headcount, models, tmp_path):
    def listed(*grammar):
        found = headcount("grammar", "parse", models.words, "--kbest", 20, *grammar).out
        (tmp_path / "lists").write_text(found)
        return tmp_path / "lists"

    return listed


def test_another_grammars_lists_are_refused(headcount, toy, models, lists):
    model = ["--model", models.web, "--counts", toy.index]
    run = headcount("rerank", "apply", lists(), *model)
    assert "trained for another grammar: the lists in" in run.error
    assert run.out == ""
    assert headcount("rerank", "apply", lists("--grammar", models.grammar), *model).error is None


def test_the_starter_knows_its_grammars_lists(headcount, models, lists):
    assert "another grammar" not in headcount("rerank", "apply", lists()).err
    path = lists("--grammar", models.grammar)
    assert "another grammar than the starter's" in headcount("rerank", "apply", path).err
    path.write_text(re.sub(r"\((?=[A-Z])", "(X", path.read_text()))
    assert "labels that it never saw, such as XNP" in headcount("rerank", "apply", path).error


def test_another_grammar_is_refused(models, toy_client, toy_trees, tmp_path):
    train_grammar(toy_trees.held_out, Settings(cycles=1)).save(tmp_path / "of the same labels")
    for grammar in (None, tmp_path / "of the same labels"):
        with pytest.raises(ModelError, match="trained for another grammar"):
            PhraseParser.load(grammar, models.web, toy_client)
    words = toy_trees.held_out[0].words
    assert PhraseParser.load(models.grammar, models.web, toy_client).parse(words).words == words


def test_text_has_its_own_call():
    parser = PhraseParser.load("starter-grammar")
    with pytest.raises(TypeError, match=r"PhraseParser\.parse_text"):
        parser.parse("Money talks")
    assert parser.parse_text("Money talks. We didn't.") == [
        parser.parse(["Money", "talks", "."]),
        parser.parse(["We", "did", "n't", "."]),
    ]


def test_a_plain_parser_is_served_with_a_web_reranker(toy, toy_trees, models, tmp_path):
    tokens = tmp_path / "tokens.json"
    insider, outsider = add_token(tokens, "ada"), add_token(tokens, "bo", ["another"])
    options = ["--model", models.plain, "--reranker", models.web, "--counts", toy.index]
    options += ["--grammar", models.grammar, "--port", 0, "--workers", 1, "--tokens", tokens]
    gold = toy_trees.held_out[:10]
    request = {"tokens": [tree.words for tree in gold], "phrases": True}
    with ServerProcess(HEADCOUNT, "serve-parser", *options) as server:
        with plain_http(server.url, insider) as http:
            reply = http.post("/v1/parse", json=request).json()
            assert http.get("/v1/model").json()["index"]["name"] == toy.index.name
        with plain_http(server.url, outsider) as http:
            assert http.post("/v1/parse", json=request).status_code == 404
    assert [own["tree"] for own in reply["sentences"]] == [tree.brackets() for tree in gold]


def test_a_reranker_without_its_grammar_is_left_out_of_the_service(toy, models):
    options = ["--model", models.plain, "--reranker", models.web, "--counts", toy.index]
    words = ["Money", "talks"]
    with ServerProcess(HEADCOUNT, "serve-parser", *options, "--port", 0, "--workers", 1) as server:
        with plain_http(server.url, None) as http:
            reply = http.post("/v1/parse", json={"tokens": [words], "phrases": True}).json()
        assert "Name its grammar with --grammar" in server.log
    assert (
        reply["sentences"][0]["tree"]
        == PhraseParser.load("starter-grammar").parse(words).brackets()
    )
