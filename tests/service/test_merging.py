"""After any chain of steps, an exact answer is the source texts' count, and a bound is no more."""

import itertools
import json
import re
from collections import Counter
from contextlib import redirect_stdout
from typing import NamedTuple

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from headcount.cli.export import export
from headcount_common.errors import HeadcountError
from headcount_service.indexing import BuildSettings, Format, import_counts
from headcount_service.spelling import MARKS
from headcount_service.store.manifest import Contents
from tests.service import brute_force
from tests.service.asking import Index

WORDS = ["a", "A", "b", "B", "c"]
SLOTS = [*WORDS, None, ["a", "c"], "<S>"]


class Step(NamedTuple):
    """`parts` are sentences to count, or other steps whose indexes are imported."""

    parts: list
    order: int
    min_count: tuple
    lowercase: bool
    exported: str | None = None
    """The kind of table through which the parts go, if they do."""


def steps(parts, folding, **more):
    cut_offs = st.sampled_from([(3,), (1,), (1,), (2,), (1, 2), (4, 1, 2)])
    orders = st.sampled_from([3, 3, 2, 1])
    return st.builds(Step, parts, orders, cut_offs, st.sampled_from(folding), **more)


def imports(earlier):
    tables = st.sampled_from([".tsv", None, None, None, ".tsv", ".csv", ".parquet", ".xlsx"])
    return steps(st.lists(earlier, min_size=1, max_size=2), [False, True], exported=tables)


corpora = st.integers(0, 999).map(lambda seed: brute_force.zipfian_sentences(8, WORDS, seed))
builds = steps(corpora, [False, False, False, True])
chains = builds | imports(builds) | imports(builds | imports(builds))


@pytest.fixture(scope="module")
def merge(tmp_path_factory):
    def run(*parts, format="tsv", report=print, **options):
        out = tmp_path_factory.mktemp("merged") / "index"
        import_counts(parts, out, BuildSettings(**options), format=Format(format), report=report)
        return Index(out)

    return run


@pytest.fixture
def table(tmp_path):
    def write(text, name=None):
        path = tmp_path / (name or f"{len(list(tmp_path.iterdir()))}.tsv")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    return write


def exported(folder, suffix):
    table = folder.with_suffix(suffix)
    if suffix == ".tsv":
        with table.open("w", encoding="utf-8") as file, redirect_stdout(file):
            export(folder)
    else:
        export(folder, out=table)
    return table


def described(index):
    return {n: (order.min_count, order.exact) for n, order in index.manifest.orders.items()}


def answer(index, query):
    found = index.counts([query])
    return found.counts[0], found.at_least[0]


def fold(word):
    return word if word in MARKS else word.lower()


def check(index, texts):
    """Every pattern over SLOTS, against the texts. Returns how many are exact, of how many."""
    spell = fold if index.manifest.lowercase else str
    truth = brute_force.count_ngrams([" ".join(map(spell, s.split())) for s in texts], 3)
    patterns = [list(p) for n in index.manifest.orders for p in itertools.product(SLOTS, repeat=n)]
    for ignore_case in (True, False):
        counts = index.counts(patterns, ignore_case=ignore_case)
        tops = index.top(patterns, 500, ignore_case=ignore_case)
        assert (counts.at_least == tops.at_least).all()
        for number, pattern in enumerate(patterns):
            true = Counter(
                dict(brute_force.fillers(truth, pattern, fold if ignore_case else spell))
            )
            figures = [
                (counts.counts[number], true.total(), counts.at_least[number]),
                (tops.distinct[number], len(true), tops.at_least[number]),
                *(
                    (count, true[fill], tops.fillers_at_least[number])
                    for fill, count in brute_force.listed(tops, number)
                ),
            ]
            for given_, expected, at_least in figures:
                assert given_ <= expected if at_least else given_ == expected, pattern
    stored = brute_force.stored(index.folder)
    for ngram, count in truth.items():
        if order := index.manifest.orders.get(len(ngram)):
            assert stored.get(ngram, order.min_count) >= order.min_count
            if order.exact != "none":
                assert (ngram in stored) == (count >= order.min_count)
    return int((~counts.at_least).sum()), len(patterns)


