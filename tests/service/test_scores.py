"""Scores, against the formulas and against KenLM."""

import csv
import math
from itertools import product

import numpy as np
import pytest

from headcount_parser import read_conllu
from headcount_service.engine.arpa import Arpa
from headcount_service.errors import QueryError, WorkLimitError
from headcount_service.indexing import BuildSettings, import_counts, partitions, smoothing
from headcount_service.read.tables.exporting import export_rows
from headcount_service.work import Work
from tests.service.asking import Index
from tests.service.brute_force import count_ngrams, zipfian_sentences
from tests.service.language_models import KneserNey, StupidBackoff, total

WORDS = [f"w{number}" for number in range(400)]
TEXT = zipfian_sentences(4000, WORDS)
ASKED = [
    line.split()
    for line in [*TEXT[:40], *zipfian_sentences(60, ["zzz", *WORDS], seed=1), "", "zzz"]
]


@pytest.fixture(scope="module")
def whole(make_index):
    return Index(make_index(TEXT))


@pytest.fixture(scope="module")
def cut(make_index):
    return Index(make_index(TEXT, min_count=3))


def cut_model(order):
    counts = count_ngrams(TEXT, order)
    return StupidBackoff({ngram: n for ngram, n in counts.items() if n >= 3}, order)


def assert_scores(index, truth, sentences=ASKED):
    found = index.ask("scores", sentences=sentences, order=truth.order)
    log10, lengths = zip(*(e for tokens in sentences for e in truth.entries(tokens)), strict=True)
    assert found.log10 == pytest.approx(log10, abs=1e-6)
    assert found.lengths.tolist() == list(lengths)
    assert [score.tokens for score in found] == sentences
    assert found.total == pytest.approx([total(truth, tokens) for tokens in sentences], abs=1e-5)
    return found


@pytest.mark.parametrize("order", [1, 2, 3, 4, 5])
def test_whole_counts_give_kneser_ney_at_each_order(whole, order):
    found = assert_scores(whole, KneserNey(TEXT, order))
    assert (found.model, found.order) == ("kneser-ney", order)
    sizes = np.diff(found.offsets)
    assert found.perplexity == pytest.approx(10 ** (-found.total / sizes))
    assert found[-1].unknown == [True, False]


def test_the_division_of_a_build_changes_no_score(make_index, monkeypatch):
    monkeypatch.setattr(smoothing, "_PART_ROWS", 37)
    monkeypatch.setattr(smoothing, "_WORKING_BYTES_A_SUM", 10**6)
    monkeypatch.setattr(partitions, "_MIN_SHARED_ROWS", 1000)
    index = Index(make_index(TEXT, order=4, workers=1))
    assert len(index.store.places("smoothing")) > 3
    for order in 1, 3, 4:
        assert_scores(index, KneserNey(TEXT, order))


@pytest.mark.parametrize("order", [1, 3, 5])
def test_each_contexts_probabilities_sum_to_one(whole, order):
    known = sorted({word for line in TEXT for word in line.split()})
    for context in [[], ["zzz"], ["w0", "zzz"], *(line.split()[:5] for line in TEXT[:12])]:
        sentences = [context, *([*context, word] for word in [*known, "zzz"])]
        found = whole.ask("scores", sentences=sentences, order=order)
        assert (10 ** found.log10[found.offsets[:-1] + len(context)]).sum() == pytest.approx(1)


@pytest.mark.parametrize("text", [["a"], ["a b", "a b", "b"], ["a b c d e f"] * 30])
def test_a_tiny_corpus_gets_the_stated_discounts(make_index, text):
    sentences = [["a"], ["a", "b", "c", "d", "e"], ["zzz", "b"], []]
    found = assert_scores(Index(make_index(text)), KneserNey(text, 5), sentences)
    assert found.fallback_orders == [1, 2, 3, 4, 5]


def test_the_corpus_own_unknown_word_stands_for_all(make_index):
    text = [line.replace("w7", "<UNK>") if "w7 " in line else line for line in TEXT]
    found = assert_scores(Index(make_index(text, order=3)), KneserNey(text, 3))
    assert found[-1].unknown == [True, False]


@pytest.mark.parametrize("order", [1, 2, 5])
def test_cut_counts_give_stupid_backoff_and_no_perplexity(cut, order):
    found = assert_scores(cut, cut_model(order))
    assert found.model == "stupid-backoff" and found[0].perplexity is None
    assert not hasattr(found, "perplexity")
    assert {"penalty", "model"} <= found.table().keys()
    assert not {"surprisal", "perplexity"} & found.table().keys()
    assert not cut.store.places("smoothing").size


