"""A table in, and the same table out with answers beside it. A bad row costs only itself."""

import csv
import datetime
import json
import sys
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pytest
from pyarrow import parquet

from tests.text.reading import workbook

SENTENCES = ["the old mill", "the old man", "the older man", "an old mill"]
TOO_LONG = " ".join(["the"] * 300)
HEADER = ["id", "Phrase", "count", "=remark"]
ROWS = [
    ["007", "the old", "1", "=1+1"],
    ["010", "", "2", 'a, "b"\nc'],
    ["NA", TOO_LONG, "3", "café"],
    ["007", " old  *", " 4 ", ""],
    ["1e5", "absent", "5", "#N/A"],
]
COUNTS = [2, None, None, 3, 0]


@pytest.fixture(scope="module")
def index(make_index):
    return make_index(SENTENCES, keep_text=True, order=3)


@pytest.fixture
def counts_file(headcount, index, tmp_path):
    (tmp_path / "counts.txt").write_text(headcount("export", index).out)
    return tmp_path / "counts.txt"


def save(path, rows, above="", **dialect):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for number, row in enumerate(rows, 1):
            for place, text in enumerate(row, 1):
                book.active.cell(number, place, text).data_type = "s"
        book.save(path)
    elif path.suffix == ".parquet":
        pd.DataFrame(rows[1:], columns=rows[0]).to_parquet(path)
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            file.write(above)
            csv.writer(file, **dialect).writerows(rows)
    return path


def load(path):
    """Every cell as text."""
    if path.suffix == ".xlsx":
        cells = list(openpyxl.load_workbook(path).active.rows)
        assert not {cell.data_type for row in cells for cell in row} & {"f", "e"}
        rows = [[cell.value for cell in row] for row in cells]
    elif path.suffix == ".parquet":
        table = parquet.read_table(path)
        rows = [table.column_names, *(row.values() for row in table.to_pylist())]
    else:
        with path.open(encoding="utf-8-sig", newline="") as file:
            rows = list(csv.reader(file, delimiter="," if path.suffix == ".csv" else "\t"))
    return [["" if cell is None else str(cell) for cell in row] for row in rows]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".parquet", ".xlsx"])
@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("in.csv", {}),
        ("in.csv", {"above": "\ufeffStimuli, second draft\r\n\r\n", "delimiter": ";"}),
        ("in.csv", {"quoting": csv.QUOTE_ALL}),
        ("in.tsv", {"delimiter": "\t"}),
        ("in.parquet", {}),
        ("in.xlsx", {}),
    ],
)
def test_the_same_rows_come_back(headcount, index, tmp_path, name, form, suffix):
    table, out = save(tmp_path / name, [HEADER, *ROWS], **form), tmp_path / f"out{suffix}"
    done = headcount("query", "--file", table, "--field", "phrase", "--counts", index, "--out", out)
    assert done.error == "headcount: 2 of 5 rows failed"
    assert "'count' is taken, so your column is called 'input_count'" in done.err
    header, *rows = load(out)
    assert header[:4] == ["id", "Phrase", "input_count", "=remark"]
    assert header[4:] == ["pattern", "count", "at_least", "error"]
    assert [row[:4] for row in rows] == ROWS
    assert [row[5] for row in rows] == ["2", "", "", "3", "0"]
    assert [row[7][:10] for row in rows] == ["", "the row ha", "the patter", "", ""]


def test_a_pipe_and_json_have_the_rows_too(headcount, index, counts_file, tmp_path):
    table = save(tmp_path / "in.csv", [HEADER, *ROWS])
    for command in ["query", "--counts", index, "--file", table], ["sweep", table, counts_file]:
        done = headcount(*command, "--field", "Phrase")
        rows = [line.split("\t") for line in done.out.splitlines()]
        assert [(row[0], row[5]) for row in rows] == [
            (row[0], "" if count is None else str(count))
            for row, count in zip(ROWS, COUNTS, strict=True)
        ]
        assert f"{table}, line 3: the row has no pattern\n{table}, line 5: " in done.err
        lines = headcount(*command, "--field", "Phrase", "--json").out.splitlines()
        objects = list(map(json.loads, lines))
        assert [list(fields.values())[:4] for fields in objects] == ROWS
        assert [fields["count"] for fields in objects] == COUNTS
        assert ["error" in fields for fields in objects] == [count is None for count in COUNTS]


