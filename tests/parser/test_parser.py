"""The whole chain, against a real service on loopback."""

from dataclasses import replace

import pytest

from headcount_common.errors import HeadcountError, InputError
from headcount_parser import Parser, Sentence, arc_features, explain
from headcount_parser.errors import WrongCountsError
from headcount_parser.formats.conllu import DEPREL, HEAD, UPOS, XPOS, sentences_in
from headcount_parser.mst.settings import Settings
from headcount_parser.mst.training import train_parser

SMALL = Settings(table_bits=18, gold_tags=True)


@pytest.fixture(scope="module")
def parser(toy, toy_model, toy_client):
    return Parser.load(toy.folder / "toy.model", toy_client)


def phrases_right(parser, gold):
    parsed = parser.parse(Sentence.of(s.forms, s.tags) for s in gold)
    return sum(ours.heads == theirs.heads for ours, theirs in zip(parsed, gold, strict=True))


def test_counts_settle_attachments_that_the_treebank_cannot(toy, parser):
    assert phrases_right(Parser(train_parser(toy.train, None, SMALL)), toy.held_out) < 70
    assert phrases_right(parser, toy.held_out) == 100


def test_tags_are_replaced_and_all_else_is_kept(toy, parser):
    gold = toy.held_out[0]
    given = gold.copy()
    for word in given.words:
        word[2:] = ["lemma", "X", "X", "A=B", "1", "wrong", "1:dep", "Note=kept"]
    extra = ["# a comment", "1-2\tThey'd" + "\t_" * 8, "0.1\tgone" + "\t_" * 8]
    (parsed,) = parser.parse(sentences_in([*extra, *given.conllu().split("\n")]))
    assert (parsed.tags, parsed.heads, parsed.labels) == (gold.tags, gold.heads, gold.labels)
    assert parsed.conllu().split("\n")[:3] == [*extra[:2], "\t".join(parsed.words[0])]
    assert {(w[2], w[5], w[8], w[9]) for w in parsed.words} == {("lemma", "A=B", "_", "Note=kept")}


def test_every_sentence_gets_one_tree_whatever_its_length_or_tokens(toy, parser):
    long = [word for sentence in toy.train[:150] for word in sentence.forms]
    inputs = [["42"], long, ["*", "26 000", "x" * 9000], ["baned"] * 300, [], ["They", "baned"]]
    parsed = list(parser.parse(map(Sentence.of, inputs)))
    assert [sentence.forms for sentence in parsed] == inputs
    for sentence in filter(lambda s: s.words, parsed):
        assert sentence.heads.count(0) == sentence.labels.count("root") == 1
        assert sentence.heads.index(0) == sentence.labels.index("root")


def test_parsing_streams(toy, parser):
    endless = iter(lambda: Sentence.of(toy.train[0].forms), None)
    assert next(parser.parse(endless)).heads == toy.train[0].heads


def test_strings_and_tokens(toy, parser):
    gold = toy.held_out[1]
    assert parser.parse_tokens(gold.forms).heads == gold.heads
    text = " ".join(gold.forms[:-1]) + "."
    assert [sentence.heads for sentence in parser.parse_text(f"{text} {text}")] == [gold.heads] * 2


@pytest.mark.parametrize("order", [1, 2, 3])
def test_a_treebank_with_crossing_arcs_is_learnt_as_such(order):
    crossing = Sentence.of(
        ["magnam", "vidi", "urbem"], [("ADJ", "_"), ("VERB", "_"), ("NOUN", "_")]
    )
    for word, arc in zip(crossing.words, ["3 amod", "0 root", "2 obj"], strict=True):
        word[HEAD], word[DEPREL] = arc.split()
    model = train_parser([crossing] * 20, None, replace(SMALL, order=order, gold_tags=False))
    assert model.settings.projective is False
    assert Parser(model).parse_tokens(crossing.forms).words == crossing.words


def test_conll_x_keeps_its_own_tags_and_root_label(toy):
    treebank = [sentence.copy() for sentence in toy.train[:30]]
    for word in (word for sentence in treebank for word in sentence.words):
        word[UPOS], word[DEPREL] = word[XPOS][0], word[DEPREL].upper()
    parser = Parser(train_parser(treebank, None, replace(SMALL, gold_tags=False)))
    parsed = parser.parse_tokens(treebank[0].forms)
    assert (parsed.tags, parsed.labels[:2]) == (treebank[0].tags, ["NSUBJ", "ROOT"])


def test_the_same_seed_gives_the_same_model(toy, toy_client, toy_model, tmp_path):
    train_parser(toy.train, toy_client, toy_model.settings).save(tmp_path / "again")
    assert (tmp_path / "again").read_bytes() == (toy.folder / "toy.model").read_bytes()


def test_a_gold_tag_model_refuses_untagged_words(toy):
    with pytest.raises(InputError, match=r"line 1: the word has no tag, .* --gold-tags"):
        Parser(train_parser(toy.train[:5], None, SMALL)).parse_tokens(["They"])


def test_a_model_never_parses_without_its_counts(toy_model):
    with pytest.raises(WrongCountsError, match=f"{toy_model.web.fingerprint}.*no counts"):
        Parser(toy_model)


def test_an_empty_treebank_is_refused():
    with pytest.raises(HeadcountError, match="no sentence"):
        train_parser([], None, SMALL)


def test_an_explanation_has_the_rival_head_and_true_counts(toy, toy_client, parser):
    changed = 0
    for gold in toy.held_out[:12]:
        arcs = explain(parser, Sentence.of(gold.forms))
        assert [arc.chosen.head for arc in arcs] == gold.heads
        phrase = arcs[6]
        assert {phrase.chosen.head, phrase.rival.head} == {2, 4}
        assert phrase.margin > 0
        assert phrase.chosen.web_score > phrase.rival.web_score
        queries = [*phrase.chosen.queries, *arcs[0].chosen.queries]
        counts = toy_client.counts([query.pattern for query in queries])
        assert [query.frequency for query in queries] == counts.tolist()
        assert any(q.frequency == 5 and gold.forms[4] in q.slots for q in phrase.chosen.queries)
        changed += phrase.changed
    assert 0 < changed < 12


def test_a_word_alone_has_no_pairs_to_look_up(parser):
    (arc,) = explain(parser, Sentence.of(["unheard-of"]))
    assert (arc.chosen.head, arc.label, arc.rival, arc.changed) == (0, "root", None, False)
    assert arc_features(["unheard-of"], ["ADJ"], parser.client, parser.model.web) == {}


def test_a_sentence_parses_alike_in_any_batch(toy, parser):
    inputs = [sentence.forms[: 3 + number % 6] for number, sentence in enumerate(toy.held_out[:12])]
    together = [sentence.words for sentence in parser.parse(map(Sentence.of, inputs))]
    assert together == [parser.parse_tokens(words).words for words in inputs]