@settings(max_examples=80)
@given(chain=chains)
def test_any_chain_is_exact_or_says_that_it_is_not(make_index, merge, chain):
    def run(step):
        """The index, its texts, and whether any step had a cut-off or a table."""
        options = {"order": step.order, "min_count": step.min_count, "lowercase": step.lowercase}
        pruned = max(step.min_count) > 1
        if not isinstance(step.parts[0], Step):
            return Index(make_index(step.parts, **options)), step.parts, pruned
        indexes, texts, cut = zip(*map(run, step.parts), strict=True)
        options["lowercase"] |= any(index.manifest.lowercase for index in indexes)
        parts = [index.folder for index in indexes]
        if step.exported:
            parts = [exported(folder, step.exported) for folder in parts]
        try:
            merged = merge(*parts, allow_repeats=True, **options)
        except HeadcountError as error:
            assume(not re.search("nothing to count|no order in common", str(error)))
            raise
        return merged, [text for own in texts for text in own], pruned or any(cut) or step.exported

    index, texts, may_be_short = run(chain)
    exact, asked = check(index, texts)
    assert may_be_short or exact == asked


@pytest.fixture(scope="module")
def of_each_exactness(make_index, merge, tmp_path_factory):
    text = ["big dog"] * 5 + ["big cat"] * 4 + ["a b"]
    cut, books = make_index(text, min_count=5, order=3), tmp_path_factory.mktemp("books") / "rows"
    books.write_text("big\t1950\t1\t1\nbig dog\t1950\t1\t1\n")
    return [
        (Index(make_index(text, order=3)), ["all"] * 3),
        (Index(cut), ["found"] * 3),
        (merge(cut, lowercase=True), ["none"] * 3),
        (merge(cut, make_index(["big cat"], order=3)), ["none"] * 3),
        (merge(books, format="books", years=(1950, 1950)), ["none"] * 2),
    ]


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".parquet", ".xlsx"])
def test_an_export_comes_back_no_more_exact(of_each_exactness, merge, suffix):
    for index, expected in of_each_exactness:
        back = merge(exported(index.folder, suffix))
        assert [order.exact for order in back.manifest.orders.values()] == expected
        assert brute_force.stored(back.folder) == brute_force.stored(index.folder)


@pytest.mark.parametrize("suffix", [".tsv", ".csv", ".parquet", ".xlsx"])
@pytest.mark.parametrize("cut_offs", [(1, 99), (99, 1), (99,)])
def test_an_order_of_which_nothing_is_left_is_no_zero(make_index, merge, suffix, cut_offs):
    emptied = exported(make_index(["a b", "b"], order=2, min_count=cut_offs), suffix)
    both = merge(emptied, exported(make_index(["a b", "c"], order=2), suffix))
    assert answer(both, "a b" if cut_offs[-1] > 1 else "a") == (1, True)
    check(both, ["a b", "b", "a b", "c"])


def test_a_bound_stays_with_its_row(of_each_exactness, merge, table):
    rows = exported(of_each_exactness[3][0].folder, ".tsv").read_text().splitlines(keepends=True)
    chosen = table("".join(sorted(row for row in rows if row.startswith("big"))))
    assert answer(merge(chosen), "big cat") == (1, True)
    assert answer(merge(table("a\t001\nb\t012\n")), "b") == (12, False)


def test_a_table_with_no_count_of_one_is_cut_unless_its_owner_says(headcount, table, tmp_path):
    rows, patterns = table("big dog\t5\nold dog\t7\n"), table("big *\n")
    assert "add --complete" in headcount("import", rows, "--out", tmp_path / "cut").err
    assert [answer(Index(tmp_path / "cut"), query) for query in ("big *", "big dog", "a b")] == [
        (5, True),
        (5, False),
        (0, True),
    ]
    assert "at least 5" in headcount("sweep", patterns, rows).err
    assert "--complete" not in headcount("import", rows, "--complete", "--out", tmp_path / "a").err
    assert answer(Index(tmp_path / "a"), "big *") == (5, False)
    assert "at least" not in headcount("sweep", patterns, rows, "--complete").err


