import lzma
import subprocess
import sys
import unicodedata
from itertools import accumulate, pairwise, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headcount_text import sentences, tokenizer
from headcount_text.tokenizer import (
    Token,
    index_spelling,
    split_sentences,
    tokenize,
    tokenize_passage,
)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("don't can't won't DON'T dont", "do n't ca n't wo n't DO N'T do nt"),
        ("I cannot, Gonna wanna.", "I can not , Gon na wan na ."),
        ("a bachelor's, the dogs' bowls", "a bachelor 's , the dogs ' bowls"),
        ("shouldn't've I'd've", "should n't 've I 'd 've"),
        ("“It’s ‘cats’,” O’Neil said", "\" It 's ' cats ' , \" O'Neil said"),
        ("the '90s, 1980's and 5th", "the '90s , 1980's and 5th"),
        ("door-handle e-mail non-stop", "door - handle e-mail non-stop"),
        ("over-the-counter Ile-de-France", "over - the - counter Ile - de - France"),
        ("Mr. J. Li of the U.S., e.g. here", "Mr. J. Li of the U.S. , e.g. here"),
        ("the U.S.'s Ph.D. at AT&T", "the U.S. 's Ph.D. at AT&T"),
        ("No. 5 said no.", "No. 5 said no ."),
        ("$30 3.5% 1,200.50 10:30am 5km", "$ 30 3.5 % 1,200.50 10:30 am 5 km"),
        ("1990-95 3–4 555-010-0199 2/14/2001", "1990 - 95 3 – 4 555-010-0199 2/14/2001"),
        ("(https://example.org/a-b?c=1).", "( https://example.org/a-b?c=1 ) ."),
        ("<jo.li@example.org>, example.com.", "< jo.li@example.org > , example.com ."),
        ("fine:) :-( <3 @jo #tag", "fine :) :-( <3 @jo #tag"),
        ("so...what?!? no--yes ***", "so ... what ?!? no -- yes ***"),
        ("and/or snake_case 2*3", "and / or snake_case 2 * 3"),
        ("cafe\u0301's nai\u0308ve.", "café 's naïve ."),
        ("हिन्दी, தமிழ் עִבְרִית می\u200cروم", "हिन्दी , தமிழ் עִבְרִית می\u200cروم"),
        ("hi👍🏽👩\u200d🔬🇳🇿", "hi 👍🏽 👩\u200d🔬 🇳🇿"),
        ("a\u00a0b\u2009c\u3000d\te\r\nf", "a b c d e f"),
        ("100%s %d", "100 % s % d"),
    ],
)
def test_words(text, words):
    assert tokenize(text) == tokenize_passage(text).split() == words.split(" ")


@pytest.mark.parametrize(
    "expected",
    [
        ["It rained.", "We left!", "Did you?", "Yes."],
        ["Dr. Li met Mrs. A. Jones at 5 p.m. on Jan. 3.", "They spoke."],
        ["She left the U.S.", "The U.S. Senate stayed."],
        ['"Why?" he asked.', '"Stop."', "(He did.)", "Fine."],
        ["“Go home.”", "“No!”"],
        ["See Fig. 2 and No. 7.", "I said no.", "Nobody heard."],
        ["1. Open the door.", "2. Go in."],
        ["Well... maybe not...", "It depends."],
        ["good food.", "would go again"],
        ["Loved it. :)", "Thanks"],
        ["It fell in 1990.", "Élise saw it."],
    ],
)
def test_sentences(expected):
    text = " ".join(expected)
    assert [text[tokens[0].start : tokens[-1].end] for tokens in split_sentences(text)] == expected


def test_tokens_keep_the_spelling_and_offsets_of_the_text():
    assert split_sentences(" Zoe\u0308’s\ndon’t.") == [
        [Token(1, 7, ("Zoe\u0308", "’s")), Token(8, 13, ("do", "n’t")), Token(13, 14, (".",))]
    ]


def test_a_passage_has_one_sentence_a_line_and_no_empty_line():
    assert tokenize_passage("A title\n\n \n One.  Two. \r\nend") == "A title\nOne .\nTwo .\nend\n"
    assert tokenize_passage("") == tokenize_passage(" \n") == ""


