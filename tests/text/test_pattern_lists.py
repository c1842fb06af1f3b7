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
        return read_patterns(tmp_path / name).patterns

    return run


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\tof  the\t\n\t\nwell ; *\n1990"),
        ("a.txt", " of  the \r\n \r\nwell ; *\r\n 1990 "),
        ("a.csv", "of the\nwell ; *\n1990\n"),
        ("a.csv", 'of the;\n"well ; *";\n;\n1990;\n'),
        ("a.xlsx", workbook(a=[[None, "of\nthe"], [], [None, "well ; *"], [1990]], hidden=[["x"]])),
        ("a.csv", 'sep=;\nof the\n"well ; *"\n1990\n'),
        ("a", parquet([{"pattern": pattern} for pattern in PATTERNS])),
    ],
    ids=range(7),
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
        ("a", parquet([{"id": 1, "phrase": "a"}]), "2 columns: 'id', 'phrase'. .* --field"),
        ("a.xls", b"\xd0\xcf\x11\xe0\0", "as xlsx or CSV"),
    ],
    ids=range(8),
)
def test_anything_else_is_refused(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


def test_a_cell_that_is_no_text_costs_only_itself(tmp_path):
    (path := tmp_path / "a.xlsx").write_bytes(
        workbook(a=[[True], ["of the"], [datetime.date(2020, 5, 1)]])
    )
    read = read_patterns(path)
    assert (read.patterns, list(read.faults)) == (["", "of the", ""], [0, 2])
    assert "holds True, not text" in read.faults[0] and "2020-05-01" in read.faults[2]