def test_cut_tables_in_one_folder_sum_to_lower_bounds(merge, table):
    table("big dog\t5\n", "both/cut.tsv")
    folder = table("big cat\t1\n", "both/whole.tsv").parent
    assert answer(merge(folder), "big cat") == (1, True)


def test_pruning_again_and_again_keeps_found_ngrams_exact(make_index, merge):
    index = Index(make_index(["a b"] * 5 + ["a c"], order=2, min_count=(1, 2), lowercase=True))
    index = merge(index.folder, min_count=(1, 4), lowercase=True)
    assert described(index) == {1: (1, "all"), 2: (4, "found")}
    answers = [answer(index, query) for query in ("a b", "a c", "a *", "*", "z")]
    assert answers == [(5, False), (0, True), (5, True), (24, False), (0, False)]


def test_sums_of_pruned_counts_are_lower_bounds(make_index, merge):
    five = make_index(["big dog"] * 5 + ["Big dog"] * 4, min_count=5)
    four = make_index(["big dog"] * 4 + ["a cat"] * 5, min_count=5)
    assert answer(merge(five, four), "big dog") == (5, True)
    assert answer(merge(five, lowercase=True), "big dog") == (5, True)
    assert described(merge(five, make_index(["big dog"])))[2] == (1, "none")


def test_a_merge_keeps_the_orders_that_all_parts_hold(make_index, merge, table):
    long, said = make_index(["sat on the mat"]), []
    short = make_index(["sat on the mat"] * 3, order=3)
    index = merge(short, long, report=said.append)
    assert described(index) == dict.fromkeys([1, 2, 3], (1, "all"))
    assert answer(index, "on the mat") == (4, False)
    assert index.manifest.fingerprint == (
        Index(make_index(["sat on the mat"] * 4, order=3)).manifest.fingerprint
    )
    assert len(said) == 1
    assert f"holds: 1, 2, 3. Left out 4, 5, for want of counts in {short}" in said[0]
    assert list(merge(long, table("the mat\t2\n")).manifest.orders) == [2]
    with pytest.raises(HeadcountError, match="no order in common"):
        merge(short, table("sat on the mat\t2\n"))


def test_tables_are_shards_unless_each_is_a_corpus(merge, table):
    words, pairs = table("a\t1\n"), table("a b\t1\n")
    assert described(merge(words, pairs)) == {1: (1, "all"), 2: (1, "all")}
    shards = table("a\t1\n"), table("b\t1\na b\t1\n"), table("b a\t1\n")
    assert described(merge(*shards)) == {1: (1, "all"), 2: (1, "all")}
    index = merge(table("a\t1\na b\t1\n"), table("a\t1\na b\t1\na b c\t1\n"))
    assert (answer(index, "a b"), answer(index, "a b c")) == ((2, False), (1, True))


def test_parts_that_were_split_differently_are_refused(make_index, merge, table, tmp_path):
    raw = make_index(["I don’t know."], tokenized=False)
    german = tmp_path / "german"
    import_counts([table("am\t1\n")], german, BuildSettings(), tokenizer="spacy-de")
    for other, named in [
        (make_index(["I do n't know ."]), "came tokenized"),
        (table("do n't\t1\n"), "came tokenized"),
        (german, "tokenizer spacy-de"),
    ]:
        with pytest.raises(HeadcountError, match=named):
            merge(raw, other)
    assert merge(german).manifest.tokenizer == "spacy-de"


