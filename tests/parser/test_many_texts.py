"""`parse_texts` gives what `parse_text` gives for each, and the two ways to load agree."""

import pandas as pd
import pyarrow as pa
import pytest

import headcount
from headcount_parser import Parser, PhraseParser

TEXTS = [
    "They raised money. It wasn't enough.",
    "",
    "\ufeffA heading\r\n\r\nThe mill by the river closed in May.",
    " \n",
    "They raised money. It wasn't enough.",
]
PARSERS = [
    (Parser, headcount.load_parser, [None]),
    (Parser, headcount.load_parser, ["starter-mst"]),
    (PhraseParser, headcount.load_phrase_parser, [None, None]),
    (PhraseParser, headcount.load_phrase_parser, ["starter-grammar", None]),
    (PhraseParser, headcount.load_phrase_parser, [None, "starter-reranker"]),
]


@pytest.fixture(scope="module")
def counts():
    with headcount.load_parser() as parser:
        yield parser.client


@pytest.fixture(scope="module", params=[headcount.load_parser, headcount.load_phrase_parser])
def parser(request, counts):
    return request.param(counts=counts)


@pytest.mark.parametrize(("parser_class", "load", "names"), PARSERS)
def test_every_model_parses_many_as_one_however_it_is_loaded(counts, parser_class, load, names):
    parser = load(*names, counts)
    expected = [parser.parse_text(text) for text in TEXTS]
    assert [len(sentences) for sentences in expected] == [2, 0, 2, 0, 2]
    loaded_by_class = parser_class.load(*names, counts)
    assert type(loaded_by_class.model) is type(parser.model)
    assert loaded_by_class.parse_texts(TEXTS) == expected


@pytest.mark.parametrize("array", [iter, pd.Series, pa.array])
def test_any_column_of_strings_will_do(parser, array):
    expected = [parser.parse_text(text, lines="sentences") for text in TEXTS]
    assert parser.parse_texts(array(TEXTS), lines="sentences") == expected
    assert parser.parse_texts(array([])) == []


def test_texts_share_their_requests_for_counts(parser, monkeypatch):
    calls, pairs = [], parser.client.pairs

    def counted(*arguments, **options):
        calls.append(1)
        return pairs(*arguments, **options)

    monkeypatch.setattr(parser.client, "pairs", counted)
    assert parser.parse_texts(["We row."] * 4100) == parser.parse_texts(["We row."]) * 4100
    assert 2 < len(calls) < 10


@pytest.mark.parametrize(
    "bad", [None, float("nan"), b"We row.", ["We", "row"], "caf\udce9"], ids=ascii
)
def test_an_error_gives_the_position(parser, bad):
    with pytest.raises(headcount.HeadcountError, match=r"^texts\[2\] (is|has) "):
        parser.parse_texts(["We row.", "", bad])


def test_conllu_is_refused_with_its_position(parser):
    with pytest.raises(headcount.HeadcountError, match=r"^texts\[1\].*CoNLL-U"):
        parser.parse_texts(["We row.", "1\tGo" + "\t_" * 8])


def test_each_call_names_the_other(parser):
    with pytest.raises(TypeError, match=r"call parse_text$"):
        parser.parse_texts("We row.")
    with pytest.raises(TypeError, match="call parse_texts"):
        parser.parse_text(["We row."])


def test_the_default_of_phrases_names_the_call_that_opens_its_counts():
    with pytest.raises(headcount.HeadcountError, match=r"headcount\.load_phrase_parser"):
        PhraseParser.load()


def test_a_table_of_words_keeps_the_index_of_its_texts(counts):
    parser, labels = headcount.load_parser(counts=counts), list("edcba")
    tables = [parser.parse_text(text).to_pandas() for text in TEXTS]
    for texts, index in ((pd.Series(TEXTS, labels), labels), (TEXTS, range(5))):
        table = parser.parse_texts(texts).to_pandas()
        expected = [
            (label, *row)
            for label, words in zip(index, tables, strict=True)
            for row in words.itertuples(index=False)
        ]
        assert list(table.itertuples(name=None)) == expected
    assert list(parser.parse_texts([""]).to_pandas()) == list(tables[0])
    assert parser.parse_texts([]).to_pandas().empty