def test_the_orders_below_a_cut_give_kneser_ney(make_index):
    index = Index(make_index(TEXT, min_count=(1, 1, 2)))
    assert_scores(index, KneserNey(TEXT, 2))
    assert index.ask("scores", sentences=[]).model == "stupid-backoff"


def imported(rows, folder):
    (folder / "rows.tsv").write_text("".join(rows), "utf-8")
    import_counts([folder / "rows.tsv"], folder / "index", BuildSettings(complete=True))
    return Index(folder / "index")


def test_a_whole_table_and_a_merge_score_as_their_text_does(whole, make_index, tmp_path):
    assert_scores(imported(export_rows(whole.folder), tmp_path), KneserNey(TEXT, 5))
    halves = [make_index(TEXT[:1000]), make_index(TEXT[1000:])]
    import_counts(halves, tmp_path / "merged", BuildSettings())
    assert_scores(Index(tmp_path / "merged"), KneserNey(TEXT, 5))


def test_a_table_that_lacks_rows_gives_no_probabilities(whole, tmp_path):
    rows = [row for row in export_rows(whole.folder) if not row.startswith("w1 w0 w0\t")]
    index = imported(rows, tmp_path)
    assert index.ask("scores", sentences=[], order=3).model == "stupid-backoff"
    assert_scores(index, KneserNey(TEXT, 2))


def test_counts_without_sentence_marks_score_the_words_alone(tmp_path):
    index = imported(["a\t3\n", "b\t1\n", "a b\t1\n", "a a\t2\n"], tmp_path)
    found = index.ask("scores", sentences=["a b a"])
    assert found.model == "stupid-backoff"
    assert 10**found.log10 == pytest.approx([3 / 4, 1 / 3, 0.4 * 3 / 4, 1])
    assert (found[0].lengths, found[0].unknown) == ([1, 2, 1, 0], [False] * 4)


def test_an_order_that_is_not_held_is_refused(whole, tmp_path):
    with pytest.raises(QueryError, match=r"order 6 needs .* held are 1, 2, 3, 4, 5"):
        whole.ask("scores", sentences=["w0"], order=6)
    with pytest.raises(QueryError, match=r"order 1 needs .* held are 3"):
        imported(["a b c\t3\n"], tmp_path).ask("scores", sentences=["a"])


def test_a_text_is_split_as_the_index_was(make_index):
    index = Index(make_index(["The mill isn't old. It closed."], tokenized=False, lowercase=True))
    text = "THE mill isn’t *. It closed."
    split = ["THE mill is n't * .", "It closed ."]
    (found,) = index.ask("scores", sentences=[text])
    apart = index.ask("scores", sentences=[line.split() for line in split])
    assert found.tokens == " </S> ".join(split).split()
    assert (found.log10, found.totals) == (apart.log10.tolist(), apart.total.tolist())
    assert found.unknown == [word == "*" for word in [*found.tokens, "</S>"]]
    for same in "\n\n".join(split), " </s> <s> ".join(split), ["<S>", *found.tokens, "</S>"]:
        assert index.ask("scores", sentences=[same], tokenize=False)[0] == found


def test_a_bad_token_costs_only_its_sentence(whole):
    sentences = [["w0"], ["w0", None], ["w0", " "], ["w0 w1"]]
    found = whole.ask("scores", sentences=sentences, errors="report")
    assert [failure.position for failure in found.errors] == [1, 2]
    assert [score.tokens for score in found] == [["w0"], [], [], ["w0\xa0w1"]]


def test_the_work_is_charged(whole, cut):
    for index, fields in product([whole, cut], [{}, {"choose": True}]):
        with pytest.raises(WorkLimitError, match="fewer documents"):
            index.ask("scores", sentences=["w0 * " + "w1 " * 100], work=Work(5000), **fields)


@pytest.mark.parametrize("order", [1, 2, 5])
@pytest.mark.parametrize(
    "sentence", ["*", "w0 *", "* w399 w0", "w3 w0 w0 w1 w0 * w250 w0 w1 w0 w2"]
)
def test_a_star_is_filled_from_the_whole_vocabulary(whole, cut, sentence, order):
    for index, truth in (whole, KneserNey(TEXT, order)), (cut, cut_model(order)):
        words = truth.words - {"</S>", "<UNK>"}
        totals = {word: total(truth, sentence.replace("*", word).split()) for word in words}
        (found,) = index.ask("scores", sentences=[sentence], choose=True, k=60, order=order)
        best = sorted(totals.values(), reverse=True)[:60]
        assert [choice.total for choice in found] == pytest.approx(best, abs=1e-5)
        assert [totals[choice.fill[0]] for choice in found] == pytest.approx(best, abs=1e-5)


