import itertools
import random
import re
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headcount_service.errors import QueryError, WorkLimitError
from headcount_service.indexing import BuildSettings, import_counts
from headcount_service.store import segment
from headcount_service.work import Work
from tests.service import brute_force
from tests.service.asking import Index, tokens_of
from tests.service.brute_force import WORDS, zipfian_sentences


@pytest.fixture(scope="module")
def corpus(make_index):
    sentences = zipfian_sentences(500)
    with pytest.MonkeyPatch.context() as patch:
        # Small segments, so that ranges cross them.
        patch.setattr(segment, "SEGMENT_ROWS", 150)
        return Index(make_index(sentences)), brute_force.count_ngrams(sentences)


words = st.sampled_from([*WORDS[:14], "<S>", "</S>", "absent"])
slots = st.one_of(st.none(), words, st.lists(words, min_size=1, max_size=4))
batches = st.lists(st.lists(slots, min_size=1, max_size=5), max_size=6)


@given(batches, st.integers(1, 40), st.booleans())
@settings(max_examples=150)
def test_counts_and_fillers_equal_brute_force(corpus, patterns, k, ignore_case):
    index, truth = corpus
    counts = index.counts(patterns, ignore_case=ignore_case).counts
    tops = index.top(patterns, k, ignore_case=ignore_case)
    for query, pattern in enumerate(patterns):
        expected = brute_force.fillers(truth, pattern, str.casefold if ignore_case else str)
        assert counts[query] == tops.total[query] == sum(count for _, count in expected)
        assert tops.distinct[query] == len(expected)
        assert brute_force.listed(tops, query) == expected[:k]


@given(st.data())
@settings(max_examples=25)
def test_every_placement_of_wildcards_in_strings(corpus, data):
    index, truth = corpus
    ngram = data.draw(st.sampled_from(sorted(truth)))
    patterns = list(itertools.product(*((word, None) for word in ngram)))
    strings = [
        " ".join("*" if w is None else re.sub(r"\W", r"\\\g<0>", w) for w in pattern)
        for pattern in patterns
    ]
    assert index.counts(strings).counts.tolist() == [brute_force.count(truth, p) for p in patterns]
    tops = index.top(strings, 3)
    for query, pattern in enumerate(patterns):
        assert brute_force.listed(tops, query) == brute_force.fillers(truth, pattern)[:3]


def test_every_stored_ngram_is_found(corpus):
    index, truth = corpus
    assert index.counts(list(truth)).counts.tolist() == list(truth.values())
    assert brute_force.stored(index.folder) == truth


@pytest.mark.parametrize("among", [None, ["of", "w3", "absent", "</S>"], []])
def test_pairs_equal_brute_force(corpus, among):
    index, truth = corpus
    names = ["the", "of", "*", "w9", "absent", "<S>"]
    first, second = np.array(list(itertools.product(range(len(names)), repeat=2))).T
    pairs = index.pairs(names, first, second, k=3, among=among)
    assert pairs.about["unknown"] == ["absent"]
    assert pairs.about["word_count"].tolist() == [truth[name,] for name in names]
    for pair, (a, b) in enumerate(itertools.product(names, repeat=2)):
        gaps = [brute_force.count(truth, [a, *[None] * gap, b]) for gap in range(4)]
        assert pairs.gaps[pair].tolist() == gaps
        shapes = [None, a, b], [a, None, b], [a, b, None]
        for found, shape in zip((pairs.before, pairs.between, pairs.after), shapes, strict=True):
            rows = range(found.offsets[pair], found.offsets[pair + 1])
            expected = brute_force.fillers(truth, shape)
            expected = [item for item in expected if among is None or item[0][0] in among]
            assert [((pairs.words[found.word[r]],), found.count[r]) for r in rows] == expected[:3]


