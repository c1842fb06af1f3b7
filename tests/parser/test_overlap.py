"""Counts that contain the treebank, against an index that was built without each sentence."""

from dataclasses import replace

import numpy as np
import pytest

from headcount import connect
from headcount_parser.learning.tokens import Tokens
from headcount_parser.web_features import vectors as word_vectors
from headcount_parser.web_features.lookup import Lookup
from headcount_parser.web_features.overlap import Overlap
from headcount_parser.web_features.vectors import learn_vectors

RANDOM = np.random.default_rng(0)
LINES = [" ".join(f"w{word}" for word in RANDOM.zipf(1.3, 10) % 60) for _ in range(40)]
TOKENS = Tokens([line.split() for line in LINES[:20]])


@pytest.mark.parametrize("copies", [1, 2])
def test_a_sentence_is_looked_up_as_if_it_had_never_been_counted(make_index, copies):
    with (
        connect(make_index(LINES * copies)) as whole,
        connect(make_index((LINES[:3] + LINES[4:]) * copies)) as without,
    ):
        overlap = Overlap.find(whole, TOKENS)
        assert (overlap.share, overlap.copies) == (1, copies)
        marked = overlap.marked(TOKENS)
        lookups = Lookup(whole, marked), Lookup(without, TOKENS)
        first, second = np.add(np.triu_indices(10, 1), TOKENS.roots[3] + 1)
        ours, theirs = (lookup.pairs(first, second, k=100) for lookup in lookups)
        for counts in ("gaps", "first_count", "second_count"):
            assert np.array_equal(getattr(ours, counts), getattr(theirs, counts))
        for place in ("before", "between", "after"):
            assert contexts(ours, place) == contexts(theirs, place)
        vectors = learn_vectors(whole, TOKENS.types, 30, 8, 0)
        ours, theirs = (rows[row[30:40]] for rows, row in map(vectors.of_tokens, lookups))
        assert ours == pytest.approx(theirs, abs=0.01)


def test_a_words_vector_is_the_same_alone_among_many_and_when_asked_again(make_index, monkeypatch):
    monkeypatch.setattr(word_vectors, "_TOP_NEIGHBOURS", 4)
    monkeypatch.setattr(word_vectors, "_CACHED_WORDS", 5)
    with connect(make_index(LINES)) as client:
        stored = learn_vectors(client, TOKENS.types, 10, 4, 1000)

        def vectors(model, words):
            rows, row_of_token = model.of_tokens(Lookup(client, Tokens([words])))
            return rows[row_of_token].tolist()

        expected = vectors(stored, TOKENS.types)
        fetching = replace(stored, words=[], vectors=stored.vectors[:0])
        assert [vectors(fetching, [word])[0] for word in TOKENS.types] == expected
        assert vectors(fetching, TOKENS.types) == expected
        assert len(fetching._fetched) <= 5 < len(expected)


def test_a_vector_is_fetched_once_from_each_index(make_index, monkeypatch):
    fetch, fetched = word_vectors._Neighbours.fetch, []
    with connect(make_index(LINES)) as client, connect(make_index(LINES[:3])) as other:
        model = learn_vectors(client, TOKENS.types, 10, 4, 0)
        monkeypatch.setattr(
            word_vectors._Neighbours, "fetch", lambda *given: fetched.append(1) or fetch(*given)
        )
        first, again, others = (
            model.of_tokens(Lookup(each, TOKENS))[0].tolist() for each in (client, client, other)
        )
    assert first == again != others
    assert len(fetched) == 2


def contexts(pairs, place):
    offsets, words, counts = getattr(pairs, place)
    pair = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    return sorted(zip(pair, (pairs.words[word] for word in words), counts, strict=True))


@pytest.mark.parametrize("cut_offs", [(1, 1, 1, 2, 2), (1, 2, 2, 2, 2)])
def test_a_pruned_index_gives_the_gaps_of_one_pruned_without_the_sentence(make_index, cut_offs):
    with (
        connect(make_index(LINES, min_count=cut_offs)) as whole,
        connect(make_index(LINES[:3] + LINES[4:], min_count=cut_offs)) as without,
    ):
        marked = Overlap(whole, 1, 1, is_hidden=True).marked(TOKENS)
        first, second = np.add(np.triu_indices(10, 1), TOKENS.roots[3] + 1)
        ours, theirs = Lookup(whole, marked), Lookup(without, TOKENS)
        assert ours.pairs(first, second).gaps.tolist() == theirs.pairs(first, second).gaps.tolist()


@pytest.mark.parametrize("cut_offs", [(1, 1, 1, 2, 2), (1, 2, 2, 2, 2)])
def test_a_pruned_index_is_found_to_contain_the_treebank(make_index, cut_offs):
    lines = [*LINES, *(f"{line[:20]} again" for line in LINES)]
    with connect(make_index(lines, min_count=cut_offs)) as pruned:
        assert Overlap.find(pruned, Tokens([line.split() for line in lines])).share == 1


@pytest.mark.parametrize("options", [{}, {"order": 3}, {"min_count": (1, 2, 2, 2, 2)}])
def test_other_text_is_left_alone(make_index, options):
    with connect(make_index(LINES[20:], **options)) as other:
        assert Overlap.find(other, TOKENS) is None


def test_training_says_so_and_reports_the_true_coverage(headcount, toy, make_index, tmp_path):
    index = make_index([" ".join(each.forms) for each in toy.train], lowercase=True)
    options = "--gold-tags", "--counts", index, "--out", tmp_path / "model", "--passes", 1
    said = headcount("train", toy.folder / "train.conllu", *options).err
    assert "The counts contain 100% of the treebank's sentences" in said
    assert "100.0% of the gold arcs" not in said
