"""A query that can't be answered costs only itself."""

import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headcount_service.engine.collocates import Ranking, find_collocates
from headcount_service.engine.counting import count_all
from headcount_service.engine.fillers import Allowed, find_fillers
from headcount_service.engine.resolver import Resolver
from headcount_service.errors import QueryError, WorkLimitError
from headcount_service.indexing import BuildSettings, Format, import_counts
from headcount_service.patterns.notation import slots_of, written
from headcount_service.store.layers import Layers
from headcount_service.store.opening import Store
from headcount_service.sweep import sweep
from headcount_service.work import Work

TEXT = ["The old mill can't close.", "See No. 5 at the old door-handle.", "He said No."]
COUNTS = {
    "old": 2,
    "can't close": 1,
    "old mill|door": 2,
    "old *{0,1}": 4,
    "mill can't|won't": 1,
    "said No.": 1,
    "cl*e \\*": 0,
    ("old", None): 2,
    "old absent": 0,
}
CAUSES = {
    "lost1 b c d e f": "has length 6",
    "": "is empty",
    "*{0,1}": "can be empty",
    "lost2 *{1,}": "needs a greatest length",
    "lost3|*{0,1}": "a gap is an alternative",
    "lost4 *{0,300}": "over 256 tokens",
    "lost5 *{0,9} " * 4: "over 1,024 patterns",
    "lost6 b c d youre": "tokenized as “lost6 b c d you re”",
    "lost7, " + "a" * 4096: "4,096 characters",
    "lost8 \ud800": "lone surrogate",
    ("lost9", ()): "list of alternatives is empty",
}


@pytest.fixture(scope="module")
def store(make_index):
    return Store(make_index(TEXT, tokenized=False))


def look_up(store, queries, *, tokenize=None, report=True, work=None):
    return Resolver(store, Layers(store)).look_up(
        queries, tokenize, False, work or Work(), report=report
    )


@given(st.lists(st.sampled_from([*COUNTS, *CAUSES])), st.sampled_from([None, True]))
@settings(max_examples=150)
def test_the_rest_of_a_batch_is_answered(store, queries, tokenize):
    asked = look_up(store, queries, tokenize=tokenize)
    counts = [COUNTS.get(query, 0) for query in queries]
    assert count_all(store, asked.batch, Work()).tolist() == counts
    found = find_fillers(store, asked.batch, asked.patterns.shown, 3, Allowed(), Work(), 1000)
    assert found.total.tolist() == counts
    assert sorted(asked.failures) == [at for at, query in enumerate(queries) if query in CAUSES]
    for position, error in asked.failures.items():
        assert error.position == position and CAUSES[queries[position]] in error.cause
    sound = [query for query in queries if query in COUNTS]
    assert sorted(asked.unknown) == sorted(look_up(store, sound, tokenize=tokenize).unknown)


@pytest.mark.parametrize("query", CAUSES, ids=CAUSES.values())
def test_unless_reported_the_same_failure_is_raised(store, query):
    queries = [*COUNTS, query, query]
    with pytest.raises(QueryError) as raised:
        look_up(store, queries, report=False)
    assert str(raised.value) == str(look_up(store, queries).failures[len(COUNTS)])


def test_an_alternative_too_long_to_tokenize_fails_its_own_query(make_index):
    store = Store(make_index(["a b"]))
    asked = look_up(store, ["a", "b|" + "c" * 5000], tokenize=True)
    assert list(asked.failures) == [1] and "4,096 characters" in asked.failures[1].cause


def test_further_queries_can_fail_after_the_look_up(store):
    queries = ["old *{0,1}", "* *", "", "old|mill", "old"]
    asked = look_up(store, queries).failing({0: "no room", 1: "no room", 2: "no room"})
    assert count_all(store, asked.batch, Work()).tolist() == [0, 0, 0, 3, 2]
    assert asked.failures[1].cause == "no room" and "empty" in asked.failures[2].cause
    with pytest.raises(QueryError, match="query 1: no room"):
        look_up(store, ["old", "old"], report=False).failing({1: "no room"})


def test_many_failures_take_linear_time_and_are_charged(store):
    def seconds(size):
        start = time.process_time()
        asked = look_up(store, ["", "a *{1,}", "a b c d youre", "\ud800", "old"] * size)
        assert len(asked.failures) == 4 * size
        return time.process_time() - start

    seconds(1)
    assert seconds(8000) < 24 * seconds(1000)
    with pytest.raises(WorkLimitError):
        look_up(store, [""] * 1000, work=Work(rows=100_000))


def test_a_sum_past_64_bits_fails_its_own_query(tmp_path):
    (rows := tmp_path / "rows").write_text(f"a\t{2**62}\na b\t{2**62}\nb\t7\nb b\t5\n")
    import_counts([rows], tmp_path / "index", BuildSettings())
    store, queries = Store(tmp_path / "index"), ["a *{0,1}", "b *{0,1}"]
    asked = look_up(store, queries)
    assert count_all(store, asked.batch, Work(), asked.failures).tolist() == [0, 12]
    assert list(asked.failures) == [0]
    asked = look_up(store, queries)
    shown = asked.patterns.shown
    found = find_fillers(store, asked.batch, shown, 3, Allowed(), Work(), 100, asked.failures)
    assert (list(asked.failures), found.fillers[:, 0].tolist()) == ([0], [7, 5])
    asked, ranking = look_up(store, ["a", "b"]), Ranking(0, 1, 0, 1, 2**62, False)
    totals, letters = count_all(store, asked.batch, Work()), Allowed().alphanumerics
    found = find_collocates(store, asked.batch, totals, ranking, 3, letters, Work(), asked.failures)
    assert (list(asked.failures), found[0].tolist()) == ([0], [0, 0, 1])


def test_a_sweep_reports_too(tmp_path):
    (rows := tmp_path / "rows").write_text(f"a\t{2**62}\na b\t{2**62}\nb\t7\n")
    wide = " ".join(["|".join(map(str, range(1001)))] * 2)
    queries = ["b", "", "a *{1,}", "a b c", wide, "a *{0,1}", "\ud800", "b|c"]
    reading = BuildSettings().reading(Format.TSV)
    swept = sweep(queries, [rows], reading, k=2)
    causes = ["empty", "greatest length", "length 3", "1,000,000 ways", "64 bits", "surrogate"]
    assert sorted(swept.failures) == [1, 2, 3, 4, 5, 6]
    assert all(cause in swept.failures[at].cause for at, cause in enumerate(causes, 1))
    assert (swept.counts[[0, 7]].tolist(), swept.top[7]) == ([7, 7], [(("b",), 7)])


@pytest.mark.parametrize(
    ("query", "split"),
    [
        ("door-han*", "door - han*"),
        ("door-* *{0,1}", "door - * *{0,1}"),
        ("*n't quit", "* n't quit"),
        ("Iraq*'s a|b-c \\*", "Iraq* 's a|b-c \\*"),
        ("qxzq, q*q", "qxzq , q*q"),
        ("old mil*", "old mil*"),
    ],
)
def test_a_glob_is_split_as_a_word_is(store, query, split):
    assert (
        written(Resolver(store, Layers(store)).tokenizer.split_globs(slots_of(query), 0, Work()))
        == split
    )
