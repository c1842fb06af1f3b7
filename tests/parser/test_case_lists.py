import pytest

from headcount_parser.case_lists import read_cases
from headcount_text.errors import InputError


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
        ("first second third answer\n", "line 1: expected 3 words and perhaps left or right"),
        (
            "Some noun compounds\nion flow rate left\n",
            "line 2: only one of this row and line 1",
        ),
    ],
)
def test_a_header_is_named_and_not_read_as_a_case(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, text)
