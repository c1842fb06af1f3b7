import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from headcount_common.errors import InputError
from headcount_common.files.delimited import find_header, read_rows
from headcount_common.files.passages import OpenFile


def rows(text, size=1 << 18):
    def passages(size):
        file = OpenFile("table", io.BufferedReader(io.BytesIO(text.encode())))
        return file.passages(encoding="utf-8", size=size)

    header = find_header(next(passages(1 << 18)), lambda names: "text" in names)
    return list(read_rows(passages(size), header))


cells = st.text('ab ,;\t"\n', max_size=8).map(lambda text: f"a{text}")


@given(
    st.lists(st.tuples(cells, cells), max_size=8),
    st.sampled_from([(",", csv.QUOTE_MINIMAL), (";", csv.QUOTE_MINIMAL), ("\t", csv.QUOTE_ALL)]),
    st.integers(1, 40),
)
def test_what_csv_writes_is_read_wherever_passages_end(table, dialect, size):
    writer = csv.writer(text := io.StringIO(), delimiter=dialect[0], quoting=dialect[1])
    writer.writerows([("id", "text"), *table])
    assert [tuple(cells) for _, cells in rows(text.getvalue(), size)] == table


def test_rows_know_their_lines():
    text = 'A title\n\nid,text\n1,"two\n\nparagraphs"\n,\n2,5" disk\n'
    assert rows(text) == [(4, ["1", "two\n\nparagraphs"]), (8, ["2", '5" disk'])]


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ('"Go," he said.', '"Go," he said.'),
        ('"Never closed', '"Never closed'),
        ('"""Go,"" he said."', '"Go," he said.'),
        ('"two\nlines"', "two\nlines"),
    ],
)
def test_between_tabs_quotes_may_be_text(written, meant):
    assert [cells[1] for _, cells in rows(f"id\ttext\n1\t{written}\n2\tb\n")] == [meant, "b"]


def test_one_column_is_csv():
    assert rows('text\n"Yes, he said."\n"""No"""\n') == [(2, ["Yes, he said."]), (3, ['"No"'])]


def test_backslashes_escape_quotes_only_as_r_writes_them():
    assert rows('"id"\t"text"\n1\t"\\"Go\\", he said"\n')[0][1][1] == '"Go", he said'
    assert rows('id,text\n1,"print(\\""\n)"\n')[0][1][1] == 'print(\\"\n)'


@pytest.mark.parametrize("row", ['2,"open\n3,b\n', '2,"a" b\n'])
def test_a_bad_quote_names_its_row(row):
    with pytest.raises(InputError, match=r"table, line 3: .*quotes"):
        rows(f"id,text\n1,a\n{row}")
