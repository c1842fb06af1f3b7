"""Overlap, against searching each document's words, whatever its sentences are."""

import json
import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headcount_common.corpora import CorpusSettings
from headcount_service.indexing import BuildSettings, build_index, chunks, suffixes
from headcount_service.work import Work
from tests.service.asking import Index

WORDS = ["a", "b", "c", "<S>", "d"]


def random_documents(seed):
    """Of few words, so that many suffixes are alike. Some are copies, with other line ends."""
    choices = random.Random(seed)
    documents = [
        choices.choices(WORDS[:3] + WORDS[4:], [9, 6, 2, 1], k=choices.choice([1, 3, 9, 60]))
        for _ in range(50)
    ]
    documents += documents[:4] * 6 + [["a"] * 70, ["a", "<S>", "b"]]
    lines = ["".join(word + choices.choice("   \n") for word in words) for words in documents[:-1]]
    return documents, [*lines, "a <S> b"]


DOCUMENTS, TEXTS = random_documents(0)


@pytest.fixture(scope="module", params=[1, 3], ids=["one shard", "three shards"])
def index(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("overlap")
    (folder / "corpus").mkdir()
    for number in range(request.param):
        records = [json.dumps({"id": at, "text": text}) for at, text in enumerate(TEXTS)]
        (folder / "corpus" / f"{number}.jsonl").write_text(
            "\n".join(records[number :: request.param])
        )
    chosen = BuildSettings(
        tokenized=True, keep_text=True, order=1, corpus=CorpusSettings(id_field="id")
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunks, "_GROUP_BYTES", 1)
        patch.setattr(suffixes, "_WORKING_BYTES_A_TOKEN", 1 << 30)
        build_index([folder / "corpus"], folder / "index", chosen)
    index = Index(folder / "index")
    assert len(index.store.text_sizes) == request.param
    return index


SPACED = [f" {' '.join(words)} " for words in DOCUMENTS]


def having(words):
    run = f" {' '.join(words)} "
    return [number for number, text in enumerate(SPACED) if run in text]


PIECES = st.one_of(
    st.lists(st.sampled_from([*WORDS[:3], "absent"]), max_size=12),
    st.builds(lambda at, cut: DOCUMENTS[at][cut:], st.integers(0, 75), st.integers(0, 5)),
    st.builds(lambda at: DOCUMENTS[at] + DOCUMENTS[at + 1], st.integers(0, 73)),
)


@given(st.lists(st.lists(PIECES, max_size=3), max_size=3), st.sampled_from([1, 2, 5, 13, 20]))
@settings(max_examples=150)
def test_ngrams_run_through_a_document_and_never_into_the_next(index, batch, n):
    documents = [[word for piece in pieces for word in piece] for pieces in batch]
    found = index.overlaps(documents, n)
    for place, words in enumerate(documents):
        ngrams = [words[start : start + n] for start in range(len(words) - n + 1)]
        assert found[place].ngrams == len(ngrams)
        if "<S>" in words:  # It matches the marks too.
            continue
        assert found[place].found == sum(bool(having(ngram)) for ngram in ngrams)
        longest = found[place].match
        assert longest == words[found[place].start :][: found[place].longest]
        assert not longest or int(found[place].source.rpartition(" ")[2]) in having(longest)
        size = len(longest) + 1
        assert not any(having(words[at : at + size]) for at in range(len(words) - size + 1))


def test_every_document_has_all_of_itself(index):
    found = index.overlaps(DOCUMENTS, 3)
    assert all(overlap.found == overlap.ngrams for overlap in found)
    assert [overlap.longest for overlap in found] == list(map(len, DOCUMENTS))


@pytest.mark.parametrize("distinct", [1, 7, 5000])
@pytest.mark.parametrize("place", [0, 0.5, 1])
def test_work_grows_with_the_length(make_index, distinct, place):
    def work_for(size):
        choices = random.Random(0)
        words = [f"w{choices.randrange(distinct)}" for _ in range(size)]
        index = Index(make_index(["other", "far", " ".join(words)], keep_text=True, order=1))
        cut, work = int(place * size), Work()
        found = index.overlaps([[*words[:cut], "other", *words[cut:]]], 13, work=work)
        assert found[0].longest == max(cut, size - cut)
        assert found[0].found == max(0, cut - 12) + max(0, size - cut - 12)
        return work.meter[0]

    assert work_for(20_000) < 20 * work_for(2_000)


@pytest.mark.parametrize("phrase", ["ha", "a b c", "a b a a b"])
@pytest.mark.parametrize("n", [2, 13, 30])
def test_a_refrain_that_is_longer_than_the_texts(make_index, phrase, n):
    def ask(times):
        text = ["start", *phrase.split() * times, phrase.split()[0], "end"]
        index = Index(make_index([" ".join(text)], keep_text=True, order=1))
        words, work = [*phrase.split() * (3 * times), "end", *phrase.split()], Work()
        found = index.overlaps([words], n, work=work)
        held = {tuple(text[start : start + n]) for start in range(len(text))}
        ngrams = [tuple(words[start : start + n]) for start in range(len(words) - n + 1)]
        assert found[0].found == sum(ngram in held for ngram in ngrams)
        assert found[0].longest == len(text) - 2 + (phrase == "ha")
        return work.meter[0]

    assert ask(5_000) < 30 * ask(500)  # It would be 100 times if it were quadratic.
