"""Collocates and keywords, against loops over the sentences, and against NLTK's measures."""

import math
from collections import Counter
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.collocations import BigramCollocationFinder
from nltk.metrics import BigramAssocMeasures
from scipy.stats import power_divergence

from headcount_service.engine import frequencies
from headcount_service.errors import QueryError, WorkLimitError
from headcount_service.store import segment
from headcount_service.work import Work
from tests.service import brute_force, string_patterns
from tests.service.asking import Index
from tests.service.string_patterns import WORDS, is_word, patterns

SENTENCES = [*brute_force.zipfian_sentences(600, WORDS), *["w20 w21 of w22"] * 40]
NGRAMS = brute_force.count_ngrams(SENTENCES)
TOKENS = sum(len(sentence.split()) for sentence in SENTENCES)
MARKS = {"<S>", "</S>"}
MEASURES = {
    "mi": BigramAssocMeasures.pmi,
    "tscore": BigramAssocMeasures.student_t,
    "loglikelihood": BigramAssocMeasures.likelihood_ratio,
}


@pytest.fixture(scope="module")
def index(make_index):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(segment, "SEGMENT_ROWS", 150)
        patch.setattr(frequencies, "_WORDS_IN_MEMORY", 10)
        (index := Index(make_index(SENTENCES))).frequencies.get()
    return index


def around(pattern, left, right, fold):
    """The pattern's count, and that of each word in its windows."""
    matching = Counter(ngram for _, ngram, _ in string_patterns.matches(NGRAMS, pattern, fold))
    total, found = 0, Counter()
    for words in (("<S>", *sentence.split(), "</S>") for sentence in SENTENCES):
        for start in range(len(words)):
            for end in range(start + 1, min(start + 5, len(words)) + 1):
                for _ in range(matching[words[start:end]]):
                    total += 1
                    found.update(words[max(0, start - left) : start] + words[end : end + right])
    return total, found


def score(measure, count, total, word_count, span, tokens=TOKENS):
    if measure == "logdice":
        return 14 + math.log2(2 * count / (total + word_count))
    table = count, (span * total, span * word_count), span * tokens
    if measure != "loglikelihood":
        return MEASURES[measure](*table)
    return math.copysign(MEASURES[measure](*table), BigramAssocMeasures.pmi(*table))


@given(
    st.sampled_from(WORDS).map(lambda word: [[[word]]]) | patterns(3, 2),
    st.data(),
    st.sampled_from(["logdice", *MEASURES]),
    st.sampled_from([1, 2, 5, 30]),
    st.sampled_from([1, 3, 50]),
    st.booleans(),
    st.booleans(),
)
@settings(max_examples=250)
def test_collocates(index, pattern, data, measure, min_count, k, words_only, ignore_case):
    side = st.integers(0, 5 - max(map(len, string_patterns.shapes(pattern))))
    left, right = data.draw(st.tuples(side, side).filter(any))
    total, counts = around(pattern, left, right, str.casefold if ignore_case else str)
    if 2 * total > TOKENS:  # Then NLTK's table can have a negative cell.
        measure = "logdice"
    scores = {
        word: score(measure, count, total, NGRAMS[word,], left + right)
        for word, count in counts.items()
        if count >= min_count and word not in MARKS and (is_word(word) or not words_only)
    }
    options = {"min_count": min_count, "words_only": words_only, "ignore_case": ignore_case}
    query = string_patterns.written(pattern)
    found = index.collocates([query], k, left=left, right=right, measure=measure, **options)
    top = found[0].top
    assert found[0].total == total
    assert [one[1:3] for one in top] == [(counts[one.word], NGRAMS[one.word,]) for one in top]
    for expected in [scores[one.word] for one in top], sorted(scores.values())[::-1][:k]:
        assert [one.score for one in top] == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("cut_offs", [(60, 1), (60, 3), (60, 60, 1), (2, 9)], ids=str)
@pytest.mark.parametrize("through_a_table", [False, True])
def test_every_figure_of_a_cut_index_is_true_or_marked(
    make_index, headcount, tmp_path, cut_offs, through_a_table
):
    folder = make_index(SENTENCES, min_count=cut_offs, order=3)
    if through_a_table:
        headcount("export", folder, "--out", tmp_path / "rows.parquet")
        headcount("import", tmp_path / "rows.parquet", "--out", folder := tmp_path / "imported")
    cut, dropped = Index(folder), 0
    for word, measure in product(["the", "of", "w9", "w20"], ["logdice", "mi"]):
        total, counts = around([[[word]]], 1, 2, str)
        found = cut.collocates([word], 99, left=1, right=2, min_count=1, measure=measure)
        for collocate in found[0].top:
            truth, word_count = NGRAMS[collocate.word,], collocate.word_count
            assert 0 < word_count <= truth
            assert word_count == truth or collocate.word_count_at_least
            assert word_count == truth or cut_offs[1] > 1 or through_a_table
            true_score = score(measure, counts[collocate.word], total, truth, 3)
            assert collocate.score == pytest.approx(true_score) or collocate.score_approximate
            dropped += truth < cut_offs[0]
    assert dropped or cut_offs[0] == 2


