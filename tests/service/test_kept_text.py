"""An index that keeps its text, against loops over the sentences."""

import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headcount_common.corpora import CorpusSettings
from headcount_common.errors import HeadcountError
from headcount_service.engine import sampling
from headcount_service.errors import QueryError, WorkLimitError
from headcount_service.indexing import BuildSettings, build_index, chunks, import_counts, suffixes
from headcount_service.store import text
from headcount_service.work import Work
from tests.service import brute_force, string_patterns
from tests.service.asking import Index
from tests.service.string_patterns import WORDS, patterns

LONG = [f"w{n % 7}" for n in range(300)]
SENTENCES = [
    *brute_force.zipfian_sentences(240, [*WORDS[:14], "McDonald", *WORDS[14:]]),
    *["of the </S> <S> of the end"] * 2,
    " ".join(LONG),
]
DOCUMENTS = {f"d{start}": SENTENCES[start : start + 9] for start in range(0, len(SENTENCES), 9)}
SOURCES = [
    (f"corpus/{number % 3}.jsonl, {name}", sentence.split())
    for number, (name, own) in enumerate(DOCUMENTS.items())
    for sentence in own
]
# Inside a line, a pair of marks starts a new sentence.
SOURCES = [
    (source, part.split())
    for source, words in SOURCES
    for part in " ".join(words).split(" </S> <S> ")
]
NGRAMS = brute_force.count_ngrams([" ".join(words) for _, words in SOURCES], 8)


def build(folder, files=range(3), **options):
    """Each file is a shard."""
    (folder / "corpus").mkdir(parents=True)
    for number in files:
        own = list(DOCUMENTS.items())[number::3]
        records = (json.dumps({"id": name, "text": "\n".join(lines)}) for name, lines in own)
        (folder / "corpus" / f"{number}.jsonl").write_text("\n".join(records))

    chosen = BuildSettings(
        tokenized=True, keep_text=True, corpus=CorpusSettings(id_field="id"), **options
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunks, "_GROUP_BYTES", 1)
        patch.setattr(suffixes, "_WORKING_BYTES_A_TOKEN", 1 << 30)
        build_index([folder / "corpus"], folder / "index", chosen)
    return Index(folder / "index")


@pytest.fixture(scope="module", params=[{"order": 1}, {"order": 3, "min_count": 3}, {"order": 5}])
def index(request, tmp_path_factory):
    index = build(tmp_path_factory.mktemp("text"), **request.param)
    assert len(index.store.text_sizes) == 3
    return index


@pytest.fixture(scope="module")
def folded(tmp_path_factory):
    return build(tmp_path_factory.mktemp("folded"), lowercase=True, order=3)


@given(st.lists(patterns(8, 6), min_size=1, max_size=3), st.integers(1, 20), st.booleans())
@settings(max_examples=60)
def test_patterns_of_any_length(index, batch, k, ignore_case):
    strings = list(map(string_patterns.written, batch))
    counts = index.counts(strings, ignore_case=ignore_case)
    tops = index.top(strings, k, ignore_case=ignore_case)
    assert not counts.at_least.any() and not tops.fillers_at_least.any()
    for query, pattern in enumerate(batch):
        expected = string_patterns.fillers(NGRAMS, pattern, str.casefold if ignore_case else str)
        assert counts.counts[query] == tops.total[query] == sum(count for _, count in expected)
        assert (tops.distinct[query], brute_force.listed(tops, query)) == (
            len(expected),
            expected[:k],
        )


def test_every_ngram_is_found_and_none_across_sentences(index):
    assert index.counts(list(NGRAMS)).counts.tolist() == list(NGRAMS.values())
    assert not index.counts(["</S> <S>", "* </S> *", "</S> *{5}", "*{6} <S>"]).counts.any()


def test_the_longest_pattern(index):
    blanked = [word if place % 9 else None for place, word in enumerate(LONG[:256])]
    assert index.counts([LONG[:256], blanked, "*{256}"]).counts.tolist() == [7, 7, 47]
    ((fill, count),) = brute_force.listed(index.top([blanked], 5), 0)
    assert (list(fill), count) == (LONG[:256:9], 7)
    with pytest.raises(QueryError, match="length 257, but a pattern may have from 1 to 256 tokens"):
        index.counts([LONG[:257]])
    with pytest.raises(WorkLimitError):
        index.counts(["the *{6} *"], work=Work(rows=600))


def test_pairs_and_collocates_are_those_of_a_whole_index(index, make_index):
    whole = Index(make_index([" ".join(words) for _, words in SOURCES], order=7))
    first, second = np.divmod(np.arange(36), 6)
    ours, theirs = (own.pairs(WORDS[:6], first, second, k=3) for own in (index, whole))
    assert (ours.gaps.tolist(), ours.words) == (theirs.gaps.tolist(), theirs.words)
    assert ours.between.count.tolist() == theirs.between.count.tolist()
    ours, theirs = (
        own.collocates(["the", "the * of", "w1*"], 9, min_count=1) for own in (index, whole)
    )
    assert ours == theirs


