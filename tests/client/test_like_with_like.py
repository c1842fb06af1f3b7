"""Comparisons between indexes that were made in unlike ways, and the figures of cut ones."""

import re
import shutil
import sys

import pandas as pd
import pytest

import headcount as front_door
from headcount_client import QueryError
from headcount_common.corpora import CorpusSettings
from tests.released.questions import FIXTURES

RAW = ["The dog and the cat don't like the door-handle."] * 2
TOKENIZED = ["The dog and the cat do n't like the door-handle ."] * 2


@pytest.fixture(scope="module")
def library(make_index, tmp_path_factory):
    folder, treebank = tmp_path_factory.mktemp("unlike"), FIXTURES / "treebank.conllu"
    arcs = CorpusSettings(arcs=True, fields=("form", "upos"))
    for name, index in {
        "cased": make_index(RAW, tokenized=False),
        "folded": make_index(RAW, tokenized=False, lowercase=True),
        "split": make_index(TOKENIZED),
        "cut": make_index(["a big dog"] * 3 + ["a big cat"] * 5, min_count=(5, 1)),
        "arcs": make_index(treebank.read_text("utf-8").split("\n"), tokenized=False, corpus=arcs),
    }.items():
        shutil.copytree(index, folder / name)
    return folder


@pytest.fixture(scope="module")
def client(library):
    with front_door.connect(library, index="cut") as client:
        yield client


def test_a_string_is_split_as_each_index_was(client):
    found = client.compare(["don't", "door-handle", "do n't like"], ["cased", "split"])
    assert found.counts.tolist() == [[2, 2]] * 3
    assert found.notes.tolist() == [[None, "tokenized as “do n't”"], [None] * 2, [None] * 2]
    literally = client.compare(["don't"], ["split"], tokenize=False)
    assert literally.notes.tolist() == [["the index has no word “don't”"]]


def test_beside_a_folded_index_case_is_ignored(client, headcount, library):
    found = client.compare(["The", "the"], ["cased", "folded"])
    assert found.counts.tolist() == [[6, 6], [6, 6]]
    assert found.notes[0].tolist() == ["in any letter case, as folded is lower-cased", None]
    assert client.compare(["The"], ["cased", "split"]).counts.tolist() == [[2, 2]]
    apart = headcount(
        "compare", "The", "--counts", library / "cased", "--counts", library / "folded"
    )
    assert [row.split("\t")[2] for row in apart.out.splitlines()] == ["6", "6"]
    assert "Ignoring letter case" in apart.err


def test_a_zero_has_its_reason_in_every_form(headcount, library, tmp_path, monkeypatch):
    command = "compare", "cat dog", "big", "--counts", library, "--index", "cased,cut"
    piped = headcount(*command)
    assert "big\tcased\t0\t0\t22\n" in piped.out
    assert "big, cased: the index has no word “big”\n" in piped.err
    headcount(*command, "--out", tmp_path / "out.parquet")
    assert pd.read_parquet(tmp_path / "out.parquet")["note"].tolist() == [
        "the index has these words, but never in this sequence",
        "the index has these words, but never in this sequence",
        "the index has no word “big”",
        None,
    ]
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert re.search(r"big +cased +0 .* the index has no word “big”\n", headcount(*command).out)


def test_keywords_say_how_two_indexes_differ(client, headcount, library, tmp_path):
    assert client.keywords("cut", index="cut").note is None
    said = headcount("keywords", library / "cased", library / "split").err
    assert "split into words by different tools, and differ in hyphens" in said
    with pytest.raises(QueryError, match="set the order to 1"):
        client.keywords("cased", index="arcs", order=2)
    assert client.keywords("cased", index="arcs", min_count=1)
    refusal = headcount("keywords", library / "folded", library / "cased").error
    places = {"INDEX": library / "cased", "FOLDED": tmp_path / "folded"}
    remedy = re.search("`headcount (.*)`", refusal)[1].split()
    assert not headcount(*(places.get(word, word) for word in remedy)).error
    assert not headcount("keywords", library / "folded", tmp_path / "folded").error


