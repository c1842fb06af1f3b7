"""Learning from automatic parses, and from both kinds of treebank at once."""

import tempfile
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

import headcount as front_door
from headcount_parser import Parser, PhraseParser, Sentence
from headcount_parser.formats.conllu import DEPREL, FEATS, LEMMA, XPOS
from headcount_parser.formats.treebanks import Treebank
from headcount_parser.network import silver as silver_module
from headcount_parser.network.classes import Analysis, Classes
from headcount_parser.network.model import Network
from headcount_parser.network.silver import Silver
from headcount_parser.network_training import train_on
from tests.constituency.conftest import phrase_tree
from tests.http.corpus import plain_http
from tests.network.toy_networks import SMALL, right, toy_treebank, with_morphology
from tests.support.servers import HEADCOUNT, ServerProcess
from tests.support.toy import LINES, STEMS, toy_sentences

pytest.importorskip("torch", reason="needs PyTorch, the extra `network`")

SILVER = [with_morphology(each) for each in toy_sentences(STEMS[1::2], 2000, seed=3)]
"""With the words of the held-out sentences, which the treebank lacks."""


def written(path, sentences):
    path.write_text("".join(sentence.conllu() for sentence in sentences))
    return path


@pytest.fixture(autouse=True)
def short_rounds(monkeypatch):
    monkeypatch.setattr(silver_module, "ROUND_WORDS", 4000)


def test_silver_text_teaches_what_the_treebank_cannot_in_both_analyses(toy, tmp_path):
    silver = list(map(Sentence.copy, SILVER))
    for sentence in silver:
        sentence.set_comment("constituency", phrase_tree(sentence).brackets())
    both = Treebank(toy_treebank().sentences, list(map(phrase_tree, toy.train)))
    settings = replace(SMALL, passes=10, batch_words=200)
    network = train_on(both, None, None, settings, silver=[written(tmp_path / "silver", silver)])
    # Without counts or silver text, it gets about half.
    assert right(Parser(network), toy.held_out) >= 90
    gold = list(map(phrase_tree, toy.held_out))
    found = PhraseParser(network).parse_all(tree.words for tree in gold)
    assert sum(a == b for a, b in zip(found, gold, strict=True)) >= 90


def test_silver_words_overrule_no_lemma_and_add_no_label(toy, tmp_path):
    silver = list(map(with_morphology, toy.train)) * 3
    for sentence in silver:
        for word in sentence.words:
            word[LEMMA] = "wrong"
        sentence.words[0][XPOS] = sentence.words[0][DEPREL] = sentence.words[0][FEATS] = "new"
    path, said, treebank = written(tmp_path / "silver", silver), [], toy_treebank()
    network = train_on(
        treebank, None, None, replace(SMALL, passes=3), silver=[path], report=said.append
    )
    assert network.classes == train_on(treebank, None, None, replace(SMALL, passes=1)).classes
    assert "900 of them have tags that the treebank lacks, and teach none" in said
    parsed = Parser(network).parse_tokens(toy.held_out[0].forms)
    assert parsed.lemmas == with_morphology(toy.held_out[0]).lemmas


def test_silver_text_without_features_does_not_teach_their_absence(toy, tmp_path):
    silver = list(map(with_morphology, toy.train)) * 4
    for word in (word for sentence in silver for word in sentence.words):
        word[FEATS] = "_"
    path = written(tmp_path / "silver", silver)
    network = train_on(toy_treebank(), None, None, replace(SMALL, passes=3), silver=[path])
    parsed = Parser(network).parse_tokens(toy.train[0].forms)
    assert parsed.feats == with_morphology(toy.train[0]).feats != ["_"] * len(parsed.feats)


def test_the_counts_of_silver_sentences_themselves_do_not_mislead(
    toy, toy_client, make_index, tmp_path
):
    """Each sentence's inputs are those that an index without that sentence would give."""
    from headcount_parser.learning.tokens import Tokens
    from headcount_parser.network import course

    silver, seen, said = SILVER[:60], [], []
    lines = [" ".join(each.forms) for each in silver]
    settings, make = replace(SMALL, passes=1, word_vectors=False), course.Examples
    with (
        pytest.MonkeyPatch.context() as patch,
        front_door.connect(make_index(LINES + lines, lowercase=True)) as client,
    ):
        patch.setattr(course, "Examples", lambda *given: seen.append(given) or make(*given))
        path = written(tmp_path / "silver", silver)
        network = train_on(
            toy_treebank(), None, client, settings, silver=[path], report=said.append
        )
    assert any("of the silver sentences" in line for line in said)
    _, lessons, _, counted, _ = seen[-1]
    assert lessons[0].words == silver[0].forms
    with front_door.connect(make_index(LINES + lines[1:], lowercase=True)) as without:
        expected = network.tied_to(without).count(Tokens([silver[0].forms]), without)
    np.testing.assert_allclose(counted.gaps[:9], expected.gaps[:9], rtol=0.01)