def test_nltks_finder_divides_by_the_window_as_the_manual_says(make_index):
    (sentence,) = lines = [" ".join(SENTENCES[:200])]
    found = Index(make_index(lines)).collocates(["the"], 5, left=0, right=4, measure="mi")
    finder = BigramCollocationFinder.from_words(sentence.split(), window_size=5)
    for word, count, _, mi in found[0].top:
        assert finder.score_ngram(BigramAssocMeasures.pmi, "the", word) == pytest.approx(mi)
        for measure, ratio in ("loglikelihood", 4), ("tscore", 2):
            ours = score(measure, count, finder.word_fd["the"], finder.word_fd[word], 4, finder.N)
            theirs = finder.score_ngram(MEASURES[measure], "the", word)
            assert abs(ours) == pytest.approx(ratio * abs(theirs))


def test_a_batch_on_threads_equals_its_queries(index):
    queries = ["w*", *WORDS[:4], "absent", "of|the", "w20", "w9"] * 4
    together = index.collocates(queries, 5, work=Work(threads=3))
    assert together == [index.collocates([query], 5)[0] for query in queries]


def test_a_window_that_the_index_can_not_fill_is_an_error(index):
    with pytest.raises(QueryError, match=r"query 1: .*needs order 6.*left and right to 3 at most"):
        index.collocates(["the", "of the"], 5)
    with pytest.raises(QueryError, match="window is empty"):
        index.collocates(["the"], 5, left=0, right=0)
    with pytest.raises(WorkLimitError):
        index.collocates(["the"], 50, min_count=1, work=Work(rows=500))


def test_the_word_total_has_no_punctuation_or_marks(index, imported):
    words = sum(map(is_word, " ".join(SENTENCES).split()))
    assert index.frequencies.get() == (TOKENS, words)
    rows = "3\t1\nraise_VERB\t2\n中\t4\n-LRB-\t8\n,_.\t16\n<s>\t32\n_\t64\n-rcb-_PUNCT\t128\n"
    assert imported(rows, format="srilm").frequencies.get() == (223, 7)
    with pytest.raises(QueryError, match="counts of single words"):
        imported("a b\t1\n").frequencies.get()


@pytest.fixture(scope="module")
def reference(make_index):
    sentences = brute_force.zipfian_sentences(300, ["other", *WORDS[1:30][::-1]], seed=1)
    return Index(make_index(sentences)), brute_force.count_ngrams(sentences)


@given(st.integers(1, 4), st.sampled_from([1, 5]), st.sampled_from([1, 4, 500]), st.booleans())
@settings(max_examples=12)
def test_keywords(index, reference, order, min_count, k, words_only):
    other, others = reference
    sizes = [
        sum(n for (w, *more), n in own.items() if not more and is_word(w))
        for own in (NGRAMS, others)
    ]
    scores = {}
    for ngram, count in NGRAMS.items():
        is_listed = all(map(is_word, ngram)) if words_only else not MARKS & set(ngram)
        observed = [count, others[ngram]]
        if len(ngram) == order and count >= min_count and is_listed:
            expected = [sum(observed) * size / sum(sizes) for size in sizes]
            if count > expected[0]:
                scores[ngram] = power_divergence(observed, expected, lambda_=0).statistic
    found = index.keywords(other, k, order=order, min_count=min_count, words_only=words_only)
    ngrams = [tuple(keyword.ngram) for keyword in found]
    assert [keyword.count for keyword in found] == [NGRAMS[ngram] for ngram in ngrams]
    assert [keyword.reference_count for keyword in found] == [others[ngram] for ngram in ngrams]
    for expected in [scores[ngram] for ngram in ngrams], sorted(scores.values())[::-1][:k]:
        assert [keyword.log_likelihood for keyword in found] == pytest.approx(expected)


def test_keywords_need_indexes_that_spell_alike(index, make_index):
    with pytest.raises(QueryError, match="lower-cased"):
        index.keywords(Index(make_index(["a"], lowercase=True)), 5)
    with pytest.raises(QueryError, match="the reference lacks order 2"):
        index.keywords(Index(make_index(["a"], order=1)), 5, order=2)
