"""A list of patterns is one column, in whatever file it is kept."""

import datetime

import pytest

from headcount_common.errors import InputError
from headcount_common.files.pattern_lists import read_patterns
from tests.text.reading import as_bytes, parquet, workbook

PATTERNS = ["of the", "well ; *", "1990"]


@pytest.fixture
def read(tmp_path):
    def run(name, content):
        (tmp_path / name).write_bytes(as_bytes(content))
        return [pattern for _, pattern in read_patterns(tmp_path / name)]

    return run


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\tof  the\t\n\t\nwell ; *\n1990"),
        ("a.csv", "of the\nwell ; *\n1990\n"),
        ("a.csv", 'of the;\n"well ; *";\n;\n1990;\n'),
        ("a.xlsx", workbook(a=[[None, "of\nthe"], [], [None, "well ; *"], [1990]], hidden=[["x"]])),
        ("a.csv", 'sep=;\nof the\n"well ; *"\n1990\n'),
        ("a", parquet([{"pattern": pattern} for pattern in PATTERNS])),
    ],
    ids=range(6),
)
def test_one_column(read, name, content):
    assert read(name, content) == PATTERNS


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        *((f"a.{kind}", "1\tof the\n", "line 1: .*2 columns") for kind in ("txt", "tsv", "csv")),
        ("a.csv", "1;of the\n2;in a\n", "line 1: .*2 columns"),
        ("a.xlsx", workbook(a=[["a"], [1, "of the"]]), "line 2: .*2 columns"),
        ("a.xlsx", workbook(a=[["a"]], b=[["b"]]), "'a' and 'b'"),
        ("a.xlsx", workbook(a=[[True]]), "holds True, not text"),
        ("a.xlsx", workbook(a=[[datetime.date(2020, 5, 1)]]), "2020-05-01.* not text"),
        ("a.xls", b"\xd0\xcf\x11\xe0\0", "as xlsx or CSV"),
    ],
    ids=range(9),
)
def test_anything_else_is_refused(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)
