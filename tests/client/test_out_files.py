"""`--out`, read back by pandas, R and openpyxl with their default settings."""

import json
import shutil
import subprocess

import openpyxl
import pandas as pd
import pytest
from typer.testing import CliRunner

from headcount.cli.main import app
from headcount.cli.output.table_files import write_table
from headcount_common.errors import HeadcountError
from headcount_service.indexing import BuildSettings, import_counts
from tests.project.test_command_line import commands

PLAIN = ['"', '" a "', "a , b", "it's", "#", "\\", '\\"', "café", "水車", "_x0041_", "&<b>", "a ;"]
RETYPED = ["NA", "007", "=1", "1/2", "TRUE", "#N/A", "1e5"]
ROWS = {ngram: count for count, ngram in enumerate(PLAIN + RETYPED, 1)}
READERS = {
    ".csv": pd.read_csv,
    ".tsv": pd.read_table,
    ".parquet": pd.read_parquet,
    ".xlsx": pd.read_excel,
}
COLUMNS = {"ngram": str, "count": int}


def run(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(scope="module")
def counts(tmp_path_factory):
    path = tmp_path_factory.mktemp("out") / "rows.txt"
    path.write_text("".join(f"{ngram}\t{count}\n" for ngram, count in ROWS.items()), "utf-8")
    return path


@pytest.fixture(scope="module")
def index(counts):
    import_counts([counts], counts.with_name("index"), BuildSettings(complete=True))
    return counts.with_name("index")


@pytest.mark.parametrize("suffix", READERS)
def test_pandas_reads_an_export_whole(index, tmp_path, suffix):
    result = run("export", index, "--out", out := tmp_path / f"rows{suffix}")
    frame = READERS[suffix](out)
    assert (result.stdout, list(frame), len(frame)) == ("", ["ngram", "count"], len(ROWS))
    read = dict(frame.itertuples(index=False))
    assert all(read[ngram] == ROWS[ngram] for ngram in PLAIN)
    if suffix != ".parquet":
        read = dict(READERS[suffix](out, keep_default_na=False).itertuples(index=False))
    assert read == ROWS
    assert ("SV can't mark" in result.stderr) == (suffix in (".csv", ".tsv"))


@pytest.mark.parametrize("suffix", READERS)
def test_an_export_imports_as_it_was(index, tmp_path, suffix):
    run("export", index, "--out", out := tmp_path / f"rows{suffix}")
    run("import", out, "--out", tmp_path / "copy")
    assert run("export", tmp_path / "copy").stdout == run("export", index).stdout


def test_a_tsv_export_keeps_its_lower_bounds(tmp_path):
    (rows := tmp_path / "rows.txt").write_text('big "\t05\nbig dog\t01\n')
    run("import", rows, "--out", tmp_path / "short")
    run("export", tmp_path / "short", "--out", out := tmp_path / "rows.tsv")
    assert out.read_text() == 'ngram\tcount\tat_least\n"big """\t5\tTRUE\nbig dog\t1\tTRUE\n'
    run("import", out, "--out", tmp_path / "copy")
    assert run("export", tmp_path / "copy").stdout == rows.read_text()


def test_r_reads_a_csv_whole(index, tmp_path, monkeypatch):
    if not shutil.which("Rscript"):
        pytest.skip("needs R")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
    run("query", "*", "* * *", "--top", 99, "--counts", index, "--out", tmp_path / "t.csv")
    script = """t <- read.csv("t.csv")
        stopifnot(names(t)[1] == "pattern", is.logical(t$at_least), is.numeric(t$count))
        writeLines(paste(t$filler, t$filler_count, sep = "\\t"))"""
    printed = subprocess.check_output(["Rscript", "-e", script], cwd=tmp_path, encoding="utf-8")
    read = dict(line.split("\t") for line in printed.splitlines())
    assert read == {ngram: str(count) for ngram, count in ROWS.items() if ngram != "a ;"}


@pytest.mark.parametrize("suffix", READERS)
def test_query_and_sweep_write_one_kind_of_row(counts, index, tmp_path, suffix):
    patterns, out = tmp_path / "patterns.txt", tmp_path / f"answers{suffix}"
    patterns.write_text("a * b\ncafé\nnothing\n", "utf-8")
    for command in (
        ["query", "--counts", index, "--file", patterns],
        ["sweep", patterns, counts, "--complete"],
    ):
        run(*command, "--out", out)
        frame = READERS[suffix](out)
        assert frame.pop("error").isna().all()
        assert frame.to_dict("list") == {
            "pattern": ["a * b", "café", "nothing"],
            "count": [3, 8, 0],
            "at_least": [False] * 3,
        }
        run(*command, "--out", out, "--top", 2)
        frame = READERS[suffix](out).fillna("")
        assert frame[["filler", "filler_count"]].values.tolist() == [[",", 3], ["", 8], ["", ""]]


def test_lower_bounds_are_marked(tmp_path):
    rows, patterns, out = tmp_path / "2gm-0000", tmp_path / "patterns.txt", tmp_path / "t.csv"
    rows.write_text("a b\t40\n")
    patterns.write_text("a b\na *\na c\n")
    run("import", rows, "--format", "web1t", "--out", tmp_path / "web")
    for command in (
        ["query", "--counts", tmp_path / "web", "--file", patterns],
        ["sweep", patterns, rows, "--format", "web1t"],
    ):
        run(*command, "--top", 1, "--out", out)
        marks = pd.read_csv(out, dtype=str).fillna("")[["at_least", "filler_at_least"]]
        assert marks.values.tolist() == [["FALSE", "FALSE"], ["TRUE", "FALSE"], ["TRUE", ""]]


def test_a_workbook_has_text_cells_and_rounds_nothing(tmp_path):
    texts = [*RETYPED, "a\x01"]
    write_table(tmp_path / "t.xlsx", COLUMNS, [(texts, [10**15 - 1] * 7 + [2**63 - 1])], 8)
    _, *rows = openpyxl.load_workbook(tmp_path / "t.xlsx").active.rows
    assert [(text.value, text.data_type) for text, _ in rows] == [
        (text, "s") for text in [*RETYPED, "a_x0001_"]
    ]
    assert [count.value for _, count in rows[-2:]] == [10**15 - 1, str(2**63 - 1)]


@pytest.mark.parametrize("suffix", READERS)
def test_no_rows_still_give_a_header(tmp_path, suffix):
    write_table(tmp_path / f"t{suffix}", COLUMNS, [], 0)
    assert list(READERS[suffix](tmp_path / f"t{suffix}")) == ["ngram", "count"]


def interrupted():
    yield ["a"], [1]
    raise HeadcountError("the index is damaged")


@pytest.mark.parametrize(
    ("name", "batches", "rows", "cause"),
    [
        *((f"t{suffix}", interrupted, 2, "damaged") for suffix in READERS),
        ("t.xlsx", list, 1_048_576, "a spreadsheet holds 1,048,575"),
        ("t.xlsx", lambda: [(["a" * 32_768], [1])], 1, "32,767 characters"),
    ],
)
def test_a_failure_leaves_the_earlier_file_alone(tmp_path, name, batches, rows, cause):
    (tmp_path / name).write_text("earlier")
    with pytest.raises(HeadcountError, match=cause):
        write_table(tmp_path / name, COLUMNS, batches(), rows)
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {name: "earlier"}


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["t.xls"], "must end in"),
        (["none/t.csv"], "no folder"),
        (["patterns.csv"], "would replace the input"),
        (["t.csv", "--json"], "not both"),
    ],
)
def test_a_bad_destination_is_refused_before_the_work(tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "patterns.csv").write_text("a\n")
    with pytest.raises(HeadcountError, match=cause):
        run("sweep", "patterns.csv", "no-such-counts", "--out", *options)


def test_no_command_takes_the_last_of_two_indexes(index):
    taking = [path for path, command in commands() if "counts" in {p.name for p in command.params}]
    assert len(taking) > 5
    for path in set(taking) - {("compare",)}:
        result = run(*path, "--counts", "a", "--counts=b")
        assert (result.exit_code, "--counts may be given only once" in result.stderr) == (2, True)
    assert (
        json.loads(run("query", "--json", "--counts", index, "--", "--counts").stdout)["count"] == 0
    )
