import lzma
import re
import subprocess
import sys
import unicodedata
from itertools import accumulate, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headcount_common.text import chunks, tokenizer
from headcount_common.text.characters import as_seen, index_spelling
from headcount_common.text.sentences import mark_chunk
from headcount_common.text.tokenizer import Token, split_sentences, tokenize, tokenize_passage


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
        ("isn't women's' 1,000th re-re-run", "is n't women 's ' 1,000 th re-re-run"),
        ("infor\xadmation, \u200bthe\u200b \u200b \ufeff\u2060end\x1a", "information , the end"),
        ("\u202aﬁrst\u202c oﬃce. Auf\u200clage \u200d", "first office . Auflage"),
        ("the <unk> rose,<UNK>. <s>Go</s>", "the <unk> rose , <UNK> . <s> Go </s>"),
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
        ["1.) The first item.", "2.) The second item."],
        ["a. The first item.", "b. The second one.", "c. The third.", "d. A fourth."],
        ["• 9. The first item.", "• 10. The second item."],
        ["⁃9. The first item", "⁃10. The second item"],
        ["1) The first item", "2) The second item"],
        ["a. The first item", "b. The second item", "c. The third"],
        ["a. feed the cat.", "b. walk the dog."],
        ["A. The first is red.", "B. The second is too."],
        ["vii. Mix it.", "viii. Bake it.", "(ix) Eat it."],
        ["2.9. Costs rose in the U.S.", "2.10. Prices fell."],
        ["Do this: 1. Open the door.", "2. Go in."],
        ["1. Turn to page 2.", "Read it."],
        ["The score: 1.", "They lost."],
        ["A. Smith met B. Jones"],
        ["They saw (a) Paris and (b) Rome."],
        ["Well... maybe not...", "It depends."],
        ["good food.", "would go again"],
        ["Loved it. :)", "Thanks"],
        ["It fell in 1990.", "Élise saw it."],
        ["It closed in 1931.[4]", "It reopened.[34][35]", "Nobody came.[citation needed]", "Sad."],
        ['They said "no."[2]:14', "Few in the U.S.[3] agreed.[a]", "Jo did."],
        ["It rose sharply.¹", "The firm fell.²,³", "Rivals gained.12", "They still do."],
        ["See Fig. [2] for more.", "Or Tab. [2], Eq. (3), Fig. S1 and vol. II."],
        ["Think on it (Phil. 4:8) and on Matt. 5:3 as well.", "4:9 Those things do."],
        ["Mill Song (Prod. by Tom) [Prod. By Jo] was a hit.", "(It fell.", "Jo left.)"],
    ],
)
def test_sentences(expected):
    text = " ".join(expected)
    assert sentences_of(text) == expected
    assert tokenize_passage(text).count("\n") == len(expected)


@pytest.mark.parametrize(
    "expected",
    [
        ["It rose in 2017.", "The firm fell."],
        ["It took (six weeks).", "The end came quickly.", "Analysts wept.[4]", "So did I."],
        ["She left the U.S.", "The rest stayed."],
        [
            "Mr.Bush met St.Lukas at Mail.Ru after 3.Nxe5 in java.lang.String today.",
            "Use React.Component here.",
        ],
        ["1.The first step"],
    ],
)
def test_sentences_with_no_space_between(expected):
    assert sentences_of("".join(expected)) == expected


def sentences_of(text):
    return [text[tokens[0].start : tokens[-1].end] for tokens in split_sentences(text)]


def test_lines_can_be_kept_whole():
    assert tokenize_passage("It fell. It rose.\nNo.", split_lines=False) == (
        "It fell . It rose .\nNo .\n"
    )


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
    *[" 1. ", " 2.) ", " a. ", " b. ", " (i) ", " VIII. ", "• "],
    *[".com", "@", "...", ":)", "%", "%s", "[4]", "[", "¹", "\xad", "\u200b", "ﬁ", "<unk>"],
    *".....,,?!\"'’“”()-–/:;_\0\u0301\u0323\u0344\u0958\u200d\ud800É👍",
    *" " * 20,
    *"\n\t\r\x0b\x1c\x1d\x1e\x1f\x85\u00a0\u2000\u2028",
]
pieces = st.sampled_from(PIECES)
texts = st.text() | st.lists(pieces, min_size=10).map("".join) | st.lists(pieces).map(" ".join)
seeded = settings(max_examples=600, derandomize=True, deadline=None, database=None)


@pytest.mark.parametrize("ending", ["", ",", ",,", ".", ".,"])
def test_the_cache_marks_a_chunk_as_the_rules_do(ending):
    for word in [*filter(str.isalpha, PIECES), *chunks.FUSED_SPELLINGS, "IM", "www", "x", "iv"]:
        chunk = index_spelling(as_seen(word + ending))
        assert tokenizer._marked_chunk(chunk) == mark_chunk(chunk)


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
    for start, end, words in tokens:
        assert all(words) and "".join(words) == as_seen(text[:end])[len(as_seen(text[:start])) :]
    seen = "".join(chunk for chunk in text.split() if as_seen(chunk))
    assert "".join(text[start:end] for start, end, _ in tokens) == seen


@seeded
@given(texts)
def test_accents_and_quotes_may_be_written_either_way(text):
    other = unicodedata.normalize("NFD", text).replace("'", "’").replace('"', "“")
    assert tokenize_passage(other) == tokenize_passage(text)


@given(texts)
def test_the_rules_that_only_save_time_change_nothing(text):
    needed = (rule for name, rule in chunks._RULES.items() if not name.startswith("plain"))
    without = re.compile("|".join(f"(?:{rule})" for rule in needed), re.VERBOSE)
    for chunk in index_spelling(text).split():
        assert chunks._TOKEN.findall(chunk) == without.findall(chunk)


def test_the_cache_is_bounded(monkeypatch):
    monkeypatch.setattr(tokenizer, "_CACHED_CHUNKS", 10)
    cache = tokenizer._MarkedChunks()
    assert [cache[f"[{n}]"] for n in range(50)] == [f"[ {n} ]" for n in range(50)]
    assert len(cache) <= 10


@pytest.mark.parametrize(
    "unit",
    [
        *".@a(¹",
        "a-",
        "e-",
        "a.",
        "a@",
        "1,",
        "'s",
        '" ',
        ". ",
        ".[",
        "b.A",
        ".[1]",
        "\u0301\u0323",
        "1. ",
        "a) A ",
    ],
)
def test_a_long_repetition_comes_through_whole(unit):
    """Quadratic time would take minutes at this size."""
    text = unit * (200_000 // len(unit))
    assert sorted("".join(tokenize_passage(text).split())) == sorted(text.replace(" ", ""))


def test_importing_loads_no_heavy_library():
    code = "import sys, headcount_common.text.tokenizer\n"
    code += "print({'numba', 'numpy'} & set(sys.modules))"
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
