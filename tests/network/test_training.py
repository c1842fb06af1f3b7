"""Training networks on the toy language."""

import json
from dataclasses import replace

import numpy as np
import pytest

import headcount as front_door
from headcount_parser import Parser, PhraseParser, Sentence
from headcount_parser.errors import ModelError
from headcount_parser.formats.conllu import LEMMA, sentences_in
from headcount_parser.formats.treebanks import Treebank
from headcount_parser.network_training import train_on
from tests.constituency.conftest import phrase_tree
from tests.network.toy_networks import SMALL, right, toy_treebank

torch = pytest.importorskip("torch", reason="needs PyTorch, the extra `network`")


@pytest.fixture(scope="module")
def treebank():
    return toy_treebank()


def test_a_network_learns_phrases(toy, toy_client):
    network = train_on(Treebank(None, list(map(phrase_tree, toy.train))), None, toy_client, SMALL)
    gold = list(map(phrase_tree, toy.held_out))
    found = PhraseParser(network, toy_client).parse_all(tree.words for tree in gold)
    assert sum(a == b for a, b in zip(found, gold, strict=True)) >= 97


def test_pair_counts_settle_what_the_treebank_cannot(toy, toy_client, treebank):
    network = train_on(treebank, None, toy_client, replace(SMALL, word_vectors=False))
    assert right(Parser(network, toy_client), toy.held_out) >= 97
    assert 30 < right(Parser(train_on(treebank, None, None, SMALL)), toy.held_out) < 70


def test_a_stopped_training_goes_on_to_the_same_weights(treebank, tmp_path):
    settings, said = replace(SMALL, passes=3), []

    def stop(stage, done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_on(treebank, None, None, settings, checkpoint=tmp_path / "kept", progress=stop)
    resumed = train_on(
        treebank, None, None, settings, checkpoint=tmp_path / "kept", report=said.append
    )
    assert said == [f"Going on from pass 1, in {tmp_path / 'kept'}"]
    np.testing.assert_equal(resumed.weights, train_on(treebank, None, None, settings).weights)


def test_another_trainings_checkpoint_is_kept(treebank, tmp_path):
    train_on(treebank, None, None, replace(SMALL, passes=1), checkpoint=tmp_path / "kept")
    with pytest.raises(front_door.HeadcountError, match="other options"):
        train_on(treebank, None, None, SMALL, checkpoint=tmp_path / "kept")
    # Both remedies: repeat that command, or remove the file.
    said = []
    once = replace(SMALL, passes=1)
    train_on(treebank, None, None, once, checkpoint=tmp_path / "kept", report=said.append)
    assert any("Going on from pass 1" in line for line in said)
    (tmp_path / "kept").unlink()
    train_on(treebank, None, None, replace(once, passes=2), checkpoint=tmp_path / "kept")
    assert (tmp_path / "kept").exists()


def test_a_model_without_lemmas_neither_writes_nor_erases_any(toy, toy_client, toy_model):
    bare = [Sentence.of(each.forms, each.tags) for each in toy.train[:20]]
    for own, gold in zip(bare, toy.train, strict=False):
        for word, labelled in zip(own.words, gold.words, strict=True):
            word[6:8] = labelled[6:8]
    bare[0].words[0][1] = "_"
    parser = Parser(train_on(Treebank(bare, None), None, None, replace(SMALL, passes=1)))
    assert [word[LEMMA] for word in parser.parse_tokens(["They", "left"]).words] == ["_", "_"]
    for own in (parser, Parser(toy_model, toy_client)):
        with pytest.raises(ModelError, match="no lemmas"):
            next(own.parse(bare, predict=True))


def test_the_commands(headcount, toy, path, tmp_path):
    trees, model = tmp_path / "trees", tmp_path / "model"
    trees.write_text("".join(phrase_tree(each).brackets() + "\n" for each in toy.train[:60]))
    run = headcount(
        "train", trees, "--network", "--passes", 2, "--dev", trees, "--out", model, "--json"
    )
    assert "Pass 2 of 2: F1 " in run.err
    assert sorted(tmp_path.iterdir()) == [model, trees]
    gold = tmp_path / "words"
    gold.write_text(headcount("trees", "words", trees).out)
    (tmp_path / "out").write_text(
        headcount("parse", gold, "--tokenized", "--phrases", "--model", model).out
    )
    assert json.loads(headcount("eval", trees, tmp_path / "out", "--json").out) == json.loads(
        run.out
    )
    options = ["--model", path, "--counts", toy.index]
    assert "of phrases; use it" in headcount("parse", gold, "--model", model).error
    assert "not on phrases" in headcount("parse", gold, "--phrases", *options).error
    assert next(sentences_in(headcount("parse", gold, *options).out.split("\n"))).heads[0] == 2
    assert (
        "of which pair counts"
        in headcount("explain", "They baned it.", "--word", "it", *options).out
    )
    assert (
        "the dev set is CoNLL-U, and the treebank is not"
        in headcount(
            "train", trees, "--network", "--out", model, "--dev", toy.folder / "train.conllu"
        ).error
    )
