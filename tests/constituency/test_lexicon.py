"""The lexicon, against the same estimates worked out word by word from the tagged text."""

import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from headcount_parser.constituency.grammar.lexicon import Lexicon
from headcount_parser.constituency.grammar.settings import Settings
from headcount_parser.constituency.grammar.training import train_grammar
from tests.support.trees import tree_of

STEMS = ["walk", "paint", "row", "mend", "fish", "sail", "haul", "moor", "drift", "tow"]
TAGGED = [("the", "DT")] * 400 + [("bill", "NN")] * 300 + [("bill", "VB")] * 100
TAGGED += [("Bill", "NNP")] * 3 + [("The", "DT")] * 9 + [("ceiling", "NN")] * 40
for stem in STEMS:
    TAGGED += [(stem + "ing", "VBG"), (stem + "ed", "VBD"), (stem.title() + "son", "NNP")]
    TAGGED += [(stem, "NN"), (stem, "VB"), (stem, "VB")]
ASKED = ["the", "bill", "Bill", "BILL", "rowing", "glorping", "Glorpson", "ceiling", "Row", "%"]


@pytest.fixture(scope="module")
def grammar():
    tagged = random.Random(0).sample(TAGGED, len(TAGGED))
    pairs = zip(tagged[::2], tagged[1::2], strict=True)
    trees = [tree_of(f"(S (A ({t} {w})) (B ({u} {v})))") for (w, t), (v, u) in pairs]
    return train_grammar(trees, Settings(cycles=2))


def shape(word):
    cases = {"upper": word.isupper(), "capital": word.istitle(), "lower": word.islower()}
    return next((name for name, holds in cases.items() if holds), "none")


def is_rare(word):
    return sum(other.lower() == word.lower() for other, _ in TAGGED) <= 5


def looks_alike(word, other, ending):
    same_end = not ending or word.lower()[-ending:] == other.lower()[-ending:]
    return same_end and shape(word) == shape(other) and is_rare(other)


def tag_shares(word):
    """From all words' tags, step by step towards those of words that are more like this one."""
    steps = [
        ([tag for other, tag in TAGGED if looks_alike(word, other, ending)], prior, 1)
        for ending, prior in enumerate([1, 8, 8, 6, 5])
    ]
    steps.append(([t for w, t in TAGGED if w != word and w.lower() == word.lower()], 2, 0.6))
    steps.append(([t for w, t in TAGGED if w == word], 0.7, 1))
    shares = {tag: n / len(TAGGED) for tag, n in Counter(tag for _, tag in TAGGED).items()}
    for tags, prior, most in filter(lambda step: step[0], steps):
        trust = min(len(tags) / (len(tags) + prior), most)
        shares = {t: trust * tags.count(t) / len(tags) + (1 - trust) * p for t, p in shares.items()}
    return shares


def tags_of(grammar, word):
    _, entries, shares = Lexicon(grammar).choices([word], 0.0)
    names = [grammar.backbone.tags[tag] for tag in entries.tag]
    return dict(zip(names, shares.tolist(), strict=True))


@pytest.mark.parametrize("word", ASKED)
def test_a_words_tags(grammar, word):
    assert tags_of(grammar, word) == pytest.approx(tag_shares(word), abs=1e-6)
    assert sum(tags_of(grammar, word).values()) == pytest.approx(1)


def test_a_common_word_has_its_own_frequencies_and_a_new_one_those_of_rare_words(grammar):
    bill = tags_of(grammar, "bill")
    assert (bill["NN"], bill["VB"]) == pytest.approx((0.75, 0.25), abs=0.005)
    # `ceiling` is four times as common as all the verbs in -ing, and says nothing about new words.
    for word, tag in {"glorping": "VBG", "Glorpson": "NNP", "Bill": "NNP"}.items():
        assert tags_of(grammar, word)[tag] > 0.8


@pytest.mark.parametrize("word", ASKED)
def test_a_words_substates(grammar, word):
    grammar = replace(grammar, settings=replace(grammar.settings, word_prior=2.0))
    lexicon, counts = Lexicon(grammar), grammar.counts()
    _, entries, _ = lexicon.choices([word], 0.0)
    totals = counts.totals(grammar.backbone)
    found = lexicon.substate_shares(entries, lexicon.pooled(counts.words), totals)
    alike = [
        (lambda other: looks_alike(word, other, 0), 20),
        (lambda other: looks_alike(word, other, 2), 20),
        (lambda other: other.lower() == word.lower(), 2),
        (lambda other: other == word, 10),
    ]
    assert counts.substates[grammar.backbone.first_tag :].max() > 1
    for symbol, ours in zip(entries.tag + grammar.backbone.first_tag, found, strict=True):
        rows = np.flatnonzero(grammar.word_symbol == symbol)
        shares = of_tag = counts.words[rows].sum(axis=0) / counts.words[rows].sum()
        for is_alike, prior in alike:
            seen = sum(counts.words[row] for row in rows if is_alike(grammar.words[row]))
            shares = (seen + prior * shares) / (np.sum(seen) + prior)
        assert ours == pytest.approx(0.9 * shares + 0.1 * of_tag, abs=1e-5)
