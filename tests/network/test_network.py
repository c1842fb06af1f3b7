"""Parsing with networks of the toy language, in which only the counts can settle an attachment."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import headcount as front_door
from headcount_parser import Parser, PhraseParser, Sentence, explain
from headcount_parser.errors import ModelError, WrongCountsError
from headcount_parser.formats.conllu import FEATS, LEMMA
from headcount_parser.learning.tokens import Tokens
from headcount_parser.mst.settings import Settings as MstSettings
from headcount_parser.mst.training import train_parser
from headcount_parser.network.model import Network
from tests.constituency.conftest import phrase_tree
from tests.http.corpus import plain_http
from tests.network.explanations import check_the_pairs_part, without_detours
from tests.network.toy_networks import right
from tests.support.servers import HEADCOUNT, ServerProcess
from tests.support.trees import tree_of


def test_dependencies(toy, parser):
    assert right(parser, toy.held_out) >= 97


def test_phrases(toy, toy_client, of_phrases):
    parser, gold = PhraseParser(of_phrases, toy_client), list(map(phrase_tree, toy.held_out))
    found = parser.parse_all(tree.words for tree in gold)
    assert sum(a == b for a, b in zip(found, gold, strict=True)) >= 97
    long = [word for tree in gold[:70] for word in tree.words]
    assert [tree_of(parser.parse(words).brackets()).words for words in (long, ["a"])] == [
        long,
        ["a"],
    ]


def test_parsing_needs_no_pytorch(toy, path, tmp_path):
    script = "import sys; sys.modules['torch'] = None; from headcount.cli.main import main; main()"
    command = [sys.executable, "-c", script]
    gold, model = toy.folder / "held_out.conllu", ["--model", path, "--counts", toy.index]
    assert b"\tTense=Past\t" in subprocess.check_output([*command, "parse", gold, *model])
    arguments = ["train", gold, "--network", "--out", tmp_path / "none"]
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


def test_the_starters_scores_do_not_depend_on_the_batch():
    text = "The old mill by the river , which they bought in May , makes paper from rags . "
    sentences = [(text * 3).split()[start : 2 * start + 1] for start in range(20)]
    with front_door.load_parser() as parser:

        def arcs(batch):
            tokens = Tokens(batch)
            for numbers, _, forward in parser.model.passes(
                tokens, parser.model.count(tokens, parser.client)
            ):
                for length, scores in zip(tokens.lengths[numbers], forward.arcs, strict=True):
                    yield scores[1 : length + 1, : length + 1]

        for sentence, together in zip(sentences, arcs(sentences), strict=True):
            np.testing.assert_allclose(together, next(arcs([sentence])), rtol=1e-6, atol=1e-5)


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


def test_a_networks_word_vectors_are_worth_what_its_odds_lose_last(toy, toy_client, of_phrases):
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
    assert arc.parts.word_vectors == pytest.approx(odds[1] - odds[2], abs=1e-3)


@pytest.mark.parametrize("kind", ["network", "mst"])
def test_the_pairs_shown_are_worth_what_an_index_with_chances_counts_loses(
    toy, toy_client, parser, tmp_path, kind
):
    if kind == "mst":
        settings = MstSettings(table_bits=18, features=("affinity", "association", "preposition"))
        parser = Parser(train_parser(toy.train, toy_client, settings), toy_client)
    else:
        parser = without_detours(parser)
    for number, gold in enumerate(toy.held_out[:2]):
        check_the_pairs_part(parser, toy.index, gold.forms, tmp_path / str(number))


@pytest.mark.parametrize("kind", ["network", "mst"])
def test_pairs_without_a_count_have_no_part(toy, toy_client, toy_model, parser, kind):
    parser, uncounted = parser if kind == "network" else Parser(toy_model, toy_client), 0
    for gold in toy.held_out[:4]:
        for arc in filter(lambda arc: arc.rival, explain(parser, Sentence.of(gold.forms))):
            head, rival = arc.chosen, arc.rival
            assert arc.parts.pair_counts == pytest.approx(head.web_score - rival.web_score)
            for candidate in (head, rival):
                if not any(query.frequency for query in candidate.queries):
                    uncounted += 1
                    assert candidate.web_score == 0
    assert uncounted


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
        front_door.load_parser(toy.folder / "toy.model", index, other_counts=True)
    front_door.load_parser(toy.folder / "toy.model", toy.index, other_counts=True).close()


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
