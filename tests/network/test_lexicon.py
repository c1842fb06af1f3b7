"""The forms that the starter takes from WordNet."""

from dataclasses import replace

import pytest

import headcount
from headcount_parser.network.lemmas import known_key
from scripts.starter.lexicon import WORDNET, with_wordnet

pytestmark = pytest.mark.skipif(not WORDNET.exists(), reason="needs Debian's wordnet-base")

PLURAL, GERUND, PAST = ("NOUN", "NNS"), ("VERB", "VBG"), ("VERB", "VBD")


@pytest.fixture(scope="module")
def known(of_phrases, make_index):
    index = make_index(["tape tap wipe star stare anchovies schoolchildren physics clinics"])
    lemmas = replace(of_phrases.classes.lemmas, known={known_key("data", PLURAL): "data"})
    network = replace(of_phrases, classes=replace(of_phrases.classes, lemmas=lemmas))
    with headcount.connect(index) as client:
        return with_wordnet(network, client).classes.lemmas.known


@pytest.mark.parametrize(
    ("tag", "lemmas"),
    [
        (PLURAL, {"crises": "crisis", "calves": "calf", "anchovies": "anchovy"}),
        (PLURAL, {"schoolchildren": "schoolchild", "clinics": "clinic"}),
        (GERUND, {"taping": "tape", "tapping": "tap", "staring": "stare"}),
        (PAST, {"wiped": "wipe", "underwent": "undergo"}),
    ],
)
def test_a_form_has_its_lemma(known, tag, lemmas):
    assert {form: known[known_key(form, tag)] for form in lemmas} == lemmas


def test_the_treebanks_lemma_stays(known):
    assert known[known_key("data", PLURAL)] == "data"


@pytest.mark.parametrize("form", ["physics", "pizzas"])
def test_a_word_in_its_own_right_or_a_plural_that_the_counts_lack_is_left_out(known, form):
    assert known_key(form, PLURAL) not in known