@pytest.fixture(scope="module")
def heavy(tmp_path_factory):
    """One context with 300,000 fillers, a few of them common; some only in this context."""
    generator, folder = random.Random(1), tmp_path_factory.mktemp("heavy")
    counts = {f"w{n}": 3_000_000 // (n + 1) + 1 for n in range(300_000)}
    rows = [f"{word}\t{1000 * count}\n" for word, count in counts.items()]
    counts |= {f"w{generator.randrange(300_000)}": 400_000 + n for n in range(8)}
    rows += [f"of the {word}\t{count}\n" for word, count in counts.items()]
    (folder / "rows").write_text("".join(rows))
    import_counts([folder / "rows"], folder / "index", BuildSettings(workers=1))
    return Index(folder / "index"), counts


def test_a_heavy_context_costs_little_work(heavy):
    index, counts = heavy
    tops = index.top(["of the *"], 20, work=Work(rows=2_000))
    best = sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:20]
    assert brute_force.listed(tops, 0) == [((word,), count) for word, count in best]
    assert (tops.total[0], tops.distinct[0]) == (sum(counts.values()), len(counts))
    assert index.counts(["of * *"], work=Work(rows=50)).counts[0] == sum(counts.values())


def test_a_long_scan_is_refused_not_cut_short(corpus):
    index, _ = corpus
    for ask in index.counts, lambda queries, work: index.top(queries, 2, work=work):
        with pytest.raises(WorkLimitError, match=r"query 1: .*work limit of 200 rows"):
            ask(["w20 w21", "the * the *"], work=Work(rows=200))
    with pytest.raises(WorkLimitError, match="limit of 5 fillers"):
        index.top(["* *"], 10**9, work=Work(fillers=5))
    (work := Work()).cancel()
    with pytest.raises(WorkLimitError, match="cancelled"):
        index.counts(["the"], work=work)


def test_more_alternatives_than_can_be_multiplied_out(corpus):
    index, truth = corpus
    pattern = [WORDS, WORDS[1:], WORDS, None, WORDS[2:]]
    assert index.counts([pattern]).counts[0] == brute_force.count(truth, pattern) > 0


def test_wildcards_anywhere_in_one_row(imported):
    assert (
        imported("a b c\t2").counts(["* b c", "a * c", "a b *", "* * *"]).counts.tolist() == [2] * 4
    )


def test_counts_are_64_bits_wide(imported):
    index = imported(f"x a\t3000000000\nx b\t3000000000\ny a\t{2**62 + 1}\n")
    assert index.counts(["x *", "* a"]).counts.tolist() == [6_000_000_000, 2**62 + 3_000_000_001]
    assert index.top(["* *"], 1).counts.tolist() == [2**62 + 1]


def test_an_escaped_star_is_a_word(imported):
    index = imported("2 * 3\t5\n2 x 3\t7\n")
    queries = ["2 \\* 3", "2 * 3", ["2", "*", "3"], ["2", None, "3"]]
    assert index.counts(queries).counts.tolist() == [5, 12, 5, 12]


def test_a_length_that_is_not_held_is_an_error(imported):
    index = imported("foo bar baz\t1\nfoo bar\t1\n")
    assert index.counts(["bar baz"]).counts.tolist() == [0]
    for query in "foo", "", "a b c d e f g h i j k l", []:
        with pytest.raises(QueryError, match=r"query 1: .*orders held are 2, 3"):
            index.counts(["foo bar", query])
    with pytest.raises(QueryError, match="need order 1"):
        index.pairs(["foo"], np.array([0]), np.array([0]))


def test_case_is_kept_unless_ignored(imported):
    index = imported("I am\t4\n")
    answer = index.counts(["i am"])
    assert (answer.counts.tolist(), answer.about["unknown"]) == ([0], ["i"])
    assert index.counts(["i am"], ignore_case=True).counts.tolist() == [4]


