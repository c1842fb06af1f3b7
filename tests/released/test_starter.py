"""The starter's fingerprint, and floors under its accuracy on our model-labelled sentences.

The floors lie about a point under what it scores. They hold for a retrained starter too.
"""

import json

import pytest

import headcount as front_door
from headcount_parser.constituency.rerank.model import Reranker
from headcount_parser.learning.model_files import STARTER_FOLDER, STARTER_NETWORK
from headcount_parser.mst.model import MstModel
from headcount_parser.network.model import Network
from headcount_service.starter import COUNTS_FILE, starter_index
from tests.released.questions import FIXTURES, client_of

FINGERPRINT = "2e9cd081e4d2d432400eaa6e97943a0a"


def test_the_counts_unpack_to_the_index_that_models_were_trained_with(tmp_path, monkeypatch):
    # An index in the cache would hide a change in how it is made.
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with client_of(starter_index()) as client:
        assert client.info().fingerprint == FINGERPRINT
    assert MstModel.load("starter-mst").web.fingerprint == FINGERPRINT
    assert Reranker.load().web.fingerprint == FINGERPRINT
    assert Network.load(STARTER_NETWORK).web.fingerprint == FINGERPRINT


def test_it_takes_40_megabytes_at_most():
    assert sum(path.stat().st_size for path in (COUNTS_FILE, *STARTER_FOLDER.iterdir())) <= 40e6


@pytest.mark.parametrize("options", [["--predict"], ["--model", "starter-mst"]])
def test_tags_heads_and_labels(run, tmp_path, options):
    gold = FIXTURES / "treebank.conllu"
    (tmp_path / "parsed").write_text(run("parse", gold, *options), "utf-8")
    scores = json.loads(run("eval", gold, tmp_path / "parsed", "--json"))
    for metric, floor in {"UPOS": 98.5, "XPOS": 98.5, "UAS": 96.5, "LAS": 96}.items():
        assert scores[metric]["f1"] >= floor, metric


@pytest.fixture(scope="module")
def parser():
    with front_door.load_parser() as parser:
        yield parser


@pytest.mark.parametrize(
    ("text", "form", "lemma"),
    [
        ("She wiped the table.", "wiped", "wipe"),
        ("They are taping the show.", "taping", "tape"),
        ("Two crises followed the war.", "crises", "crisis"),
        ("The calves were fed at noon.", "calves", "calf"),
        ("She ate pizza with anchovies.", "anchovies", "anchovy"),
        ("She'd finished the book by then.", "'d", "have"),
        ("She'd finish the book if she could.", "'d", "would"),
        ("He's taken a job in town.", "'s", "have"),
        ("It's made of wood.", "'s", "be"),
    ],
)
def test_lemmas(parser, text, form, lemma):
    (sentence,) = parser.parse_text(text)
    assert sentence.lemmas[sentence.forms.index(form)] == lemma


def test_brackets(run, tmp_path):
    gold = FIXTURES / "treebank.mrg"
    words, lists, best = (tmp_path / name for name in ("words", "lists", "best"))
    words.write_text(run("trees", "words", gold), "utf-8")
    lists.write_text(run("grammar", "parse", words, "--kbest", 50), "utf-8")
    best.write_text(run("rerank", "apply", lists), "utf-8")
    listed, reranked = (json.loads(run("eval", gold, own, "--json")) for own in (lists, best))
    assert listed["tagging"] >= 97
    assert listed["f1"] >= 94.5
    assert listed["oracle"]["50"] >= 98.5
    assert reranked["f1"] >= 96
    best.write_text(run("parse", words, "--tokenized", "--phrases"), "utf-8")
    assert json.loads(run("eval", gold, best, "--json"))["f1"] >= 96
