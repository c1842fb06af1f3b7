import re
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from headcount_common.files.passages import Passage
from headcount_common.text.layout import Layout, arrange, stretches
from headcount_common.text.tokenizer import tokenize_passage
from tests.text.prose import PARAGRAPHS

HEADLINES = [
    "Council approves the long-delayed plan to dredge the northern channel",
    "Ferry company reports its first profit since the bridge was opened",
    "Miller, 94, says that he has no intention of retiring from the trade",
]


def sentences(text, asked=None):
    return tokenize_passage(arrange(text, asked)[0])


def wrapped(paragraphs, width, between="\n\n", **options):
    filled = (textwrap.fill(own, width, break_long_words=False, **options) for own in paragraphs)
    return between.join(filled) + "\n"


@pytest.mark.parametrize("between", ["\n\n", "\n", "\n \n\n"])
@pytest.mark.parametrize("paragraphs", [PARAGRAPHS, PARAGRAPHS[:1], PARAGRAPHS[3:]])
def test_prose_wrapped_at_any_width_gives_the_sentences_of_its_paragraphs(paragraphs, between):
    for width in range(40, 121):
        text = wrapped(paragraphs, width, between)
        assert arrange(text)[1] is Layout.WRAPPED, width
        assert sentences(text) == tokenize_passage("\n".join(paragraphs)), width


@pytest.mark.parametrize(
    "text",
    [
        wrapped(PARAGRAPHS, 72, "\n", initial_indent="    "),
        wrapped(PARAGRAPHS, 72, initial_indent="  ", subsequent_indent="  "),
        wrapped(PARAGRAPHS, 72).replace("\n", " \n"),
        wrapped(PARAGRAPHS, 60).replace("\n", "\n\n"),
        wrapped(PARAGRAPHS[:2], 100) + "\n" + wrapped(PARAGRAPHS[2:], 45),
        wrapped(PARAGRAPHS[:3], 60) + "\n" + PARAGRAPHS[3],
        re.sub(r"\b(the|of|Mr\.|U\.S\.|this:) ", "\\1\n", "\n\n".join(PARAGRAPHS)),
    ],
    ids=["indented", "inset", "spaces", "double-spaced", "two widths", "one unwrapped", "by hand"],
)
def test_other_ways_of_wrapping(text):
    assert sentences(text) == tokenize_passage("\n".join(PARAGRAPHS))


def test_headings_and_lists_within_wrapped_prose_stay_apart():
    text = f"Chapter One\n{wrapped(PARAGRAPHS, 72)}\nContents\nThe Lake\n\n- ropes\n- sacks\n"
    found = sentences(text).split("\n")
    assert [found[0], *found[-5:-1]] == [
        "Chapter One",
        "Contents",
        "The Lake",
        "- ropes",
        "- sacks",
    ]


@pytest.mark.parametrize(
    "lines",
    [
        HEADLINES,
        HEADLINES[:2],
        HEADLINES * 50,
        [line.lower() for line in HEADLINES] * 5,
        [line.upper() for line in HEADLINES],
        ["apples", "pears", "plums and figs"],
        [
            "The mill closed in the spring of that year.",
            "It opened again in the autumn of the next.",
        ],
    ],
)
def test_items_stay_apart(lines):
    text = "\n".join(lines) + "\n"
    assert arrange(text) == (text, Layout.SENTENCES)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("the cat sat on the mat\nthe dog sat on the log.", 2),
        ("\n".join(HEADLINES) + ".", 3),
        ("A Short History of the Northern Railway Company\nJohn Smith founded it.", 2),
        ("The fair was opened on a rainy afternoon by Queen\nElizabeth, who stayed!", 1),
        ("The company, which is based in the north of the U.S.\nand Canada, lost money.", 1),
        (wrapped(PARAGRAPHS[1:2], 70) + "\n" + "\n".join(HEADLINES), 7),
    ],
)
def test_short_texts(text, expected):
    assert sentences(text).count("\n") == expected


def test_paragraphs_under_titles_stay_apart():
    text = "".join(f"{title}\n{own}\n" for title, own in zip(HEADLINES, PARAGRAPHS, strict=False))
    assert arrange(text) == (text, Layout.PARAGRAPHS)


def test_what_is_asked_for_overrides_what_is_seen():
    assert sentences("\n".join(HEADLINES) + "\n\nEnd", Layout.WRAPPED).count("\n") == 2
    text = wrapped(PARAGRAPHS, 72)
    assert arrange(text, Layout.PARAGRAPHS) == (text, Layout.PARAGRAPHS)


def test_a_printers_hyphen_goes_and_a_writers_stays():
    text = (
        "The information came late, and so the infor-\n"
        "mation was of no use to anyone at the door-\n"
        "step. The miller knew the door and the mill\xad\n"
        "stone, each step of the way, and both pre-\n"
        "and post-war prices of the flour he sold.\n"
    )
    words = sentences(text)
    assert "so the information was" in words and "the door - step" in words
    assert "the millstone" in words and "pre - and post-war" in words


def test_text_without_capitals_or_english():
    hebrew = "הסירה הפליגה עם שחר וחצתה את האגם לפני שהרוח התחזקה. " * 6
    german = "Die Fähre legte am Morgen ab und überquerte den See, bevor der Wind aufkam. " * 4
    for text in (hebrew, german, PARAGRAPHS[0].lower(), PARAGRAPHS[0].upper()):
        assert arrange(wrapped([text], 60, break_on_hyphens=False))[0].strip() == text.strip()


@pytest.mark.parametrize("between", ["\n\n", "\n"])
def test_no_sentence_is_cut_between_stretches(between):
    lines = wrapped(PARAGRAPHS * 10, 72, between).splitlines(keepends=True)
    passages = [
        Passage("book", n + 1, "".join(lines[n : n + 50])) for n in range(0, len(lines), 50)
    ]
    found = list(stretches(passages))
    assert len(found) > 2
    for passage, _ in found:
        assert passage.text.startswith(lines[passage.first_line - 1])
    text = "".join(arrange(passage.text, None, before)[0] for passage, before in found)
    assert tokenize_passage(text) == tokenize_passage("\n".join(PARAGRAPHS * 10))


@given(
    st.lists(st.sampled_from(["the", "Mr.", "mill.", "-", "\n", "\n", " ", '"', "A b c d e f g"])),
    st.sampled_from([None, *Layout]),
)
def test_lines_keep_their_numbers_and_no_word_is_lost(words, asked):
    text = " ".join(words)
    arranged, _ = arrange(text, asked)
    assert arranged.count("\n") == text.count("\n") and arranged.split() == text.split()


@pytest.mark.parametrize("marks", ["> ", ">> ", "> > "])
def test_wrapped_prose_that_an_email_quotes_is_rejoined(marks):
    quoted = wrapped(PARAGRAPHS[:1], 66, initial_indent=marks, subsequent_indent=marks)
    text = f"Ann wrote:\n{quoted}I agree.\n"
    assert sentences(text) == sentences(
        f"Ann wrote:\n{PARAGRAPHS[0]}\nI agree.\n", Layout.PARAGRAPHS
    )
    arranged, layout = arrange(text)
    assert layout is Layout.WRAPPED and arranged.count("\n") == text.count("\n")


def test_quoted_items_stay_apart():
    text = "".join(f"> {headline}\n" for headline in HEADLINES)
    assert arrange(text)[0] == text
