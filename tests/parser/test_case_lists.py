import pytest

from headcount_common.errors import InputError
from headcount_parser.formats.case_lists import read_cases


def read(tmp_path, text):
    (tmp_path / "cases.csv").write_bytes(text.encode())
    return list(read_cases(tmp_path / "cases.csv", 3, ("left", "right"), "utf-8"))


@pytest.mark.parametrize(
    "text",
    [
        "café\t1,000\tbeans\tleft\n",
        "\ufeff# a title\r\ncafe\u0301  1,000 beans LEFT \r\n\r\n",
        'café,"1,000",beans,Left\n,,,\n',
        "café; 1,000; beans; left;",
    ],
)
def test_any_separator_gives_the_same_case(tmp_path, text):
    assert read(tmp_path, text) == [(["café", "1,000", "beans"], "left")]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "ion flow rate lfet\nion flow rate left\n",
            "line 1: expected 3 words and perhaps left or",
        ),
        ("w1,w2,w3,label\nion,flow,,left\n", "line 2: expected 3 words"),
        ("w1,w2,w3,label\nion,flow,rate,up\n", "line 2: expected 3 words"),
        ("w2,w3,label\nflow,rate,left\n", "line 1: expected 3 words"),
        ("w1,w2,w3\nion,flow,rate,left\n", "line 2: expected 3 words"),
        (
            "Some noun compounds\nion flow rate left\n",
            "line 2: only one of this row and line 1",
        ),
    ],
)
def test_a_row_that_is_neither_case_nor_header_is_named(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        "raise money from debt V\nbuy shares of stock n",
        "0 raise money from debt V\n17 buy shares of stock N",
        "V N1 P N2 attachment\nraise  money from debt V\nbuy shares of stock N",
        "verb\tnoun\tprep\tnoun\tanswer\nraise\tmoney\tfrom\tdebt\tverb\nbuy\tshares\tof\tstock\tN",
        "My cases;;\nA;B;C;D;Label\nraise;money;from;debt;V\nbuy;shares;of;stock;N",
        ",v,n1,p,n2,gold,note\n0,raise,money,from,debt,V,\n1,buy,shares,of,stock,N,easy",
        "Label,Noun 2,Prep,Noun 1,Verb\nV,debt,from,money,raise\nN,stock,of,shares,buy",
        '"v" "n1" "p" "n2" "y"\n"1" raise money from debt V\n"2" buy shares of stock N',
    ],
)
def test_headers_row_numbers_and_initials_give_the_same_cases(tmp_path, text):
    (tmp_path / "cases").write_text(text)
    assert list(read_cases(tmp_path / "cases", 4, ("verb", "noun"), "utf-8")) == [
        (["raise", "money", "from", "debt"], "verb"),
        (["buy", "shares", "of", "stock"], "noun"),
    ]


@pytest.mark.parametrize("separator", [" ", ",", "\t"])
@pytest.mark.parametrize("header", ["w1 w2 w3", "Noun1 Noun2 Noun3", "first second third"])
def test_a_header_without_answers_is_no_case(tmp_path, header, separator):
    text = f"{header}\nion flow rate\n".replace(" ", separator)
    assert read(tmp_path, text) == [(["ion", "flow", "rate"], None)]


@pytest.mark.parametrize(
    "row", ["word order choice", "first class label", "first class ticket left", "head noun word R"]
)
def test_a_case_that_resembles_a_header_is_kept(tmp_path, row):
    assert [case.words for case in read(tmp_path, row)] == [row.split()[:3]]
