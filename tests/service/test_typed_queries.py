"""A string against an index of raw text counts what the text has."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import headcount as front_door
from headcount_client import Client
from headcount_common.corpora import CorpusSettings
from headcount_service.errors import QueryError, WorkLimitError
from headcount_service.http import private_service
from headcount_service.patterns.notation import written
from headcount_service.work import Work
from tests.http.corpus import plain_http
from tests.service.asking import Index, tokens_of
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
def service(make_index):
    with private_service(make_index(TEXT, tokenized=False)) as url_and_token:
        yield url_and_token


@pytest.fixture(scope="module")
def client(service):
    with Client(service[0], token=service[1]) as opened:
        yield opened


@pytest.fixture(scope="module")
def http(service):
    with plain_http(*service) as opened:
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
        ("No. 5 was ﬁrst.", 1),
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
    # These words may also stand split, at the end of a sentence.
    ngrams = {ngram: n for ngram, n in ngrams.items() if "no." not in map(str.lower, ngram)}
    answer = index.counts([written(list(ngram)) for ngram in ngrams])
    assert answer.counts.tolist() == list(ngrams.values())
    assert tokens_of(answer) is None


@pytest.mark.parametrize(
    ("query", "count", "at_least"),
    [
        ("No.", 4, False),
        ("No.|zzz", 4, False),
        ("No. *", 4, False),
        ("* No.", 4, False),
        ("No. 5", 1, False),
        ("said No.", 2, False),
        ("No. * said No.", 1, True),
        ("<S> * * * No.", 0, True),
        ("No. * * * </S>", 1, True),
        ("No. 5 today . </S>", 1, False),
    ],
)
def test_a_word_that_stands_both_whole_and_split_counts_both_ways(
    make_index, query, count, at_least
):
    index = Index(
        make_index(["See No. 5 today.", "He said No.", "No. 9 said No."], tokenized=False)
    )
    answer, tops = index.counts(["He", query, "See"]), index.top(["He", query, "See"], 9)
    assert answer.counts.tolist() == tops.total.tolist() == [1, count, 1]
    assert answer.at_least.tolist() == tops.at_least.tolist() == [False, at_least, False]
    assert tops.counts[tops.offsets[1] : tops.offsets[2]].sum() == count
    with pytest.raises(QueryError, match=r"query 2: .*greatest length"):
        index.counts([query, query, "He's *{1,}"])
    with pytest.raises(QueryError, match=r"query 2: .*length 7"):
        index.counts([query, query, "state-of-the-art"])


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
    assert tokens_of(answer) == [None, ["women", "'s"], None, None]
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
    assert tokens_of(answer)[0] == ["L'", "homme", None]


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
        ("team cant play", "“team can't play” counts 1"),
        ("The womens", "“The women's” counts 2"),
        ("big-dog", "“big dog” counts 150"),
        ("no-thing", "“nothing” counts 1"),
        ("no thing", "“nothing” counts 1"),
        ("bigdog", "“big dog” counts 150"),
        ("doorhandle", "“door-handle” counts 1"),
        ("door handle", "“door-handle” counts 1"),
        ("big dogs? and", "whole words: big dog|dogs and"),
        ("floou{0,1}ds", "floods|floouds"),
        ("is a? zebra", "is a{0,1} zebra"),
        ("a big? dog", "{0,1} after it: a big{0,1} dog"),
        ("a (big)? dog", "a (big){0,1} dog"),
        ("rec?ive", "none: rec*ive, which counts 150"),
        ("floou?ds", "none: floou*ds"),
        ("flo?ds", "none: flo*ds, which counts 1"),
        ("flood(s|ing)", "floods|flooding, which counts 1"),
        ("dog(s)", "dog|dogs, which counts 150"),
        ("b[ai]g dog", "bag|big dog, which counts 150"),
        (r"prot\w+", "prot*, which counts 1"),
        ('"[ take put ] ... account"', "take|put *{0,3} account, which counts 1"),
        (["women's"], "tokenized as “women 's”, it counts 2"),
    ],
)
def test_a_zero_offers_another_way_that_works(client, http, query, reason):
    reply = http.post("/v1/counts", json={"queries": [query], "explain": True}).json()
    if "error" in reply:  # Split into tokens, it is too long.
        said = reply["error"]["message"]
        assert reason.partition(", which counts")[0] in said
        assert client.counts([said.rpartition(": ")[2]])[0] > 0
        return
    assert reply["counts"] == [0] and reason in reply["reasons"][0]
    assert client.explain([query])[0].reason == reply["reasons"][0]
    (remedy,) = reply["remedies"]
    assert bool(remedy) == ("counts" in reply["reasons"][0])
    if remedy:
        (count,) = client.counts([remedy.pop("query")], **remedy)
        assert count > 0 and f"counts {count}" in reply["reasons"][0]


def test_a_question_mark_offers_a_shorter_word_only_beside_its_longer_spelling(make_index):
    with front_door.connect(make_index(["color colour won woman women t bt bat"])) as client:
        reasons = [answer.reason for answer in client.explain(["colou?r", "wom?n", "b?t"])]
    assert [reason.partition("none: ")[2] for reason in reasons] == [
        "color|colou*r, which counts 2",
        "wom*n, which counts 2",
        "b*t, which counts 2",
    ]


@pytest.mark.parametrize(
    "text", ["what? is", "Why? because", "is it? no", "really?", "(a)", "a[i]", "f(x)", "x^{2}"]
)
def test_ordinary_text_is_not_taken_for_syntax(client, text):
    (answer,) = client.explain([text])
    assert answer.reason.startswith("the index has")


def test_a_tokenized_index_offers_its_own_spelling(make_index):
    with front_door.connect(make_index(["I do n't know", "a web-site"])) as client:
        reasons = [answer.reason for answer in client.explain(["dont", "website"])]
    assert "“do n't” counts 1" in reasons[0] and "“web-site” counts 1" in reasons[1]


def test_the_client_tokenizes_unless_told_not_to(client):
    assert client.counts(["women's", "dog"]).tolist() == [2, 150]
    assert client.counts(["women's", "dog"], tokenize=False).tolist() == [0, 150]
    assert [a.tokens for a in client.explain(["women's", "dog"])] == [["women", "'s"], None]