def test_index_spelling():
    assert index_spelling("“E\u0301’s”") == '"É\'s"'


PIECES = [
    *["The", "I", "A", "word", "it", "Mr", "No", "fig", "etc", "Mass", "U.S", "cannot", "GONNA"],
    *["dont", "Im", "n't", "'s", "s", "e-", "anti-", "1", "25", "1990", "am", "www.", "http://"],
    *[".com", "@", "...", ":)", "%", "%s"],
    *".....,,?!\"'’“”()-–/:;_\0\u0301\u0323\u0344\u0958\u200d\ud800É👍",
    *" " * 20,
    *"\n\t\r\x0b\x1c\x1d\x1e\x1f\x85\u00a0\u2000\u2028",
]
pieces = st.sampled_from(PIECES)
texts = st.text() | st.lists(pieces, min_size=10).map("".join) | st.lists(pieces).map(" ".join)
seeded = settings(max_examples=600, derandomize=True, deadline=None, database=None)


@seeded
@given(texts)
def test_the_three_functions_agree(text):
    lines = []
    for paragraph in text.split("\n"):
        found = [
            [index_spelling(word) for token in tokens for word in token.words]
            for tokens in split_sentences(paragraph)
        ]
        assert tokenize(paragraph) == [word for words in found for word in words]
        lines += [" ".join(words) + "\n" for words in found]
    assert tokenize_passage(text) == "".join(lines)


@seeded
@given(texts)
def test_no_character_is_lost(text):
    tokens = [token for tokens in split_sentences(text) for token in tokens]
    assert all(all(words) and "".join(words) == text[start:end] for start, end, words in tokens)
    assert "".join(text[start:end] for start, end, _ in tokens) == "".join(text.split())


@seeded
@given(texts)
def test_accents_and_quotes_may_be_written_either_way(text):
    other = unicodedata.normalize("NFD", text).replace("'", "’").replace('"', "“")
    assert tokenize_passage(other) == tokenize_passage(text)


def test_shortcuts_give_what_the_rules_give():
    plain = ["it", "word", "Élan", "1990", "12", "Mass", "Cannot", "approx", "Anti", "wise"]
    pairs = map("".join, product(plain, "-–", plain))
    for word in [*plain, *pairs, *(word + "'s" for word in plain)]:
        for before, after in sentences._FRAMES:
            chunk = before + word + after
            assert sentences.mark_chunk(chunk) == sentences._mark_by_rule(chunk)


def test_the_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(tokenizer, "_CACHED_CHUNKS", 10)
    cache = tokenizer._MarkedChunks()
    assert [cache[f"({n})"] for n in range(50)] == [f"( {n} )" for n in range(50)]
    assert len(cache) <= 10


@pytest.mark.parametrize(
    "unit", [".", "a-", "e-", "@", "a", "a.", "a@", "1,", "'s", '" ', ". ", "\u0301\u0323"]
)
def test_a_long_repetition_comes_through_whole(unit):
    """Quadratic time would take minutes at this size."""
    text = unit * (200_000 // len(unit))
    assert sorted("".join(tokenize_passage(text).split())) == sorted(text.replace(" ", ""))


def test_importing_loads_no_heavy_library():
    code = "import sys, headcount_text.tokenizer; print({'numba', 'numpy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def spans(words):
    return set(pairwise(accumulate((len("".join(word.split())) for word in words), initial=0)))


@pytest.mark.parametrize("treebank", ["ewt-dev", "gum-dev"])
def test_words_match_the_treebanks(shared_data, treebank):
    with lzma.open(shared_data / f"treebanks/{treebank}.conllu.xz", "rt", encoding="utf-8") as file:
        lines = file.read().split("\n")
    text = " ".join(line.removeprefix("# text =") for line in lines if line.startswith("# text ="))
    gold = spans(row[1] for line in lines if (row := line.split("\t"))[0].isdigit())
    found = spans(w for tokens in split_sentences(text) for token in tokens for w in token.words)
    assert 2 * len(gold & found) / (len(gold) + len(found)) >= 0.987
