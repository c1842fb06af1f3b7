"""Searches side by side, and the table of frequent pairs, against a dict of the imported rows."""

import random
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from headcount_service.native.interning import intern
from headcount_service.native.words import Words
from headcount_service.store.codes import BASES, WIDTHS, decode_number
from headcount_service.store.frequent_pairs import NOT_HELD

WORDS = [f"w{rank}" for rank in range(3000)]
COUNTS = [1, 1, 1, 1, 2, 3, 40, 700, NOT_HELD - 1, NOT_HELD, NOT_HELD + 1, 2**31 + 5, 2**40]


def zipfian(draw, length):
    return tuple(WORDS[int(len(WORDS) ** draw.random()) - 1] for _ in range(length))


@pytest.fixture(scope="module")
def rows():
    draw = random.Random(0)
    ngrams = [zipfian(draw, draw.randint(2, 6)) for _ in range(40_000)]
    words = {(word,): 2**50 // (rank + 1) for rank, word in enumerate(WORDS)}
    return words | {ngram: draw.choice(COUNTS) for ngram in ngrams}


@pytest.fixture(params=[False, True], ids=["searched", "frequent pairs"])
def index(request, rows, imported):
    table = "".join(f"{' '.join(ngram)}\t{count}\n" for ngram, count in rows.items())
    index = imported(table)
    if request.param:
        index.preload()
    return index


def has_frequent_pairs(index):
    with index.store.reader() as reader:
        return reader["pair_span"] > 0


def with_gaps(rows):
    totals = Counter(rows)
    for ngram, count in rows.items():
        if len(ngram) > 2:
            totals[ngram[0], *"*" * (len(ngram) - 2), ngram[-1]] += count
    return totals


def test_counts_pairs_and_tops_equal_the_rows(index, rows):
    draw, totals, had_table = random.Random(1), with_gaps(rows), has_frequent_pairs(index)
    absent = [zipfian(draw, draw.randint(2, 4)) for _ in range(1500)]
    gaps = [(first, *"*" * draw.randint(1, 4), last) for first, *_, last in absent]
    asked = [*draw.sample(sorted(totals), 3000), *absent, *gaps, ("w0", "new"), ("new", "*", "w0")]
    draw.shuffle(asked)
    found = index.counts(list(map(" ".join, asked))).counts
    assert found.tolist() == [totals[pattern] for pattern in asked]

    ends = [(first, last) for first, *_, last in filter(lambda p: p[1:], asked[:1500])]
    found = index.pairs(None, *map(list, zip(*ends, strict=True))).gaps
    assert found.tolist() == [[totals[a, *"*" * gap, b] for gap in range(4)] for a, b in ends]
    assert has_frequent_pairs(index) == had_table

    between = defaultdict(list)
    for ngram, count in rows.items():
        if len(ngram) == 3:
            between[ngram[::2]].append((-count, ngram[1]))
    tops = index.top([f"{first} * {last}" for first, last in ends[:500]], 3)
    for top, pair in zip(tops, ends, strict=False):
        assert top.total == totals[pair[0], "*", pair[1]]
        assert [(-count, word) for (word,), count in top.top] == sorted(between[pair])[:3]


def test_frequent_pairs_are_read_once_many_queries_have_come(imported):
    index = imported("".join(f"a{n % 7} b{n}\t{n + 1}\n" for n in range(500)))
    assert index.counts(["a1 b1"] * 100).counts[0] == 2
    assert not has_frequent_pairs(index)
    assert set(index.counts(["a1 b1", "a2 b1"] * 6000).counts) == {0, 2}
    assert has_frequent_pairs(index)


@pytest.mark.parametrize("size", range(16))
def test_every_class_of_number_is_decoded(size):
    width = int(WIDTHS[size])
    for offset in 0, (1 << width) - 1:
        bits = (-1 << width | offset) << 4 | size
        assert decode_number(bits) == (BASES[size] + offset, 4 + width)


def numbered(words):
    distinct, numbers = intern(Words.of(words))
    assert distinct.strings() == list(dict.fromkeys(words))
    return np.array(distinct.strings(), object)[numbers].tolist()


@given(st.lists(st.text("a\0", max_size=3).map(lambda end: "a" * 6 + end) | st.text("ab\0")))
def test_words_that_nearly_agree_get_numbers_of_their_own(words):
    words += ["a" * 7 + word for word in words]
    assert numbered(words) == words


def test_more_words_than_the_first_slots_hold():
    words = [f"{n % 70_000:x}" * (1 + n % 70_000 % 5) for n in range(150_000)]
    assert numbered(words) == words


def test_tables_of_frequent_pairs_share_one_allowance(imported, monkeypatch):
    table = "".join(f"a{n % 7} b{n}\t{n + 1}\n" for n in range(500))
    first, second = imported(table), imported(table)
    first.preload()
    assert has_frequent_pairs(first)
    monkeypatch.setattr("headcount_service.store.opening.MOST_BYTES", 2000)
    second.preload()
    assert set(second.counts(["a1 b1", "a2 b1"] * 6000).counts) == {0, 2}
    assert not has_frequent_pairs(second)