def test_a_dropped_word_is_counted_from_its_ngrams(client, headcount, library, monkeypatch):
    cat, dog = client.collocates(["big"], left=0, right=1, min_count=1)[0].top
    assert (dog.word_count, dog.word_count_at_least, dog.score_approximate) == (3, True, True)
    assert (cat.word_count, cat.word_count_at_least, cat.score_approximate) == (5, False, False)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    shown = headcount("collocates", "big", "--min-count", 1, "--counts", library / "cut").out
    assert re.search(r"dog +3 +at least 3 +about 13\.13\n", shown)


@pytest.mark.parametrize(
    ("command", "call"),
    [
        (["collocates", "--min-count", 1], lambda client: client.collocates(["big"], min_count=1)),
        (["compare"], lambda client: client.compare(["big"], ["cut"])),
        (["query", "--per-million"], lambda client: client.rates(["big"])),
    ],
    ids=["collocates", "compare", "rates"],
)
def test_pandas_has_the_commands_table(client, headcount, library, tmp_path, command, call):
    headcount(*command, "big", "--counts", library / "cut", "--out", tmp_path / "out.parquet")
    table = pd.read_parquet(tmp_path / "out.parquet")
    pd.testing.assert_frame_equal(call(client).to_pandas(), table)
    assert any(table[name].any() for name in table if name.endswith("_at_least"))


@pytest.mark.parametrize("is_cut", [True, False])
def test_a_sweep_marks_its_word_total(headcount, tmp_path, is_cut):
    (tmp_path / "counts.tsv").write_text(f"big\t9\ndog\t{5 if is_cut else 1}\n")
    (tmp_path / "patterns.txt").write_text("big\n")
    options = "--per-million", "--out", tmp_path / "out.csv"
    headcount("sweep", tmp_path / "patterns.txt", tmp_path / "counts.tsv", *options)
    assert pd.read_csv(tmp_path / "out.csv")["word_total_at_least"].tolist() == [is_cut]


def test_pairs_mark_their_words_counts(client):
    (row,) = client.pairs(["big"], ["dog"]).to_pandas().itertuples()
    assert (row.first_count_at_least, row.second_count_at_least) == (False, True)


@pytest.mark.parametrize(
    ("pattern", "window"),
    [
        ("money_NOUN", []),
        ("money_NOUN", ["--left", 1, "--right", 1]),
        ("mon*", ["--left", 0, "--right", 1]),
        ("raised_VERB obj", []),
        ("obj money_NOUN", ["--left", 1, "--right", 1]),
    ],
)
def test_collocates_of_arcs_are_refused_with_the_form_that_works(
    headcount, library, pattern, window
):
    command = "collocates", "--counts", library / "arcs", "--min-count", 1
    refusal = headcount(*command, pattern, *window).error
    forms = re.findall(r"“(.*?)” with left (\d) and right (\d)", refusal)
    assert forms
    for pattern, left, right in forms:
        rows = headcount(*command, pattern, "--left", left, "--right", right).out.splitlines()
        assert rows and all(re.search("_[A-Z]+$", row.split("\t")[2]) for row in rows)
        assert all(float(row.split("\t")[-1]) <= 14 for row in rows)


def test_examples_of_arcs_name_a_build_that_works(headcount, library, tmp_path):
    refusal = headcount("examples", "money_NOUN", "--counts", library / "arcs").error
    assert "from the same CoNLL-U, with --keep-text in place of --arcs" in refusal
    assert "--keep-text" not in headcount("query", "a b c d", "--counts", library / "arcs").error
    options = "--field", "form,upos", "--keep-text", "--out", tmp_path / "text"
    headcount("build", FIXTURES / "treebank.conllu", *options)
    assert "\tmoney_NOUN\t" in headcount("examples", "money_NOUN", "--counts", options[-1]).out
