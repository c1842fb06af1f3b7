"""Every public call takes arrays where it takes lists, and names the place of anything else."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import headcount
from headcount_parser import Sentence, arc_features, explain

WORDS, TAGS = ["We", "row", "."], ["PRON", "VERB", "PUNCT"]
ARRAYS = [
    tuple,
    iter,
    np.array,
    pa.array,
    lambda items: pa.chunked_array([items[:1], items[1:]]),
    lambda items: pd.Series(items, index=range(len(items), 0, -1)),
    lambda items: pd.Series(items, dtype=pd.ArrowDtype(pa.array(items).type)),
]
NO_WORDS = [None, float("nan"), pd.NA, b"row", 7, ["row"], "", " ", "a\tb", "a\n", "\udce9"]


@pytest.fixture(scope="module")
def parser():
    with headcount.load_parser() as parser:
        yield parser


@pytest.fixture(scope="module", params=["starter-phrases", "starter-grammar"])
def phrases(request, parser):
    counts = parser.client if request.param == "starter-phrases" else None
    return headcount.load_phrase_parser(request.param, counts=counts)


def refusal(start):
    return pytest.raises(headcount.HeadcountError, match=f"^{re.escape(start)} (is|has) ")


@pytest.mark.parametrize("array", ARRAYS)
def test_arrays_are_as_lists(parser, phrases, array):
    sentence = parser.parse_tokens(array(WORDS), array(TAGS))
    assert sentence == parser.parse_tokens(WORDS, TAGS)
    assert {type(word) for word in sentence.forms} == {str}
    pairs = [[tag, "X"] for tag in TAGS]
    assert Sentence.of(WORDS, array(pairs)).tags == list(map(tuple, pairs))
    tree = phrases.parse(WORDS)
    assert [phrases.parse(array(WORDS)), *phrases.parse_all(array([WORDS, WORDS]))] == [tree] * 3
    features = arc_features(array(WORDS), array(TAGS), parser.client)
    assert features == arc_features(WORDS, TAGS, parser.client)


def test_a_cell_of_an_array_is_as_a_string(parser):
    for array in (np.array, pa.array):
        assert parser.parse_text(array(["We row."])[0]) == parser.parse_text("We row.")


@pytest.mark.parametrize("bad", NO_WORDS, ids=ascii)
def test_what_is_no_word_is_named(parser, phrases, bad):
    words = ["We", bad, "."]
    for call in (parser.parse_tokens, phrases.parse, Sentence.of):
        with refusal("words[1]"):
            call(words)
    with refusal("words[1]"):
        arc_features(words, TAGS, parser.client)
    with refusal("sentences[2][1]"):
        list(phrases.parse_all([WORDS, WORDS, words]))
    with refusal("sentences[1]"):
        list(parser.parse([Sentence.of(WORDS), bad]))


@pytest.mark.parametrize("bad", [None, pd.NA, float("nan"), b"X", ("X",), ("X", None)], ids=ascii)
def test_what_is_no_tag_is_named(parser, bad):
    with refusal("tags[2]"):
        parser.parse_tokens(WORDS, ["X", "X", bad])


def test_each_word_needs_its_tag(parser):
    with pytest.raises(headcount.HeadcountError, match="2 tags for 3 words"):
        parser.parse_tokens(WORDS, TAGS[:2])


@pytest.mark.parametrize(
    "bad", [["a", "b"], None, pd.NA, np.nan, b"We row.", pd.Series(["a"]), "caf\udce9"], ids=ascii
)
def test_what_is_no_text(parser, phrases, bad):
    for call in (parser.parse_text, phrases.parse_text):
        with refusal("text"):
            call(bad)


@pytest.mark.parametrize(
    "bad",
    [None, pd.NA, "We", {"We"}, {"We": 1}, pd.DataFrame({"We": [1]}), pa.table({"We": ["row"]})],
    ids=lambda bad: type(bad).__name__,
)
def test_what_is_no_list(parser, phrases, bad):
    for call in (parser.parse_tokens, phrases.parse):
        with refusal("words"):
            call(bad)
    for call in (parser.parse, phrases.parse_all):
        with refusal("sentences"):
            list(call(bad))
    with refusal("sentence"):
        explain(parser, bad)


def test_a_missing_path():
    with refusal("paths[1]"):
        headcount.read_corpus(pd.Series(["a.txt", None]))
