"""The network's parts that need no training, each against a plain twin."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from headcount_parser.decoding.spans import best_spans, span_number, spans_of
from headcount_parser.network.buckets import by_length


def binary_trees(start, end):
    if end - start == 1:
        yield [(start, end)]
    for middle in range(start + 1, end):
        for left in binary_trees(start, middle):
            yield from ([*left, *right, (start, end)] for right in binary_trees(middle, end))


@given(st.integers(1, 7), st.integers(0, 1000))
def test_cky_finds_the_best_of_all_trees(length, seed):
    spans = [(start, end) for start in range(length) for end in range(start + 1, length + 1)]
    assert [span_number(*span, length) for span in spans] == list(range(len(spans)))
    _, firsts, lasts = spans_of(np.array([1, length]), 10)
    assert list(zip(firsts[1:] - 11, lasts[1:] - 10, strict=True)) == spans
    gains = np.random.default_rng(seed).standard_normal(len(spans), np.float32)
    best = max(binary_trees(0, length), key=lambda tree: sum(gains[spans.index(s)] for s in tree))
    assert best_spans(gains, length).tolist() == [[spans.index(span), *span] for span in best]


@given(st.lists(st.integers(1, 60), min_size=1))
def test_buckets_hold_each_sentence_once_within_their_size(lengths):
    lengths = np.array(lengths)
    runs = list(by_length(lengths, np.argsort(lengths), 50, 0.1))
    assert sorted(np.concatenate(runs)) == list(range(len(lengths)))
    assert all(len(run) == 1 or len(run) * lengths[run].max() <= 50 for run in runs)
