"""A string against an index of raw text counts what the text has."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from headcount_client import Client
from headcount_common.corpora import CorpusSettings
from headcount_service.errors import QueryError, WorkLimitError
from headcount_service.http import private_service
from headcount_service.query import Index, Work
from headcount_service.query.notation import written
from tests.service.brute_force import stored
from tests.text.prose import PARAGRAPHS

TEXT = [
    *PARAGRAPHS,
    "The women's team can't play. The women's coach, Dr. J. Li of AT&T, said no. No. 5 was ﬁrst.",
    "Dams protect us from floods, and we cannot take them into account. 2 * 3 is <unk> to me.",
    *["They receive a big dog."] * 150,
    "I recieve nothing.",
]


@pytest.fixture(scope="module", params=[False, True], ids=["cased", "lower-cased"])
def index(make_index, request):
    return Index(make_index(TEXT, tokenized=False, lowercase=request.param))


@pytest.fixture(scope="module")
def client(make_index):
    with (
        private_service(make_index(TEXT, tokenized=False)) as (url, token),
        Client(url, token=token) as opened,
    ):
        yield opened


@pytest.mark.parametrize(
    ("query", "count"),
    [
        ("women's", 2),
        ("The women’s *", 2),
        ("can't play.", 1),
        ("we cannot", 1),
        ("protect\xa0* from", 1),
        ("floods, and", 1),
        ("door-handle", 1),
        ("said no.", 1),
        ("No. *", 1),
        ("Dr. J. Li", 1),
        ("AT&T, said", 1),
        ("was ﬁr\xadst. </s>", 1),
        ("2 \\* 3", 1),
        ("<unk> to me.", 1),
        ("<s> The women's", 2),
        ("The women's t*", 1),
        ("women's *{0,1} can't", 1),
        ("team can't|won't|will play", 1),
        ("women's|big *", 152),
        ("women's|women's", 2),
        ("No.|Nr. 5", 1),
        ("said no.|yes.", 1),
        ("protect|save\xa0us", 1),
    ],
)
def test_what_was_typed(index, query, count):
    assert index.counts([query]).counts.tolist() == [count]
    assert index.top(["the *", query], 5).total[1] == count


def test_every_stored_ngram_gives_its_own_count(index):
    ngrams = stored(index.folder)
    answer = index.counts([written(list(ngram)) for ngram in ngrams])
    assert answer.counts.tolist() == list(ngrams.values())
    assert answer.tokens is None


@given(st.data())
def test_any_words_of_a_sentence_are_found(index, data):
    words = data.draw(st.sampled_from(TEXT[:6])).split()
    word = data.draw(st.sampled_from([word for word in words if word != "*"]))
    assert index.counts([word]).counts[0] > 0


def test_alternatives_that_fold_alike_count_once(index):
    assert index.counts(["Can't|can't play"], ignore_case=True).counts.tolist() == [1]
    assert index.counts(["Women's|women's"]).counts.tolist() == [2]


def test_lists_and_literal_strings_are_taken_as_they_are(index):
    answer = index.counts([["women's"], "women's", "women 's", ["<unk>"]])
    assert answer.counts.tolist() == [0, 2, 2, 1]
    assert answer.tokens == [None, ["women", "'s"], None, None]
    assert index.counts(["women's"], tokenize=False).counts.tolist() == [0]


def test_tokenized_input_is_asked_literally(make_index):
    index = Index(make_index(["women's a\xa0b", "women 's", "women 's"]))
    assert index.counts(["women's", "a\xa0b"]).counts.tolist() == [1, 1]


def test_a_string_that_grows_too_long_says_how(index):
    with pytest.raises(QueryError, match=r"query 1: .*length 7.*“state - of - the - art”"):
        index.counts(["the", "state-of-the-art"])


def test_tokenizing_is_charged_and_bounded(index):
    with pytest.raises(WorkLimitError):
        index.counts(["women's"] * 100, work=Work(rows=10_000))
    with pytest.raises(QueryError, match="4,096 characters"):
        index.counts(["a-" * 1_000_000], tokenize=True)


def test_another_language_is_split_as_its_text_was(make_index):
    pytest.importorskip("spacy", reason="needs spaCy, which is the extra `spacy`")
    corpus = CorpusSettings(language="fr")
    index = Index(make_index(["L’homme part aujourd'hui."], tokenized=False, corpus=corpus))
    answer = index.counts(["L'homme *", "L' homme", "part aujourd’hui."])
    assert answer.counts.tolist() == [1, 1, 1]
    assert answer.tokens[0] == ["L'", "homme", None]


def test_web1t_is_asked_as_it_spells_contractions(imported):
    rows = "I\t900\n'm\t500\nnot\t900\ndon't\t300\nI 'm\t400\ndo not\t700\nWill not\t50\n"
    answer = imported(rows, format="web1t").counts(["I'm", "don't", "Won't"], tokenize=True)
    assert answer.counts.tolist() == [400, 700, 50]


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("take ... into account", "take *{0,2} into account, which counts 1"),
        ("[ big large ] dog", "big|large dog, which counts 150"),
        ("big | large dog", "big|large dog, which counts 150"),
        ("take *{0, 1} into", "take *{0,1} into, which counts 1"),
        ("prot.* us", "prot* us, which counts 1"),
        ("door-han*", "tokenized as “door - han*”, it counts 1"),
        ("dams protect*", "ignoring case, it counts 1"),
        ("zz*|yy dog", "no word “zz*” or “yy”"),
        ('"protect * from"', "leave them out: protect * from, which counts 1"),
        ("protect ? from", "protect * from, which counts 1"),
        ("They receeve", "no word “receeve”; “They receive” counts 150"),
        ("recieve a", "“receive a” counts 150"),
        ("floods recive", "the nearest is “receive”"),
        (["women's"], "tokenized as “women 's”, it counts 2"),
    ],
)
def test_a_zero_offers_the_nearest_word_or_the_syntax(client, query, reason):
    (answer,) = client.explain([query])
    assert answer.count == 0 and reason in answer.reason


def test_the_client_tokenizes_unless_told_not_to(client):
    assert client.counts(["women's", "dog"]).tolist() == [2, 150]
    assert client.counts(["women's", "dog"], tokenize=False).tolist() == [0, 150]
    assert [a.tokens for a in client.explain(["women's", "dog"])] == [["women", "'s"], None]