def test_alternatives_are_ranked_by_the_whole_sentence_and_none_is_left_out(whole):
    truth, frame = KneserNey(TEXT, 5), "w0 {} w1 w2 w3 w4 w5 w6 {} w0"
    ways = product(["w1", "zzz", "w399"], ["w2 w0", "w9", ""])
    totals = {way: total(truth, frame.format(*way).split()) for way in ways}
    sentence = frame.format("w1|zzz|w399", "(w2 w0|w9|)")
    (found,) = whole.ask("scores", sentences=[sentence], choose=True, k=1)
    assert [tuple(choice.fill) for choice in found] == sorted(totals, key=totals.get, reverse=True)
    for fill, score, unknown in found:
        assert (score, unknown) == (pytest.approx(totals[tuple(fill)]), fill.count("zzz"))
    (listed,) = whole.ask("scores", sentences=[[["w1", "w2"], None]], choose=True, k=2)
    assert sorted(choice.fill[0] for choice in listed) == ["w1", "w1", "w2", "w2"]


@pytest.mark.parametrize(
    ("sentence", "fills"),
    [
        ("It is here|there.", ["here", "there"]),
        ('"Its|It\'s old," he said.', ["It's", "Its"]),
        ("Ask Mr.|Mrs. Mill (or not).", ["Mr.", "Mrs."]),
        ("It closed .|?", [".", "?"]),
        (r"2 \* 3 is|are a\|b **", ["are", "is"]),
        ("(The mill is here|there)", ["The mill is here", "there"]),
        ("It is (*).", ["closed"]),
        ("The dog's|dogs' bowl", ["dog's", "dogs'"]),
        ("It 's|is re-(done|made)", ["'s", "'s", "done", "done", "is", "is", "made", "made"]),
        ("So—their|there", ["their", "there"]),
        (["It", ["", "is"]], ["", "is"]),
    ],
)
def test_how_choices_are_written(make_index, sentence, fills):
    index = Index(make_index(["It is (closed)."], tokenized=False))
    (found,) = index.ask("scores", sentences=[sentence], choose=True, k=1)
    assert sorted(word for choice in found for word in choice.fill) == fills


@pytest.mark.parametrize(
    ("sentence", "cause"),
    [
        ("w0 w1", "no choice"),
        ("* w0 *", "only one"),
        ("a|b " * 13, "4,096"),
        ("a|a " * 65, "64"),
        ([[]], "1 to"),
    ],
)
def test_choices_that_are_refused(whole, sentence, cause):
    with pytest.raises(QueryError, match=f"query 1: .*{cause}"):
        whole.ask("scores", sentences=["*", sentence], choose=True)


@pytest.mark.parametrize("order", [2, 3, 5])
@pytest.mark.parametrize("text", [TEXT, ["w0"], ["w0 <unk> w1 <s> w2 </s> w0", *TEXT[:50]]])
def test_kenlm_loads_the_arpa_file_and_gives_our_scores(make_index, tmp_path, text, order):
    kenlm = pytest.importorskip("kenlm", reason="needs KenLM, the extra `kenlm`")
    index = Index(make_index(text))
    (tmp_path / "model.arpa").write_bytes(b"".join(Arpa(index.folder, order).text()))
    model = kenlm.Model(str(tmp_path / "model.arpa"))
    found = index.ask("scores", sentences=ASKED, order=order)
    entries = [entry for tokens in ASKED for entry in model.full_scores(" ".join(tokens))]
    log10, lengths, unknown = map(list, zip(*entries, strict=True))
    assert found.log10 == pytest.approx(log10, abs=1e-5)
    assert (found.lengths.tolist(), found.unknown.tolist()) == (lengths, unknown)


@pytest.mark.parametrize("order", [3, 5])
def test_the_scores_are_those_of_lmplz(shared_data, make_index, order):
    train, dev = (
        [
            sentence.forms
            for sentence in read_conllu(shared_data / f"treebanks/ewt-{part}.conllu.xz")
        ]
        for part in ("train", "dev")
    )
    index = Index(make_index(map(" ".join, train)))
    with (shared_data / "formats/scoring/kenlm-ewt-dev.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    found = index.ask("scores", sentences=list(map(list, dev[:200])), order=order)
    assert found.log10 == pytest.approx([float(r[f"log10_order{order}"]) for r in rows], abs=1e-4)
    assert found.lengths.tolist() == [int(row[f"length_order{order}"]) for row in rows]
    assert found.table()["surprisal"] == pytest.approx(-found.log10 / math.log10(2))