@pytest.mark.parametrize(
    ("command", "column", "found"),
    [
        ("collocates --top 1 --min-count 1 --left 1 --right 0", "word", [None, None, None, "the"]),
        ("compare", "count", [2, None, None, 3]),
        ("examples --top 1", "source", ["text.txt", None, None, "text.txt"]),
    ],
)
def test_the_other_commands(headcount, index, tmp_path, command, column, found):
    table, out = save(tmp_path / "in.csv", [HEADER, *ROWS]), tmp_path / "out.parquet"
    command = *command.split(), "--file", table, "--field", "phrase", "--counts", index
    assert headcount(*command, "--out", out).error == "headcount: 2 of 5 rows failed"
    objects = list(map(json.loads, headcount(*command, "--json").out.splitlines()))
    for rows in parquet.read_table(out).to_pylist(), objects:
        assert [list(row.values())[:4] for row in rows] == ROWS
        assert [row[column] for row in rows[:4]] == found
        assert [bool(row.get("error")) for row in rows] == [count is None for count in COUNTS]
    piped = headcount(*command).out.splitlines()
    assert [line.split("\t")[0] for line in piped] == [row[0] for row in ROWS]


def test_later_pages_of_examples_stay_with_their_row(headcount, index, tmp_path, monkeypatch):
    monkeypatch.setattr("headcount.cli.examples._EXAMPLES_A_REQUEST", 1)
    table = save(tmp_path / "in.csv", [HEADER, *ROWS])
    piped = headcount("examples", "--all", "--file", table, "--field", "phrase", "--counts", index)
    numbers = [int(line.split("\t")[2]) for line in piped.out.splitlines()]
    assert numbers == [1, 1, 2, 3, 4, 4, 4, 5]


def test_parquets_types_are_kept(headcount, index, tmp_path):
    moment = datetime.datetime(2020, 5, 1, 12, tzinfo=datetime.UTC)
    table = pa.table(
        {
            "pattern": pa.array(["the old", None]).dictionary_encode(),
            "small": pa.array([7, None], pa.int8()),
            "large": [2**62, -(2**62)],
            "price": [Decimal("1.10"), None],
            "share": [0.5, float("inf")],
            "day": [moment.date(), datetime.date(1789, 7, 14)],
            "moment": pa.array([moment, None], pa.timestamp("ns", "UTC")),
            "tags": [["a", "b"], None],
            "is_filler": [True, None],
            "nothing": [None, None],
        }
    )
    parquet.write_table(table, path := tmp_path / "in.parquet")
    command = "query", "--file", path, "--field", "pattern", "--counts", index
    for suffix in "parquet", "xlsx", "csv":
        assert "1 of 2" in headcount(*command, "--out", tmp_path / f"out.{suffix}").error
    written = parquet.read_table(tmp_path / "out.parquet")
    assert written.drop_columns(["count", "at_least", "error"]) == parquet.read_table(path)
    _, first, second = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    assert first[1:6] == (7, str(2**62), 1.1, 0.5, datetime.datetime(2020, 5, 1))
    assert first[6:9] == (str(moment), '["a", "b"]', True) and second[4:6] == ("inf", "1789-07-14")
    assert load(tmp_path / "out.csv")[1][1:6] == ["7", str(2**62), "1.10", "0.5", "2020-05-01"]
    assert json.loads(headcount(*command, "--json").out.splitlines()[0])["tags"] == ["a", "b"]


