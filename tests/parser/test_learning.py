"""The learning kernels against plain twins."""

from collections import Counter

import numpy as np
import pytest

from headcount_common.progress import silent
from headcount_parser.learning.features import Features, score_all
from headcount_parser.learning.tokens import Tokens
from headcount_parser.learning.weights import Learner, mira_update
from headcount_parser.mst.tagger import train_tagger


def test_mira_closes_each_shortfall_exactly_and_averages_its_weights():
    random, learner, snapshots = np.random.default_rng(0), Learner.of_size(32), []
    for moment in range(20):
        features = Features(np.arange(0, 25, 6), random.integers(1 << 32, size=24, dtype=np.uint32))
        signs, before = np.array([1, 1, -1, -1], np.float32), learner.weights.copy()
        mira_update(learner, features, np.arange(4), signs, 2.0, moment)
        change = learner.weights - before
        assert signs @ score_all(change, features) == pytest.approx(2, abs=1e-4)
        difference = Counter(features.keys[:12] % 32)
        difference.subtract(features.keys[12:] % 32)
        assert np.sign(change).tolist() == [np.sign(difference[place]) for place in range(32)]
        snapshots.append(learner.weights.copy())
    expected = np.average(snapshots, axis=0, weights=2 * np.arange(20) + 1)
    assert learner.averaged(20) == pytest.approx(expected, abs=1e-4)


def test_jackknifed_tags_come_from_a_tagger_that_never_saw_the_sentence():
    noun, verb = ("NOUN", "NN"), ("VERB", "VB")
    sentences = [["the", "run"], ["to", "run"]] * 100
    tags = [[("DET", "DT"), noun], [("PART", "TO"), verb]] * 100
    # Only the first fold has this word and its tag.
    sentences[:20], tags[:20] = [["hello"]] * 20, [[("INTJ", "UH")]] * 20
    tokens = Tokens(sentences).tagged(tag for own in tags for tag in own)
    tagger, held_out = train_tagger(tokens, table_bits=16, precision=8, seed=1, progress=silent)
    assert tagger.tag(tokens) == tokens.tags
    assert held_out[20:] == tokens.tags[20:]
    assert ("INTJ", "UH") not in held_out


def test_a_phrase_is_led_by_the_function_word_before_it():
    words = ["raise", "it", "from", "the", "city", "'s", "debt", "to", "not", "win"]
    tags = ["VERB", "PRON", "ADP", "DET", "NOUN", "PART", "NOUN", "PART", "PART", "VERB"]
    tokens = Tokens([["in"], words]).tagged((tag, "_") for tag in ["ADP", *tags])
    leads = dict(zip(words, tokens.place[tokens.leads[tokens.words[1:]]].tolist(), strict=True))
    assert (leads["raise"], leads["it"], leads["debt"], leads["win"]) == (0, 0, 3, 8)