def test_years_are_recorded_through_a_merge(merge, table):
    books = table("mill\t1950\t3\t1\nmill\t1960\t50\t9\n")
    fifties = merge(books, format="books", years=(1950, 1959))
    assert described(fifties) == {1: (1, "found")}
    both = merge(fifties.folder, merge(books, format="books", years=(1960, 1969)).folder)
    assert [source.years for source in both.manifest.sources] == [(1950, 1959), (1960, 1969)]
    with pytest.raises(HeadcountError, match="no years"):
        merge(both.folder, format="books", years=(1950, 1951))


def test_no_published_cut_off_is_claimed_against_the_rows(merge, table):
    table("水車\t50\n川\t900\n", "ja/1gms/vocab")
    japanese = table("古い 水車\t20\n川 の\t45\n", "ja/2gms/2gm-0000").parents[1]
    assert described(merge(japanese, format="web1t")) == {1: (50, "found"), 2: (20, "found")}
    assert described(merge(japanese, format="web1t", lowercase=True))[2] == (20, "none")


def test_editions_that_were_cut_apart_sum_to_lower_bounds(merge, table):
    one, other = table("a b\t40\n"), table("a c\t50\n")
    assert described(merge(one, other, format="web1t")) == {2: (40, "found")}
    assert described(merge(one, table("a b\t50\n"), format="web1t")) == {2: (40, "none")}
    folders = [table(f"a\t1950\t{n}\t1\n", f"{n}/rows").parent for n in (40, 50)]
    assert described(merge(*folders, format="books")) == {1: (40, "none")}


def test_a_large_table_with_no_count_of_one_was_pruned(merge, table):
    rows = "".join(f"w{number} x\t{3 + number}\n" for number in range(1000))
    assert described(merge(table(rows))) == {2: (3, "found")}
    assert described(merge(table(rows), table("w1 x\t1\n"))) == {2: (1, "none")}
    assert described(merge(table(rows + "rare x\t1\n"))) == {2: (1, "all")}
    assert described(merge(table(rows), table(rows.replace(" x", " y")))) == {2: (3, "found")}


def inferred(index, **changes):
    fields = json.loads(index.manifest.model_dump_json()) | changes
    for order in fields["orders"].values():
        order.pop("exact", None)
    return [order.exact for order in Contents.model_validate(fields).orders.values()]


def test_what_a_manifest_of_the_release_allows(make_index, merge):
    text = ["A b c d"] * 3 + ["a b"]
    whole, pruned = make_index(text, order=2), make_index(text, order=2, min_count=(1, 2))
    assert inferred(merge(whole, make_index(["e f"], order=2))) == ["all", "all"]
    assert inferred(Index(pruned)) == ["all", "found"]
    assert inferred(Index(make_index(text, order=1, min_count=2, lowercase=True))) == ["found"]
    assert inferred(merge(pruned, lowercase=True)) == ["all", "none"]
    assert inferred(merge(pruned, make_index(["e"] * 2, min_count=(1, 2)))) == ["all", "none"]
    raw = Index(make_index(text, order=1, tokenized=False))
    assert inferred(raw, tokenizer=None) == ["none"]


@pytest.mark.parametrize("shorter", [1, 2, 3, 4, 5])
def test_the_release_merged_orders_that_a_part_lacked(make_index, shorter):
    index = Index(make_index(["sat on the mat"] * 3 + ["no"]))
    orders = {
        n: dict(order) | {"total": order.total * (1 + (n <= shorter))}
        for n, order in index.manifest.orders.items()
    }
    assert inferred(index, orders=orders) == ["all"] * shorter + ["none"] * (5 - shorter)


def test_a_folder_of_tables_that_end_at_different_orders(tmp_path):
    (tables := tmp_path / "tables").mkdir()
    (tables / "short.tsv").write_text("a\t1\na b\t1\n")
    (tables / "long.tsv").write_text("a\t1\na b\t1\na b c\t1\n")
    manifest = import_counts([tables], tmp_path / "index", BuildSettings(workers=1))
    assert [order.exact for order in manifest.orders.values()] == ["all", "all", "none"]