def test_queries_are_spelled_as_the_index_is(make_index):
    index = Index(
        make_index(["The bachelor’s door-handle fell. Café!"], tokenized=False, lowercase=True)
    )
    queries = [
        "<S> THE",
        "bachelor ’s",
        "CAFE\u0301 !",
        " the\tbachelor\n",
        "bachelor's",
        "door-handle",
    ]
    answer = index.counts(queries, tokenize=False)
    assert answer.counts.tolist() == [1, 1, 1, 1, 0, 0]
    assert answer.about["unknown"] == ["bachelor's", "door-handle"]
    answer = index.counts(["bachelor's", "* door-handle"], tokenize=True)
    assert answer.counts.tolist() == [1, 1]
    assert tokens_of(answer) == [["bachelor", "'s"], [None, "door", "-", "handle"]]


def test_odd_words_in_lists_are_literal(imported):
    index = imported("26 000\t1\n26\u00a0000\t2\n")
    queries = [["26 000"], ["26\n000"], [""], ["x" * 5000], ["26\u00a0000"], "26\u00a0000"]
    assert index.counts(queries).counts.tolist() == [0, 0, 0, 0, 2, 2]


@pytest.mark.parametrize(
    ("query", "cause"), [(["a", []], "alternatives"), ("a \ud800", "surrogate")]
)
def test_a_bad_query_gives_its_position(imported, query, cause):
    with pytest.raises(QueryError, match=f"query 1: .*{cause}"):
        imported("a b\t1\n").counts(["a b", query])


@pytest.mark.parametrize(
    ("rows", "format", "tokens"),
    [
        ("n't\t9\n-\t9\n", "tsv", "<S> ca n't ( well - known"),
        ("don't\t9\nso-called\t9\n-LRB-\t9\n", "tsv", "<S> can't -LRB- well-known"),
        ("not\t2000,9,9\n", "books", "<S> can not ( well - known"),
    ],
)
def test_queries_are_tokenized_by_the_source_s_conventions(imported, rows, format, tokens):
    longer = (
        f"a b c d{' e f g' if ' - ' in tokens else ''}\t{'2000,1,1' if format == 'books' else 1}\n"
    )
    index = imported(rows + longer, format=format)
    assert tokens_of(index.counts(["<S> can’t (well-known"], tokenize=True)) == [tokens.split()]


@pytest.fixture(scope="module")
def large_batch(corpus):
    generator = random.Random(2)
    ngrams = generator.choices(sorted(corpus[1]), k=9000)
    return [[None if generator.random() < 0.3 else word for word in own] for own in ngrams]


def test_threads_change_no_answer(corpus, large_batch):
    index, _ = corpus
    alone, shared = (index.top(large_batch, 3, work=Work(threads=n)) for n in (1, 3))
    assert index.counts(large_batch, work=Work(threads=3)).counts.tolist() == alone.total.tolist()
    for column in ("total", "distinct", "offsets", "counts", "fill"):
        assert getattr(alone, column).tolist() == getattr(shared, column).tolist()


def test_threads_share_one_work_limit(corpus, large_batch):
    index, _ = corpus
    expected = index.counts(large_batch, work=(work := Work())).counts.tolist()
    needed = int(work.meter[0])
    enough = Work(rows=needed + needed // 10, threads=8)
    assert index.counts(large_batch, work=enough).counts.tolist() == expected
    with pytest.raises(WorkLimitError, match="work limit"):
        index.counts(large_batch, work=Work(rows=needed * 9 // 10, threads=3))
    with pytest.raises(WorkLimitError, match="limit of 5,000 fillers"):
        index.top(large_batch, 3, work=Work(fillers=5000, threads=3))


def test_a_word_with_many_spellings_is_charged_before_they_are_listed(imported):
    spellings = list(map("".join, itertools.product(*zip("abcdefghij", "ABCDEFGHIJ", strict=True))))
    index = imported("".join(f"{word}\t1\n" for word in spellings))
    assert index.counts(spellings[:1], ignore_case=True).counts.tolist() == [1024]
    tracemalloc.start()
    with pytest.raises(WorkLimitError):
        index.counts(spellings[:1] * 30_000, ignore_case=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6
    with pytest.raises(WorkLimitError):
        index.top(["*"], 1, among=spellings * 30, ignore_case=True)
