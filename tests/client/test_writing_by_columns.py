"""Tables are written a column at a time, and read back by programs that know nothing of that."""

import csv
import datetime
import json
import subprocess
import sys
from decimal import Decimal

import numpy as np
import openpyxl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from headcount.cli.output.cells import written
from headcount.cli.output.table_files import write_table
from headcount_common.files import arrow_arrays
from tests.http.browser import through_libreoffice

TEXTS = ["=1+1", "007", " a ", "<&>", "_x0041_", "a\x01b", "two\nlines", "水😀", "#N/A", '"']
TYPED = [
    (True, "b"),
    (-5, "n"),
    (0.25, "n"),
    (Decimal("1.5"), "n"),
    (datetime.datetime(2020, 1, 2, 3, 4, 5), "d"),
    (datetime.time(1, 2, 3), "d"),
    (datetime.timedelta(2, 5), "d"),
]


@given(st.lists(st.none() | st.text()), st.integers(0, 3))
def test_texts_become_arrows_and_come_back(texts, skipped):
    made, texts = arrow_arrays.from_texts(texts)[skipped:], texts[skipped:]
    made.validate(full=True)
    assert made.to_pylist() == texts
    lines = "".join(f"{text or ''}\n" for text in texts)
    assert arrow_arrays.concatenated(made, "\n").decode() == lines
    there = [text for text in texts if text is not None]
    assert arrow_arrays.as_strings(made.drop_null()) == there
    has_mark = arrow_arrays.as_flags(arrow_arrays.having(made.drop_null(), "\0\n0"))
    assert has_mark.tolist() == [bool({*text} & {*"\0\n0"}) for text in there]


@pytest.mark.parametrize("figures", [[3, -1, 3, 2**62], [0.0, -0.0, 0.5, 0.0], [True, False] * 2])
def test_a_masked_figure_is_missing(figures):
    values = np.ma.MaskedArray(figures, [False, False, True, False])[::-1]
    expected = [figures[3], None, figures[1], figures[0]]
    assert arrow_arrays.from_figures(values).to_pylist() == expected
    assert written(values, repr) == list(map(repr, expected))


@pytest.mark.parametrize("late", ["b", "é"])
def test_a_byte_order_mark_comes_with_a_late_letter(tmp_path, late):
    batches = [[["a"]], [[]], [[late]], [[late]]]
    write_table(tmp_path / "t.csv", {"text": str}, batches, 3)
    expected = f'text\n"a"\n"{late}"\n"{late}"\n'.encode("utf-8" if late == "b" else "utf-8-sig")
    assert (tmp_path / "t.csv").read_bytes() == expected


@pytest.mark.slow
def test_libreoffice_reads_a_workbook_as_it_was_meant(tmp_path):
    day, numbers = datetime.date(2020, 1, 2), np.arange(len(TEXTS))
    batch = [TEXTS, numbers, numbers > 0, [day] * len(TEXTS)]
    columns = {"=text": str, "n": int, "b": bool, "day": datetime.date}
    write_table(tmp_path / "t.xlsx", columns, [batch, batch], 2 * len(TEXTS))
    in_utf_8 = "csv:Text - txt - csv (StarCalc):44,34,76"
    saved = through_libreoffice(tmp_path / "t.xlsx", in_utf_8).with_name("t.csv")
    with saved.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == list(columns)
    assert rows == 2 * [
        [text, str(n), "TRUE" if n else "FALSE", "2020-01-02"] for n, text in enumerate(TEXTS)
    ]


def test_a_workbook_keeps_types_in_any_column(tmp_path):
    as_text = [datetime.date(1800, 1, 1), float("inf"), 10**15, [1, "a"], None, ""]
    values = [value for value, _ in TYPED] + as_text * 4 + ["last"]
    columns = {f"c{number}": object for number in range(len(values))}
    write_table(tmp_path / "t.xlsx", columns, [[[value] for value in values]], 1)
    _, row = openpyxl.load_workbook(tmp_path / "t.xlsx").active.rows
    assert [(cell.value, cell.data_type) for cell in row[: len(TYPED)]] == TYPED
    texts = ["1800-01-01", "inf", str(10**15), '[1, "a"]', None, None]
    assert [cell.value for cell in row[len(TYPED) :]] == texts * 4 + ["last"]


@pytest.fixture(scope="module")
def index(make_index):
    return make_index(["the old mill", "the old man"], order=3)


@pytest.mark.parametrize("command", [["query"], ["collocates", "--min-count", 1]])
def test_json_has_null_for_what_is_no_number(headcount, index, tmp_path, command):
    nan, inf = float("nan"), float("inf")
    table = {"phrase": ["old"], "list": [[1.5, nan]], "record": [{"é": [-inf]}], "bare": [inf]}
    parquet.write_table(pa.table(table), path := tmp_path / "t.parquet")
    out = headcount(*command, "--file", path, "--field", "phrase", "--counts", index, "--json").out
    row = json.loads(out.splitlines()[0], parse_constant=pytest.fail)
    assert (row["list"], row["record"], row["bare"]) == ([1.5, None], {"é": [None]}, None)


def test_long_words_are_exported_whole(headcount, make_index):
    long = "é" * 2000
    rows = headcount("export", make_index([f"a {long}"], order=2)).out.splitlines()
    assert {f"{long}\t1", f"a {long}\t1", "a\t1"} <= set(rows)


SLOW_IMPORTS = """
import sys
from headcount.cli.main import app

def run(*arguments):
    app(arguments, standalone_mode=False)

index = sys.argv[1]
query = "query", "--file", "patterns.txt", "--top", "2", "--per-million", "--counts", index
run(*query)
assert "pyarrow" not in sys.modules
for ending in "csv", "tsv", "parquet", "xlsx":
    run(*query, "--out", f"t.{ending}")
    run("export", index, "--out", f"t.{ending}")
    run("import", f"t.{ending}", "--out", ending, "--workers", "1")
assert "pandas" not in sys.modules
"""


@pytest.mark.slow
def test_a_pipe_loads_no_pyarrow_and_a_file_no_pandas(index, tmp_path):
    (tmp_path / "patterns.txt").write_text("the *\nabsent\n")
    done = subprocess.run(
        [sys.executable, "-c", SLOW_IMPORTS, index], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
