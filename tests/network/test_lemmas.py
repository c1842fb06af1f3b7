"""Choosing lemmas, tags and features, with the network's scores and its parse given by hand."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import headcount
from headcount_parser.formats.conllu import FEATS, Annotation, sentences_in
from headcount_parser.learning.tokens import Tokens
from headcount_parser.network.classes import Analysis, Classes
from headcount_parser.network.lemmas import Edit, Lemmas, edit_between

VERBS = (
    *("walked/walk", "talked/talk", "asked/ask", "liked/like", "baked/bake", "raced/race"),
    *("hopes/hope/VERB/VBZ", "went/go", "won/win", "saw/see", "saw/saw/VERB/VB"),
)
HAS = "he/he/PRON/PRP/3/nsubj 's/have/AUX/VBZ/3/aux eaten/eat/VERB/VBN"
IS = "it/it/PRON/PRP/3/nsubj:pass 's/be/AUX/VBZ/3/aux:pass eaten/eat/VERB/VBN"
HAS_WON = "he/he/PRON/PRP/3/nsubj 's/have/AUX/VBZ/3/aux won/win/VERB/VBN it/it/PRON/PRP/3/obj"
HAD = "he/he/PRON/PRP/3/nsubj 'd/have/AUX/VBD/3/aux eaten/eat/VERB/VBN"
WOULD = "he/he/PRON/PRP/3/nsubj 'd/would/AUX/MD/3/aux eat/eat/VERB/VB"
WOULD_HAVE = "he/he/PRON/PRP/4/nsubj 'd/would/AUX/MD/4/aux have/have/AUX/VB/4/aux won/win/VERB/VBN"


def sentence(text):
    """Words are form/lemma/UPOS/XPOS/head/label, and past verbs at the root unless they say."""
    lines = []
    for number, word in enumerate(text.split(), 1):
        parts = word.split("/")
        form, lemma, upos, xpos, head, label = parts + ["VERB", "VBD", 0, "root"][len(parts) - 2 :]
        lines.append(f"{number}\t{form}\t{lemma}\t{upos}\t{xpos}\t_\t{head}\t{label}\t_\t_")
    return next(sentences_in([*lines, ""]))


@pytest.fixture(scope="module")
def lemmas():
    broken = "any/anyone/PRON/NN one/_/X/NN/1/goeswith"
    texts = [*VERBS, broken, *[HAS, HAS_WON, HAD] * 3, *[IS, WOULD] * 5]
    return Lemmas.learn(list(map(sentence, texts)))


@pytest.fixture(scope="module")
def client(make_index):
    counts = {"wiped": 40, "wipe": 120, "wip": 1, "seed": 30, "see": 3000, "1,000ed": 90}
    with headcount.connect(make_index([w for w in counts for _ in range(counts[w])])) as client:
        yield client


def chosen(lemmas, texts, client=None, *, ends=None):
    """`ends` has the score of cutting off each ending. Other edits score far less."""
    batch = list(map(sentence, texts))
    parse = Annotation(
        *([value for s in batch for value in getattr(s, name)] for name in Annotation._fields[:3])
    )
    scores = np.full((len(parse.tags), len(lemmas.edits)), -20, np.float32)
    for end, score in (ends or {"": 0}).items():
        scores[:, lemmas.edits.index(Edit("lower", old_end=end))] = score
    return lemmas.choose(Tokens([s.forms for s in batch]), parse, scores, client)


@given(st.text("abAB", min_size=1), st.text("abAB", min_size=1))
def test_an_edit_gives_its_lemma(form, lemma):
    edit = edit_between(form, lemma)
    assert edit.applied(form) == lemma if edit else not set(form) & set(lemma)


@pytest.mark.parametrize(
    "word",
    [
        *("went/go", "Went/go", "won/win/VERB/VBN", "saw/see", "saw/saw/VERB/VBP"),
        *("won/won/NOUN/NN", "any/any/PRON/NN"),
    ],
)
def test_a_known_word_is_looked_up_in_any_case_and_under_any_fine_tag(lemmas, word):
    assert chosen(lemmas, [word]) == sentence(word).lemmas


@pytest.mark.parametrize("word", ["Jumped/jump", "freud/freu", "put/put", "d/d"])
def test_a_new_word_takes_the_best_edit_that_fits(lemmas, word):
    assert chosen(lemmas, [word], ends={"ed": 9, "d": 8, "": 0}) == sentence(word).lemmas


def test_a_known_lemma_beats_an_edit_that_scores_a_little_more(lemmas):
    words = ["hoped/hope", "hoped/hop/ADJ/JJ"]
    assert chosen(lemmas, words, ends={"ed": 1, "d": 0}) == ["hope", "hop"]


def test_a_known_lemma_does_not_shorten_a_word_whose_tag_is_seldom_inflected(lemmas):
    words = ["hoped/hope/VERB/VBD", "hoped/hoped/VERB/VB"]
    assert chosen(lemmas, words, ends={"": 1, "d": 0}) == ["hope", "hoped"]


def test_a_new_word_is_inflected_as_the_known_word_that_ends_most_like_it(lemmas):
    words = ["traced/trace", "shaked/shake", "faced/face", "piped/pip"]
    assert chosen(lemmas, words, ends={"ed": 1, "d": 0}) == ["trace", "shake", "face", "pip"]
    assert chosen(lemmas, ["stalked/stalk"], ends={"ed": 0, "d": 1}) == ["stalk"]


@pytest.mark.parametrize("apostrophe", "'’")
def test_a_new_lemma_has_the_apostrophe_of_the_treebanks_lemmas(apostrophe):
    lemmas = Lemmas.learn([sentence(f"o’clock/o{apostrophe}clock")])
    found = lemmas.choose(
        Tokens([["’70s"]]), Annotation([("X", "_")], [0], ["root"]), np.ones((1, 1)), None
    )
    assert found == [f"{apostrophe}70s"]


def test_the_counts_settle_a_close_choice(lemmas, client):
    assert chosen(lemmas, ["wiped/_"], ends={"ed": 2, "d": 0}) == ["wip"]
    assert chosen(lemmas, ["wiped/_"], client, ends={"ed": 2, "d": 0}) == ["wipe"]
    assert chosen(lemmas, ["wiped/_"], client, ends={"ed": 6, "d": 0}) == ["wip"]


def test_the_counts_neither_cut_a_word_to_a_commoner_one_nor_judge_a_number(lemmas, client):
    assert chosen(lemmas, ["seed/_/NOUN/NN"], client, ends={"": 2, "d": 0}) == ["seed"]
    assert chosen(lemmas, ["1,000ed/_"], client, ends={"ed": 1, "": 0}) == ["1,000"]


MISPARSED = [HAD.replace("VBD", "MD"), HAS_WON.replace("aux", "aux:pass")]


@pytest.mark.parametrize("text", [HAS, IS, HAD, WOULD, WOULD_HAVE, *MISPARSED])
@pytest.mark.parametrize("apostrophe", "'’")
def test_a_word_with_several_lemmas_goes_by_its_place_in_the_tree(lemmas, text, apostrophe):
    assert chosen(lemmas, [text.replace("'", apostrophe)]) == sentence(text).lemmas


def test_a_lemma_is_the_same_in_any_batch(lemmas, client):
    texts, ends = ["wiped/_", WOULD_HAVE, "hoped/_", HAS, "seed/_", HAD], {"ed": 1, "d": 0}
    alone = [lemma for text in texts for lemma in chosen(lemmas, [text], client, ends=ends)]
    assert chosen(lemmas, texts, client, ends=ends) == alone


@pytest.fixture(scope="module")
def classes():
    """The first tag and the first features are the verb's."""
    verb, noun = sentence("walked/walk"), sentence("cats/cat/NOUN/NNS")
    verb.words[0][FEATS], noun.words[0][FEATS] = "Tense=Past", "Number=Plur"
    return Classes.learn([Analysis(each, None) for each in (verb, verb, noun)])


def test_only_a_close_choice_goes_to_the_tag_that_the_word_is_known_with(classes):
    forms = np.array(["walked", "walked", "dogs", "cats"], object)
    scores = np.array([[0, 0.5], [0, 3], [0, 0.5], [0.5, 0]], np.float32)
    assert classes.best_tags(forms, scores).tolist() == [0, 1, 1, 1]


def test_a_word_gets_features_that_the_treebank_has_with_its_tag(classes):
    tags, scores = np.array([0, 1]), np.array([[0, 9], [9, 0]], np.float32)
    assert classes.best_feats(tags, scores).tolist() == [0, 1]
    assert replace(classes, feats_of_tags=[]).best_feats(tags, scores).tolist() == [1, 0]
