"""Networks trained on the toy language, in which only the counts can settle an attachment."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import headcount as front_door
from headcount_parser import Parser, PhraseParser, Sentence, explain
from headcount_parser.errors import ModelError, WrongCountsError
from headcount_parser.formats.brackets import tree_of
from headcount_parser.formats.conllu import FEATS, LEMMA, sentences_in
from headcount_parser.formats.treebanks import Treebank
from headcount_parser.learning.tokens import Tokens
from headcount_parser.network.buckets import Bucket, make_bucket, positions_of, rows_of
from headcount_parser.network.forward import Forward
from headcount_parser.network.model import Network, flat_rows
from headcount_parser.network.settings import Settings
from headcount_parser.network_training import train_on
from tests.constituency.conftest import phrase_tree
from tests.http.corpus import plain_http
from tests.support.servers import HEADCOUNT, ServerProcess

torch = pytest.importorskip("torch", reason="needs PyTorch, the extra `network`")
SMALL = Settings(embedding=16, state=24, arc=24, pair=8, span=24, vector=8, passes=12, rate=0.01)


def with_morphology(sentence):
    sentence = sentence.copy()
    for word in sentence.words:
        is_verb = word[3] == "VERB"
        word[LEMMA] = word[1][:-2] if is_verb else word[1].lower()
        word[FEATS] = "Tense=Past" if is_verb else "_"
    return sentence


@pytest.fixture(scope="module")
def treebank(toy):
    return Treebank(list(map(with_morphology, toy.train)), None)


@pytest.fixture(scope="module")
def path(toy, treebank, toy_client):
    settings = replace(SMALL, word_vectors=False)
    train_on(treebank, None, toy_client, settings).save(toy.folder / "network.model")
    return toy.folder / "network.model"


@pytest.fixture(scope="module")
def parser(path, toy_client):
    return Parser.load(path, toy_client)


@pytest.fixture(scope="module")
def of_phrases(toy, toy_client):
    return train_on(Treebank(None, list(map(phrase_tree, toy.train))), None, toy_client, SMALL)


def right(parser, gold):
    parsed = parser.parse(Sentence.of(each.forms) for each in gold)
    return sum(a.words == with_morphology(b).words for a, b in zip(parsed, gold, strict=True))


def test_pair_counts_settle_what_the_treebank_cannot(toy, treebank, parser):
    assert right(parser, toy.held_out) >= 97
    assert 30 < right(Parser(train_on(treebank, None, None, SMALL)), toy.held_out) < 70


def test_phrases(toy, toy_client, of_phrases):
    parser, gold = PhraseParser(of_phrases, None, toy_client), list(map(phrase_tree, toy.held_out))
    found = parser.parse_all(tree.words for tree in gold)
    assert sum(a == b for a, b in zip(found, gold, strict=True)) >= 97
    long = [word for tree in gold[:70] for word in tree.words]
    assert [tree_of(parser.parse(words).brackets()).words for words in (long, ["a"])] == [
        long,
        ["a"],
    ]


def test_parsing_gives_the_scores_that_pytorch_gives(toy, toy_client, of_phrases):
    from headcount_parser.network.torch_layers import TorchLayers

    network, layers = of_phrases, TorchLayers(dropout=0)
    layers.weights = {name: torch.from_numpy(own).float() for name, own in network.weights.items()}
    tokens = Tokens([each.forms[: 8 - number % 3] for number, each in enumerate(toy.held_out[:6])])
    counted = network.count(tokens, toy_client)
    ((sentences, at, ours),) = network.passes(tokens, counted)
    assert at.tolist() == positions_of(tokens, sentences).tolist()
    pieces, lengths = network.spelling.rows(tokens)[at], tokens.lengths[sentences]
    bucket = Bucket(*map(torch.from_numpy, make_bucket(pieces, rows_of(counted, at), lengths)))
    theirs = Forward(layers, network.settings, network.sizes, bucket)
    heads = flat_rows(ours.arcs.argmax(-1))
    for scores in (
        lambda forward, rows: forward.arcs,
        lambda forward, rows: forward.word_scores("tags"),
        lambda forward, rows: forward.label_scores(rows),
        lambda forward, rows: forward.span_scores(rows * 0 + 2, rows % 5 + 2),
    ):
        expected = scores(theirs, torch.from_numpy(heads)).detach().numpy()
        np.testing.assert_allclose(scores(ours, heads), expected, rtol=1e-4, atol=1e-3)


def test_parsing_needs_no_pytorch(toy, path):
    script = "import sys; sys.modules['torch'] = None; from headcount.cli.main import main; main()"
    command = [sys.executable, "-c", script]
    gold, model = toy.folder / "held_out.conllu", ["--model", path, "--counts", toy.index]
    assert b"\tTense=Past\t" in subprocess.check_output([*command, "parse", gold, *model])
    arguments = ["train", gold, "--network", "--out", path.with_name("none")]
    assert b"extra `network`" in subprocess.run([*command, *arguments], capture_output=True).stderr


def test_any_sentence_gets_one_tree_and_the_same_in_any_batch(toy, parser):
    long = [word for sentence in toy.train[:40] for word in sentence.forms]
    inputs = [
        ["42"],
        long,
        ["*", "26 000", "x" * 9000],
        [],
        *(long[:size] for size in range(2, 30)),
    ]
    together = list(parser.parse(map(Sentence.of, inputs)))
    assert [each.words for each in together] == [parser.parse_tokens(own).words for own in inputs]
    assert all(each.heads.count(0) == each.labels.count("root") == 1 for each in together[:3])


def test_given_lemmas_and_features_are_kept_unless_predictions_are_asked_for(toy, parser):
    def verb(column, **options):
        sentence = Sentence.of(toy.train[0].forms)
        sentence.words[0][column] = "Given=Yes"
        words = next(parser.parse([sentence], **options)).words
        return words[0][column], words[1][LEMMA], words[1][FEATS]

    stem = toy.train[0].forms[1][:-2]
    assert verb(LEMMA) == ("Given=Yes", "_", "_")
    assert verb(FEATS) == ("Given=Yes", stem, "_")
    assert verb(LEMMA, predict=True) == ("they", stem, "Tense=Past")


@pytest.mark.parametrize("kind", ["network", "mst"])
def test_an_explanations_parts_sum_to_its_margin(toy, toy_client, toy_model, parser, kind):
    parser, causes = parser if kind == "network" else Parser(toy_model, toy_client), []
    for gold in toy.held_out[:12]:
        arcs = explain(parser, Sentence.of(gold.forms))
        assert [arc.chosen.head for arc in arcs] == parser.parse_tokens(gold.forms).heads
        assert all(sum(arc.parts) == pytest.approx(arc.margin) for arc in arcs if arc.rival)
        assert all(bool(arc.cause) == arc.changed for arc in arcs)
        for arc in filter(lambda arc: arc.cause, arcs):
            assert getattr(arc.parts, arc.cause) == max(arc.parts[:2]) > 0
        phrase = arcs[6]
        assert phrase.parts.pair_counts + phrase.parts.word_vectors > 0
        counts = toy_client.counts([query.slots for query in phrase.chosen.queries]).tolist()
        assert [query.frequency for query in phrase.chosen.queries] == counts != [0] * len(counts)
        assert kind == "mst" or phrase.parts.word_vectors == 0
        causes.append(phrase.cause)
    assert set(causes) == {None, "pair_counts"}


def test_a_networks_parts_are_what_its_odds_lose_without_each_kind_of_counts(
    toy, toy_client, of_phrases
):
    words = toy.held_out[0].forms
    arc = explain(Parser(of_phrases, toy_client), Sentence.of(words))[4]
    tokens = Tokens([words])
    counted, odds = of_phrases.count(tokens, toy_client), []
    for blanked in ((), (counted.gaps, counted.words), (counted.vectors,)):
        for array in blanked:
            array[:] = 0
        scores = next(of_phrases.passes(tokens, counted)).forward.arcs[0, arc.word]
        odds.append(scores[arc.chosen.head] - scores[arc.rival.head])
    assert arc.margin == pytest.approx(odds[0], abs=1e-3)
    assert arc.parts == pytest.approx([*-np.diff(odds), odds[-1]], abs=1e-3)


def test_three_copies_of_the_corpus_give_the_same_scores(toy, parser, path, make_index):
    index, words = make_index(toy.lines * 3, lowercase=True), toy.held_out[0].forms
    with pytest.raises(WrongCountsError, match="trained with"):
        front_door.load_parser(path, index)
    with front_door.load_parser(path, index, other_counts=True) as other:
        margins = [[arc.margin for arc in explain(p, Sentence.of(words))] for p in (parser, other)]
    assert margins[0] == pytest.approx(margins[1], abs=1e-3)


def test_commands_take_other_counts_on_request(
    headcount, toy, path, of_phrases, make_index, tmp_path
):
    index, gold = make_index(toy.lines * 2, lowercase=True), toy.held_out[0]
    options = ["--model", path, "--counts", index]
    for command in (["parse", toy.folder / "held_out.conllu"], ["explain", "They baned it."]):
        assert "trained with" in headcount(*command, *options).error
        assert not headcount(*command, *options, "--other-counts").error
    of_phrases.save(tmp_path / "phrases")
    options += ["--grammar", tmp_path / "phrases", "--other-counts"]
    command = HEADCOUNT, "serve-parser", *options, "--port", 0, "--workers", 1
    with ServerProcess(*command) as server, plain_http(server.url) as http:
        reply = http.post("/v1/parse", json={"tokens": [gold.forms], "phrases": True}).json()
    assert [word["head"] for word in reply["sentences"][0]["words"]] == gold.heads
    assert reply["sentences"][0]["tree"] == phrase_tree(gold).brackets()


def test_unfit_counts_are_refused(toy, toy_model, path, make_index):
    for message, index in {
        "same language": make_index(["ganz andere wörter hier"], lowercase=True),
        "letter case is kept": make_index([line.title() for line in toy.lines]),
        "lacks the 5-grams": make_index(toy.lines, lowercase=True, order=3),
    }.items():
        with pytest.raises(WrongCountsError, match=message):
            front_door.load_parser(path, index, other_counts=True)
    with pytest.raises(front_door.HeadcountError, match="only a network"):
        front_door.load_parser(toy.folder / "toy.model", toy.index, other_counts=True)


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


def test_a_model_without_lemmas_neither_writes_nor_erases_any(toy, toy_client, toy_model):
    bare = [Sentence.of(each.forms, each.tags) for each in toy.train[:20]]
    for own, gold in zip(bare, toy.train, strict=False):
        for word, right in zip(own.words, gold.words, strict=True):
            word[6:8] = right[6:8]
    bare[0].words[0][1] = "_"
    parser = Parser(train_on(Treebank(bare, None), None, None, replace(SMALL, passes=1)))
    assert [word[LEMMA] for word in parser.parse_tokens(["They", "left"]).words] == ["_", "_"]
    for own in (parser, Parser(toy_model, toy_client)):
        with pytest.raises(ModelError, match="no lemmas"):
            next(own.parse(bare, predict=True))


def test_span_scores_choose_among_a_grammars_trees(
    toy, toy_client, of_phrases, headcount, tmp_path
):
    trees, network, reranker = (tmp_path / name for name in ("trees", "network", "reranker"))
    trees.write_text("".join(phrase_tree(each).brackets() + "\n" for each in toy.train))
    of_phrases.save(network)
    headcount("grammar", "train", trees, "--cycles", 1, "--out", tmp_path / "grammar")
    train = "rerank", "train", trees, "--cycles", 1, "--out", reranker, "--groups", "logp,spans"
    assert "go together" in headcount(*train).err
    assert "needs the index" in headcount(*train, "--network", network).error
    headcount(*train, "--network", network, "--counts", toy.index)
    network.unlink()
    gold = list(map(phrase_tree, toy.held_out))

    def right(reranker):
        parser = PhraseParser.load(tmp_path / "grammar", reranker, toy_client)
        return sum(tree == parser.parse(tree.words) for tree in gold)

    assert right(None) < 70 < 95 < right(reranker)


def test_weights_of_the_wrong_shape_are_damage(path, tmp_path):
    network = Network.load(path)
    for name, own in network.weights.items():
        replace(network, weights=network.weights | {name: own[:-1]}).save(tmp_path / "bad")
        with pytest.raises(ModelError, match="damaged"):
            Network.load(tmp_path / "bad")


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
        "both be CoNLL-U"
        in headcount(
            "train", trees, "--network", "--out", model, "--dev", toy.folder / "train.conllu"
        ).error
    )