def test_silver_text_is_not_held_in_memory():
    classes = Classes.learn([Analysis(each, None) for each in SILVER[:10]])

    def peak(sentences):
        stream = (Analysis(SILVER[at % len(SILVER)].copy(), None) for at in range(sentences))
        with tempfile.TemporaryFile() as scratch:
            tracemalloc.start()
            silver = Silver(stream, classes, scratch)
            rounds = silver.shuffled(np.random.default_rng(0))
            assert sum(len(list(silver.lessons(some))) for some in rounds) == sentences
            _, most = tracemalloc.get_traced_memory()
            tracemalloc.stop()
        return most

    # A few numbers a sentence, where its lesson would take a thousand bytes.
    peak(1000)  # The first call also pays for what is set up once.
    assert peak(11_000) - peak(1000) < 10_000 * 50


def test_a_training_stopped_within_a_pass_goes_on_to_the_same_weights(tmp_path):
    def stop(stage, done, total):
        if stage == "Training the network" and done > 0.6 * total:
            raise KeyboardInterrupt

    job, said = (toy_treebank(), None, None, replace(SMALL, passes=1)), []
    silver, kept = [written(tmp_path / "silver", SILVER)], tmp_path / "kept"
    with pytest.raises(KeyboardInterrupt):
        train_on(*job, silver=silver, checkpoint=kept, progress=stop)
    with pytest.raises(front_door.HeadcountError, match="another treebank"):
        train_on(*job, silver=[written(tmp_path / "other", SILVER[::-1])], checkpoint=kept)
    resumed = train_on(*job, silver=silver, checkpoint=kept, report=said.append)
    assert f"Going on from pass 0.5, in {kept}" in said
    np.testing.assert_equal(resumed.weights, train_on(*job, silver=silver).weights)


def test_the_commands_from_text_to_a_student(headcount, toy, path, tmp_path):
    text, train, model = tmp_path / "text", toy.folder / "train.conllu", tmp_path / "model"
    text.write_text("".join(" ".join(each.forms) + "\n" for each in SILVER[:100]))
    parsed = headcount("parse", text, "--model", path, "--counts", toy.index).out
    (tmp_path / "folder").mkdir()
    (tmp_path / "folder" / "a.conllu").write_text(parsed)
    endless = "".join(f"{n}\tso\t_\tX\tX\t_\t{n - 1}\tdep\t_\t_\n" for n in range(1, 300))
    (tmp_path / "b.conllu").write_text(parsed + endless)
    silver = tmp_path / "folder", tmp_path / "b.conllu"
    run = headcount("train", "--network", train, "--silver", *silver, "--passes", 1, "--out", model)
    assert "Read 1,600 words of silver text" in run.err
    assert "Left out 1 silver sentences" in run.err
    assert Network.load(model).classes.has_dependencies


def test_one_network_serves_both_commands(headcount, toy, tmp_path):
    trees, model, gold = tmp_path / "trees", tmp_path / "model", toy.folder / "held_out.conllu"
    trees.write_text("".join(phrase_tree(each).brackets() + "\n" for each in toy.train))
    options = ["--phrases", trees, "--dev", gold, "--dev", trees, "--passes", 1, "--out", model]
    run = headcount("train", toy.folder / "train.conllu", "--network", *options)
    assert "Pass 1 of 1: UPOS " in run.err
    assert ", F1 " in run.err
    assert headcount("parse", gold, "--model", model).out.count("\troot\t") == 100
    assert headcount("parse", gold, "--model", model, "--phrases").out.count("(TOP ") == 100

    forms = toy.held_out[0].forms
    command = HEADCOUNT, "serve-parser", "--model", model, "--port", 0, "--workers", 1
    with ServerProcess(*command) as server, plain_http(server.url) as http:
        reply = http.post("/v1/parse", json={"tokens": [forms], "phrases": True}).json()
    assert reply["sentences"][0]["tree"] == PhraseParser.load(model).parse(forms).brackets()


@pytest.mark.parametrize(
    ("silver", "cause"),
    [
        ("", "has no sentence"),
        ("They left.\n", "silver, line 1: expected CoNLL-U's 10 columns"),
        ("1\tGo\t_\tVERB\tVB\t_\t_\t_\t_\t_\n", "silver, line 1: the head is '_'"),
        ("1\tGo\t_\tV\tv\t_\t0\troot\t_\t_\n", "100% of the silver words have tags that"),
        ("(TOP (S (VB Go)))\n", "not of the treebank's kind"),
    ],
)
def test_bad_silver_is_refused_before_training(headcount, toy, tmp_path, silver, cause):
    (tmp_path / "silver").write_text(silver)
    options = ["--network", "--silver", tmp_path / "silver", "--out", tmp_path / "model"]
    assert cause in headcount("train", toy.folder / "train.conllu", *options).error
    assert [each.name for each in tmp_path.iterdir()] == ["silver"]


@pytest.mark.parametrize(
    ("tree", "cause"),
    [("(S (VB Go)", "lacks a closing bracket"), ("(S (VB Go) (RP on))", "and its tree 2")],
)
def test_a_bad_tree_in_a_comment_is_named_by_its_line(toy, tmp_path, tree, cause):
    silver, word = tmp_path / "silver", "1\tGo\t_\tVERB\tVB\t_\t0\troot\t_\t_\n"
    silver.write_text(f"{word}\n# sent_id = 2\n# constituency = {tree}\n{word}")
    both = Treebank(toy_treebank().sentences, list(map(phrase_tree, toy.train)))
    with pytest.raises(front_door.HeadcountError, match=f"silver, line 4: .*{cause}"):
        train_on(both, None, None, SMALL, silver=[silver])
