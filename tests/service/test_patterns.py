"""Globs, alternatives and gaps, against brute force."""

from fnmatch import fnmatchcase

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headcount_service.errors import QueryError, WorkLimitError
from headcount_service.indexing import BuildSettings, Format, import_counts, vocabulary
from headcount_service.patterns.notation import slots_of, written
from headcount_service.store import segment
from headcount_service.sweep import sweep
from headcount_service.work import Work
from tests.service import brute_force, string_patterns
from tests.service.asking import Index
from tests.service.string_patterns import WORDS, is_word, patterns

batches = st.lists(patterns(), min_size=1, max_size=4)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Imported, so that a sweep can read the same rows. It has many segments and shards."""
    folder = tmp_path_factory.mktemp("patterns")
    truth = brute_force.count_ngrams(brute_force.zipfian_sentences(400, WORDS))
    rows = "".join(f"{' '.join(ngram)}\t{count}\n" for ngram, count in truth.items())
    (folder / "rows").write_text(rows, "utf-8")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(segment, "SEGMENT_ROWS", 150)
        patch.setattr(vocabulary, "_MAX_SHARD_WORK", 3000)
        import_counts([folder / "rows"], folder / "index", BuildSettings())
    return Index(folder / "index"), truth


@given(batches, st.integers(1, 30), st.booleans(), st.booleans())
@settings(max_examples=250)
def test_counts_and_fillers(corpus, batch, k, ignore_case, words_only):
    (index, truth), strings = corpus, list(map(string_patterns.written, batch))
    counts = index.counts(strings, ignore_case=ignore_case).counts
    tops = index.top(strings, k, ignore_case=ignore_case, words_only=words_only)
    for query, pattern in enumerate(batch):
        expected = string_patterns.fillers(truth, pattern, str.casefold if ignore_case else str)
        assert counts[query] == tops.total[query] == sum(count for _, count in expected)
        assert tops.distinct[query] == len(expected)
        allowed = [own for own in expected if not words_only or all(map(is_word, own[0]))]
        assert brute_force.listed(tops, query) == allowed[:k]


@given(batches, st.integers(1, 30))
@settings(max_examples=100)
def test_each_variant_is_a_pattern_with_its_own_count(corpus, batch, k):
    index, truth = corpus
    found = index.variants(list(map(string_patterns.written, batch)), k)
    for query, pattern in enumerate(batch):
        expected, listed = (
            string_patterns.variant_counts(truth, pattern),
            brute_force.listed(found, query),
        )
        assert (found.total[query], found.distinct[query]) == (sum(expected), len(expected))
        assert [count for _, count in listed] == expected[:k]
        assert index.counts([" ".join(own) for own, _ in listed]).counts.tolist() == expected[:k]


@given(batches, st.integers(1, 8), st.sampled_from(["fillers", "words", "variants"]))
@settings(max_examples=60)
def test_a_sweep_answers_the_same(corpus, batch, k, listed):
    index, strings = corpus[0], list(map(string_patterns.written, batch))
    variants, words_only = listed == "variants", listed == "words"
    files, reading = [index.folder.with_name("rows")], BuildSettings().reading(Format.TSV)
    swept = sweep(strings, files, reading, k=k, variants=variants, words_only=words_only)
    tops = index.variants(strings, k) if variants else index.top(strings, k, words_only=words_only)
    assert not swept.failures
    assert (swept.counts.tolist(), swept.distinct) == (tops.total.tolist(), tops.distinct.tolist())
    for query, best in enumerate(swept.top):
        assert [(tuple(fill), n) for fill, n in best] == brute_force.listed(tops, query)
    assert swept.word_total == index.frequencies.get().words


@given(st.lists(st.text("ab*|\\{},01", min_size=1), min_size=1))
def test_any_words_can_be_written_as_a_string(words):
    assert [(type(slot), slot) for slot in slots_of(written(words))] == [(str, w) for w in words]


@pytest.mark.parametrize("lowercase", [True, False])
def test_a_capital_sigma_in_a_glob_is_either_small_one(imported, tmp_path, lowercase):
    words = ["ΚΟΣΜΟΣ", "ΚΟΣΜΟΥ", "ΚΟΣ", "ΣΟΣ", "Σ", "ΘΑΛΑΣΣΑ", "ΟΣΟΣ"]
    counts = {word: 2**n for n, word in enumerate(words)}
    rows = "".join(f"{word}\t{count}\n" for word, count in counts.items())
    (file := tmp_path / "rows").write_text(rows, "utf-8")
    globs = ["ΚΟΣ*", "*Σ", "*Σ*", "Σ*", "ΚΟΣ*Σ", "*ΟΣ", "*ΣΣ*", "*ΟΣ*ΟΣ*", "ΚΟΣΜ*"]
    expected = [sum(counts[word] for word in words if fnmatchcase(word, glob)) for glob in globs]
    assert imported(rows, lowercase=lowercase).counts(globs).counts.tolist() == expected
    reading = BuildSettings(lowercase=lowercase).reading(Format.TSV)
    assert sweep(globs, [file], reading).counts.tolist() == expected


def test_what_stays_text(imported):
    words = ["|", "||", "a|", "***", "\\", "?", "...", "[", "a*", "a|b", "a\\b", "*{1}"]
    index = imported("".join(f"{word}\t{n}\n" for n, word in enumerate(words, 1)), format="srilm")
    strings = [*words[:8], "a\\*", "a\\|b", "a\\\\b", "\\*{1}"]
    for queries in strings, [[word] for word in words]:
        assert index.counts(queries).counts.tolist() == list(range(1, len(words) + 1))
    assert index.counts([["a\t"], ["a*"], "a*"]).counts.tolist() == [0, 9, 3 + 9 + 10 + 11]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("the *{0,5}", "can have length 6, but the orders held are 1, 2, 3, 4, 5"),
        ("*{0,2}", "can be empty"),
        ("the *{1,}", "needs a greatest length"),
        ("the a|*{0,2}", "a gap is an alternative"),
        ("the *{3,1}", "from the lesser"),
        ("the *{0,999999999}", "over 256 tokens"),
        ("the *{0,9} " * 4, "over 1,024 patterns"),
    ],
)
def test_a_gap_that_can_not_be_answered_is_an_error(corpus, query, cause):
    with pytest.raises(QueryError, match=f"query 1: .*{cause}"):
        corpus[0].counts(["the *{0,1}", query])


def test_a_suffix_of_many_words_is_a_normal_query_within_the_work_limit(imported):
    rows = "".join(f"w{n}ing\t{n + 1}\nw{n}ing it\t2\n" for n in range(200_000))
    index = imported(rows + "it\t9\n")
    assert index.counts(["*ing it"], work=Work(rows=20_000_000)).counts.tolist() == [400_000]
    assert index.counts(["*ING it", "*N* it"], ignore_case=True).counts.tolist() == [400_000] * 2
    assert brute_force.listed(index.top(["*ing"], 1), 0) == [(("w199999ing",), 200_000)]
    assert index.counts(["w1999*9ing"], work=Work(rows=5_000)).counts[0] == 20_000 + sum(
        range(199_910, 200_001, 10)
    )
    for batch in ["it *{0,1}", "*ing"], ["it", "*in*"]:
        with pytest.raises(WorkLimitError, match="query 1"):
            index.counts(batch, work=Work(rows=100_000))


def test_a_pruned_index_marks_its_sums(make_index):
    index = Index(make_index(["a b", "a b", "a c", "a b b"] * 2 + ["a d"], min_count=2))
    tops = index.top(["a b", "a b|d", "a b*", "a *{0,1}", "*{0,1} b *{0,1}"], 1)
    assert tops.at_least.tolist() == [False, True, True, True, True]
    assert tops.fillers_at_least.tolist() == [False, False, False, False, True]
    assert index.variants(["a b|d", "a *{0,1}"], 1).fillers_at_least.tolist() == [False, True]


def test_a_sum_over_lengths_does_not_wrap(imported):
    index = imported(f"a\t{2**62}\na b\t{2**62}\n")
    for ask in index.counts, lambda queries: index.top(queries, 1):
        with pytest.raises(QueryError, match="64 bits"):
            ask(["a *{0,1}"])