def test_a_sheets_types_are_kept(headcount, index, tmp_path):
    day = datetime.datetime(2020, 5, 1)
    rows = [["Title"], ["n", "word", "day", "mixed"], [1, "old", day, "007"], [2.5, True, None, 7]]
    (path := tmp_path / "in.xlsx").write_bytes(workbook(notes=[["x"]], words=rows))
    command = "query", "--file", path, "--field", "word", "--counts", index, "--out"
    assert "line 4: the cell holds True, not text" in headcount(*command, tmp_path / "t.xlsx").err
    written = openpyxl.load_workbook(tmp_path / "t.xlsx").active.values
    assert [list(row[:4]) for row in written] == rows[1:]
    headcount(*command, tmp_path / "t.parquet")
    assert parquet.read_table(
        tmp_path / "t.parquet", columns=["n", "day", "mixed"]
    ).to_pydict() == {
        "n": [1, 2.5],
        "day": [day.date(), None],
        "mixed": ["007", "7"],
    }


@pytest.mark.parametrize("name", ["in.csv", "in.xlsx", "in.parquet"])
def test_the_columns_are_listed_where_none_or_another_is_named(headcount, index, tmp_path, name):
    command = "query", "--counts", index, "--file", save(tmp_path / name, [HEADER, ROWS[0]])
    for refusal in headcount(*command).error, headcount(*command, "--field", "frase").error:
        assert (
            "'id', 'Phrase', 'count', '=remark'. Name that of the patterns with --field" in refusal
        )


def test_spaces_before_a_cells_quotes_are_no_part_of_it(headcount, index, tmp_path):
    table, out = tmp_path / "in.csv", tmp_path / "out.csv"
    table.write_text('left, phrase, right\n "a, ""b""", "the old", c, \n')
    headcount("query", "--file", table, "--field", "phrase", "--counts", index, "--out", out)
    assert load(out)[1][:5] == ['a, "b"', "the old", " c", "the old", "2"]


def test_a_table_without_a_header_or_without_rows(headcount, index, tmp_path):
    command = "query", "--counts", index, "--file", tmp_path / "in.csv", "--field"
    save(tmp_path / "in.csv", [["1", "the old"], ["2"]])
    assert headcount(*command, 2).out == "1\tthe old\tthe old\t2\n2\t\t\t\n"
    save(tmp_path / "in.csv", [["pattern", "a", "a"]])
    assert not headcount(*command, "pattern", "--out", tmp_path / "out.csv").error
    assert load(tmp_path / "out.csv") == [["pattern", "a", "input_a", "count", "at_least", "error"]]


def test_fillers_and_variants_together(headcount, index, counts_file, tmp_path, monkeypatch):
    (listed := tmp_path / "patterns.txt").write_text(f"old* *\nabsent *\n{TOO_LONG}\n")
    for command in ["query", "--counts", index, "--file", listed], ["sweep", listed, counts_file]:
        command += ["--top", 1, "--variants", 2]
        assert headcount(*command).out.splitlines() == [
            "old* *\t4",
            "old* *\t2\told mill",
            "old* *\t3\t\told *",
            "old* *\t1\t\tolder *",
            "absent *\t0",
            f"{TOO_LONG}\t",
        ]
        fields = json.loads(headcount(*command, "--json").out.splitlines()[0])
        assert (fields["distinct"], fields["top"]) == (3, [{"fill": ["old", "mill"], "count": 2}])
        assert fields["distinct_variants"] == len(fields["variants"]) == 2
        headcount(*command, "--per-million", "--out", tmp_path / "out.parquet")
        written = parquet.read_table(tmp_path / "out.parquet").to_pydict()
        assert written["count"] == [4, 4, 4, 0, None]
        assert written["filler"] == ["old mill", None, None, None, None]
        assert written["variant_per_million"] == [None, 250_000, 1e6 / 12, None, None]
        with monkeypatch.context() as terminal:
            terminal.setattr(sys.stdout, "isatty", lambda: True)
            shown = [" ".join(line.split()) for line in headcount(*command).out.splitlines()]
        assert shown[1:5] == ["3 75.0% old *", "1 25.0% older *", "filled by", "2 50.0% old mill"]
        assert shown[-1].startswith("the pattern has")


def test_variants_that_nobody_asked_for_stop_no_count(headcount, index, monkeypatch):
    monkeypatch.setenv("HEADCOUNT_MAX_FILLERS", "1")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    done = headcount("query", "the old", "old*", "--counts", index)
    assert not done.error and done.out.split() == ["2", "the", "old", "4", "old*"]