def all_examples(pattern, fold):
    matching = Counter(ngram for _, ngram, _ in string_patterns.matches(NGRAMS, pattern, fold))
    found = []
    for source, words in SOURCES:
        marked = ("<S>", *words, "</S>")
        for start in range(len(marked)):
            for end in range(start + 1, min(start + 8, len(marked)) + 1):
                inside = (min(max(at - 1, 0), len(words)) for at in (start, end))
                found += [(words, *inside, source)] * matching[marked[start:end]]
    return found


@given(patterns(7, 4), st.integers(1, 400), st.integers(0, 3))
@settings(max_examples=80)
def test_pages_of_examples_hold_each_match_once_as_it_was_written(folded, pattern, k, seed):
    def lower(word):
        return word if word in ("<S>", "</S>") else word.lower()

    expected, query = all_examples(pattern, lower), [string_patterns.written(pattern)]
    k = max(k, len(expected) // 8)
    pages = [
        folded.examples(query, k, offset=at, seed=seed) for at in range(0, len(expected) + 1, k)
    ]
    assert pages[0][0].total == len(expected)
    found = [tuple(own) for page in pages for own in page[0].examples]
    assert sorted(found) == sorted(expected)
    cursor = 0
    for page in pages:
        following = folded.examples(query, k, cursor=cursor, seed=seed)
        assert following == page
        (cursor,) = following.cursors


def test_a_cursor_spares_the_work_of_the_earlier_pages(folded):
    query, costs = ["* * * * * *"], []
    skip = folded.counts(query).counts[0] - 1
    for place in {"offset": skip}, {"cursor": folded.examples(query, skip).cursors[0]}:
        work = Work()
        assert len(folded.examples(query, 5, **place, work=work)[0].examples) == 1
        costs.append(work.meter[0])
    assert costs[1] < costs[0] / 2


def test_a_sample_is_repeatable_and_fair(folded):
    def first(seed):
        return folded.examples(["w2 *"], 5, seed=seed)[0].examples

    assert first(0) == first(0) != first(1)
    for size in 1, 2, 7, 64, 100:
        assert sorted(sampling._shuffled(turn, size, 5) for turn in range(size)) == [*range(size)]
    drawn = Counter(sampling._shuffled(0, 10, seed) for seed in range(5000))
    assert min(drawn.values()) > 400 and max(drawn.values()) < 600


@given(st.lists(st.sampled_from([0, 63, 64, 8191, 8192, 1 << 20, text.MAX_WORDS - 1]), min_size=1))
def test_suffixes_sort_by_ids_of_any_size(ids):
    tokens = np.array(ids, np.uint32) << text.ID_SHIFT
    assert suffixes._suffix_array(tokens).tolist() == sorted(
        range(len(ids)), key=lambda at: ids[at:]
    )


def test_merging_keeps_the_text_if_all_parts_have_it(folded, tmp_path, make_index):
    parts = [
        build(tmp_path / str(n), own, lowercase=True, order=3).folder
        for n, own in enumerate([[0], [1, 2]])
    ]
    said = []

    def merged(name, *paths, **options):
        import_counts(paths, tmp_path / name, BuildSettings(**options), report=said.append)
        return Index(tmp_path / name)

    both = merged("both", *parts)
    assert both.manifest.fingerprint == folded.manifest.fingerprint and "can read" in said[-1]
    ours, theirs = (own.examples(["mcdonald"], 999)[0].examples for own in (both, folded))
    assert ours and sorted(map(str, ours)) == sorted(map(str, theirs))
    assert merged("pruned", both.folder, min_count=5).counts(["of the end"]).counts == [2]
    assert merged("again", tmp_path / "pruned").manifest.orders[2].min_count == 5
    plain = make_index([" ".join(words) for _, words in SOURCES], lowercase=True, order=3)
    dropped = merged("dropped", both.folder, keep_text=False)
    assert (
        dropped.manifest.fingerprint
        == Index(plain).manifest.fingerprint
        != both.manifest.fingerprint
    )
    assert b"jsonl, d0" not in (dropped.folder / "data.mdb").read_bytes()
    more = make_index(["more words"], lowercase=True, order=3)
    with pytest.raises(HeadcountError, match="add --drop-text"):
        merged("mixed", both.folder, more)
    with pytest.raises(QueryError, match="--keep-text"):
        merged("mixed", both.folder, more, keep_text=False).examples(["the"], 1)
