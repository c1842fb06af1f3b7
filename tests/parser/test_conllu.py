import pytest

from headcount_common.errors import InputError
from headcount_parser.formats.conllu import read_conllu, sentences_in
from headcount_parser.formats.raw_text import RawText

CLEAN = """\
# text = I don't owe 26 000 *
1	I	I	PRON	PRP	Case=Nom	4	nsubj	4:nsubj	_
2-3	don't	_	_	_	_	_	_	_	_
2	do	do	AUX	VBP	_	4	aux	4:aux	_
3	n't	not	PART	RB	_	4	advmod	4:advmod	_
4	owe	owe	VERB	VB	_	0	root	0:root	_
4.1	paid	pay	VERB	VBD	_	_	_	4:conj	CopyOf=4
5	26  000	26 000	NUM	CD	_	4	obj	4:obj	_
6	*	*	SYM	SYM	_	4	punct	4:punct	SpaceAfter=No

1	42	42	NUM	CD	_	0	root	_	_

"""


def row(number, head="0", form="word"):
    return f"{number}\t{form}\t_\tX\t_\t_\t{head}\tdep\t_\t_"


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n\n", "\n\n\n").rstrip(),
        "\n" + CLEAN.replace("_\n", "_ \n").replace("\n\n", "\n\t\t\n"),
    ],
    ids=["clean", "BOM and CRLF", "two blank lines and none at the end", "stray white space"],
)
def test_a_file_passes_through_with_nothing_lost(tmp_path, saved):
    (tmp_path / "in.conllu").write_bytes(saved.encode())
    sentences = list(read_conllu(tmp_path / "in.conllu"))
    assert [s.forms for s in sentences] == [["I", "do", "n't", "owe", "26  000", "*"], ["42"]]
    assert "".join(sentence.conllu() for sentence in sentences) == CLEAN


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([row(1), row(2, 3), row(3, 2)], "line 4: word 2 is in a cycle"),
        ([row(1), row(2, 2)], "line 4: word 2 is in a cycle"),
        ([row(1), row(2, 3)], "line 4: the head is '3'; expected a number from 0 to 2"),
        ([row(1, "_")], "line 3: the head is '_'"),
        ([row(1), row(3)], "line 4: the ID is '3'; expected 2"),
        ([row(1), row(1)], "line 4: .* a blank line must end each sentence"),
        (["Plain text."], "line 3: expected CoNLL-U's 10 columns .* found 1"),
        ([row(1, form="")], "line 3: column 2 is empty"),
        ([row("1-2"), row(1)], "line 3: the token 1-2 covers words that are not there"),
    ],
)
def test_faults_name_file_and_line(lines, message):
    with pytest.raises(InputError, match=f"bank.conllu, {message}"):
        [sentence.heads for sentence in sentences_in([row(1), "", *lines], "bank.conllu")]


def test_raw_text_becomes_conllu_with_multiword_tokens_and_spacing():
    first, second = RawText("I  don’t. Go!")
    assert [(row[0], row[1], row[9]) for row in first.rows[4:]] == [
        ("1", "I", "_"),
        ("2-3", "don’t", "SpaceAfter=No"),
        ("2", "do", "_"),
        ("3", "n’t", "_"),
        ("4", ".", "_"),
    ]
    assert first.rows[:4] == [["# newdoc"], ["# newpar"], ["# sent_id = 1"], ["# text = I don’t."]]
    assert second.rows[:2] == [["# sent_id = 2"], ["# text = Go!"]]


def test_wrapped_lines_are_joined_and_headings_are_not():
    lines = [
        "A heading",
        "The first line of this paragraph was wrapped just before",
        "Paris.",
        "Bye",
    ]
    assert [s.forms[-2:] for s in RawText("\n".join(lines))] == [
        ["A", "heading"],
        ["Paris", "."],
        ["Bye"],
    ]


def test_raw_text_comes_out_composed():
    assert next(iter(RawText("Cafe\u0301"))).forms == ["Café"]


def test_the_text_is_spelled_as_the_words_are():
    text = "\u200bThe ﬁrst infor\xadmation\u200b isn\xad't \u200b here."
    (sentence,) = RawText(text)
    assert sentence.forms == ["The", "first", "information", "is", "n't", "here", "."]
    assert sentence.comment("text") == "The first information isn't here."
    assert [row[1] for row in sentence.rows[4:] if row[9] == "SpaceAfter=No"] == ["here"]


def test_conllu_is_not_taken_for_raw_text():
    with pytest.raises(InputError, match=r"line 2: this is CoNLL-U, .* leave out --text"):
        list(RawText(CLEAN))
