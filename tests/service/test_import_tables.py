"""Count tables as Excel, R and pandas write them."""

import datetime
import io
import random
import shutil
import subprocess
import zipfile
from collections import Counter
from decimal import Decimal
from functools import partial

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

from headcount_common.errors import HeadcountError, InputError
from headcount_service.indexing import BuildSettings, Format, import_counts
from headcount_service.read.inputs import find_inputs, read_pieces
from tests.service.brute_force import stored
from tests.service.test_build import HEADCOUNT

TWO = {"old mill": 900, "river": 40}
AWKWARD = {
    "of the": 100_000,
    '"': 7,
    '" yes , he said "': 6,
    "NA": 5,
    "007": 4,
    "\\": 3,
    "a ; b | c": 3,
    "café x\u00a0y": 2,
    "count": 1,
}


@pytest.fixture
def read(tmp_path):
    """A file's rows as the importer reads them. `read.remarks` is what it said."""

    def read_file(content, **options):
        path = tmp_path / "table"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        counts, read_file.remarks = Counter(), []
        [file] = find_inputs([path], Format.TSV)
        # All the pieces are cut before any is parsed, and they are parsed in any order.
        for piece in reversed(
            list(read_pieces(file, BuildSettings(**options).reading(Format.TSV)))
        ):
            lines = piece()
            words = iter(lines.words.strings())
            for length, count in zip(lines.lengths.tolist(), lines.counts.tolist(), strict=True):
                counts[" ".join(next(words) for _ in range(length))] += count
            read_file.remarks += [remark.text for remark in lines.remarks]
        return counts

    return read_file


def written(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    return written(book.save)


def parquet(**columns):
    return written(lambda file: pyarrow.parquet.write_table(pa.table(columns), file))


@pytest.mark.parametrize(
    "text",
    [
        "ngram,freq\nold mill,900\nriver,40\n",
        "old mill,900\nriver,40",
        '"old mill"\t900\n"river"\t40\n',
        '"ngram"\t"n"\n"old mill"\t900\n"river"\t40\n',
        '"ngram", "n" \n"old mill", "900" \n"river", "40" \n',
        "\ufeffsep=;\r\nN-gram;Count;;\r\nold mill;900;;\r\n;;;\r\nriver;40;;\r\n",
        "Frequency\nTop 100, by count\n\nRank|Phrase|Frequency\n1|old mill|900\n2|river|40\n",
        "count\tngram\n900\told mill\n40\triver\n",
        "ngram\t\tcount\nold mill\t900\nriver\t\t40\n",
        "N,Word,Freq.,%\n1,old mill,900,0.96\n2,river,40,0.04\n",
        "ngram,n,freq\nold mill,2,900\nriver,1,40\n",
        "word,count,freq\nold mill,900,0.96\nriver,40,0.04\n",
        "feature,frequency,rank,docfreq,group\nold mill,900,1,3,all\nriver,40,2,1,all\n",
        "word,pos,n\nold mill,NN,900\nriver,NN,30\nriver,VB,10\n",
        "ngram,2019,2020,total\nold mill,800,100,900\nriver,0,40,40\n",
        'note,ngram,count\n"seen\nthere, 3 times",old mill,900\n,river,40\n',
        "Ausdruck;Häufigkeit\nold mill;900\nriver;40\n",
        'ngram count\n"old mill" 900\nriver 40\n',
        ",word,n\nold mill,old mill,900\nriver,river,40\n",
        "('old', 'mill')\t900\n('river',)\t40\n",
        "ngram,count\n['old' 'mill'],900\n['river'],40\n",
        "Unnamed: 0,ngram,count\n7,old mill,900\n3,river,40\n",
        "ngram,count\n\"('old', 'mill')\",900\n\"('river',)\",40\n",
    ],
)
def test_a_table_is_read_by_its_header(read, text):
    assert read(text) == TWO
    assert len(read.remarks) == 1


def test_tuples_may_hold_either_kind_of_quote(read):
    counts = {("do", "n't"): 5, ("'s", "a"): 4, ('"', "\\"): 3, ("'\"", ","): 2}
    table = pd.DataFrame(counts.items(), columns=["ngram", "n"]).to_csv()
    assert read(table) == {" ".join(words): count for words, count in counts.items()}


def test_the_numbers_that_pandas_gives_two_columns_are_not_taken_for_a_row(read):
    frame = pd.DataFrame(TWO.items())
    for table in frame.to_csv(index=False), written(partial(frame.to_excel, index=False)):
        with pytest.raises(InputError, match="--words 0 --count 1; for a row, --words 1 --count 2"):
            read(table)
        assert read(table, words=("0",), count="1") == TWO
        assert read(table, words=("1",), count="2") == TWO | {"0": 1}
    plain = frame.to_csv(index=False, sep="\t")
    assert read(plain) == TWO | {"0": 1}
    assert "--words 0 --count 1" in read.remarks[0]
    assert read(plain, words=("0",), count="1") == TWO


def test_a_row_of_totals_is_no_word(read):
    long = "".join(f"w{number}\t2\n" for number in range(50_000))
    for table in (
        "word,n\nold mill,900\nriver,40\nTotal,940\n",
        workbook(pivot=[["word", "n"], *TWO.items(), ["Grand Total", 940]]),
        f"{long}TOTAL\t100000\n",
    ):
        with pytest.raises(InputError, match="totals the others"):
            read(table)
    assert read("old mill\t900\nriver\t40\nTotal\t2000\n") == TWO | {"Total": 2000}
    assert read("Total\t940\nold mill\t900\nriver\t40\n") == TWO | {"Total": 940}
    assert read(f"{long}Total\t2\n")["Total"] == 2


def test_it_says_which_columns_it_took(read):
    assert read("rank\tword2\tword1\tn\n1\tmill\told\t900\n") == {"old mill": 900}
    assert read.remarks == [
        "words from columns 'word1', 'word2', counts from column 'n'; left out 'rank'"
    ]


@pytest.mark.parametrize(
    ("text", "words", "count"),
    [
        ("1\told mill\t900\n2\triver\t40\n", ("2",), "3"),
        ("1\told mill\t900\n2\triver\t40\n", (), "3"),
        ("900,old mill\n40,river\n", ("2",), "1"),
        ("    900 old mill\n     40 river\n", (), "1"),
        ("    900 old mill\n     40 river\n", ("2",), "1"),
        ("ngram,count,freq\nold mill,1,900\nriver,2,40\n", (), "FREQ"),
        ("a,b,c\nx,old mill,900\ny,river,40\n", ("b",), "c"),
        ("a,b,c\nx,old mill,900\ny,river,40\n", ("2",), "3"),
        ("word,2019,2020\nold mill,1,900\nriver,2,40\n", ("word",), "2020"),
        (",0,1\n0,old mill,900\n1,river,40\n", ("0",), "1"),
    ],
)
def test_columns_by_name_or_number(read, text, words, count):
    with pytest.raises(InputError, match=r"line 1: .*--words.*--count"):
        read(text.replace(",0,1", ",a,b"))
    assert read(text, words=words, count=count) == TWO


@pytest.mark.parametrize(
    "text",
    [
        "1\tthe\n2\triver\n",
        "word,rank\nthe,1\nriver,2\n",
        "rank,count\n1,900\n2,40\n",
        "word,next,count\nold,mill,900\n",
        "first,second,count\nold,mill,900\n",
        "bigram,word1,word2,n\nold mill,old,mill,900\n",
        "the,900,3\nriver,40,2\n",
    ],
)
def test_ambiguous_columns_are_asked_for(read, text):
    with pytest.raises(InputError, match=r"line 1: .*--words.*--count"):
        read(text)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("ngram,n\na,1\nb,12.5\n", {}, "line 3: .*whole number.*'12.5'"),
        ("a\t1\nb\t1e-1\n", {}, "line 2: .*whole number"),
        ("a\t1\nb\t1e999\n", {}, "line 2: .*above the limit"),
        ("ngram,n\na,NA\n", {}, "line 2: .*whole number"),
        ("ngram;n\na;1.000\n", {}, "line 2: .*thousands or decimals"),
        ("ngram,n\na,1.23457E+11\n", {}, "line 2: .*rounded"),
        ("ngram,n\na,1.2346E+11\n", {}, "line 2: .*rounded"),
        ("a\t2.14748e+09\n", {}, "line 1: .*rounded"),
        ("1 the 900\n2 river 40\n", {}, "line 1: the first column numbers the rows.*--words"),
        ("prefix,word,n\nof the,mill,5\n", {}, "which columns hold the words"),
        ("word,,n\nold,mill,5\n", {}, "which columns hold the words"),
        ("ngram,n\na,1\n,2\n", {}, "line 3: column 'ngram' is empty"),
        ("w1,w2,n\na,b,1\nc,,2\n", {}, "line 3: column 'w2' is empty"),
        ("ngram,n\na,1,000\nb,2,000\n", {}, "line 2: .*3 cells"),
        ("ngram,n,rank\na,900,1\nb,4", {}, "line 3: .*2 cells"),
        ('ngram,n\n" a,3\nb ",4\n', {}, "line 2: .*line end"),
        ('ngram,n\na,1\n"b,3\nc,4\n', {}, "line 3: .*quotes"),
        ("ngram,n\n\na,1\n\nb c d e f g h i j,2\n", {}, "line 5: .*over 8 words"),
        ("a,5\nngram,n\nb,1\n", {}, "line 1: .*reads as data"),
        ("a,NA\nb,1\n", {"words": ("1",), "count": "2"}, "line 1: .*reads as data"),
        ("ngram,n\na,1\n", {"count": "freq"}, "line 1: no column is 'freq'.*1 'ngram', 2 'n'"),
        ("ngram,n\na,1\n", {"count": "3"}, "line 1: no column is '3'"),
        ("ngram,n\na,1\n", {"words": ("n",), "count": "2"}, "same column twice"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0", {}, "xls workbook.*save the table as"),
    ],
)
def test_a_bad_table_names_line_and_cause(read, text, options, message):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_columns_are_for_tables_only():
    with pytest.raises(HeadcountError, match="leave out --format books"):
        BuildSettings(count="2").reading(Format.BOOKS)


@pytest.mark.parametrize("header", ["", "ngram\tcount\n"])
@pytest.mark.parametrize(
    "counts",
    [
        {'"': 5, "the": 3, 'said "': 4},
        {'" "': 2},
        {'" , "': 2, "a": 1},
        {'"hello"': 2, "a": 1},
        {'""': 2, '""""': 1},
        {'"of': 1, '"of the"': 1},
        {"PAR1": 1, "1,2": 3},
        AWKWARD,
    ],
)
def test_in_plain_rows_a_quote_is_a_word(read, header, counts):
    assert read(header + "".join(f"{ngram}\t{n}\n" for ngram, n in counts.items())) == counts


PANDAS = {
    "csv": lambda table, file: table.to_csv(file),
    "tabs": lambda table, file: table.to_csv(file, sep="\t", index=False),
    "bare tabs": lambda table, file: table.to_csv(file, sep="\t", index=False, header=False),
    "floats": lambda table, file: table.astype({"n": float}).to_csv(file, sep=";", decimal=","),
    "unnamed": lambda table, file: table.set_axis([0, 1], axis=1).to_csv(file),
    "series": lambda table, file: pd.Series(AWKWARD).to_csv(file),
    "xlsx": lambda table, file: table.to_excel(file, startrow=2, startcol=1),
    "parquet": lambda table, file: table.sort_values("n").to_parquet(file),
    "indexed": lambda table, file: table.astype({"n": float}).set_index("ngram").to_parquet(file),
}


@pytest.mark.parametrize("write", PANDAS.values(), ids=PANDAS)
def test_tables_from_pandas(read, write):
    table = pd.DataFrame(AWKWARD.items(), columns=["ngram", "n"])
    assert read(written(lambda file: write(table, file))) == AWKWARD


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_tables_from_r(read, tmp_path):
    counts = {ngram: n for ngram, n in AWKWARD.items() if ngram.isascii()}
    (tmp_path / "rows").write_text("".join(f"{ngram}\t{n}\n" for ngram, n in counts.items()))
    script = r"""
        t <- read.delim("rows", header=FALSE, quote="", na.strings="", col.names=c("ngram", "n"),
                        colClasses=c("character", "numeric"))
        write.csv(t, "1.out"); write.csv2(t, "2.out"); write.table(t, "3.out")
        write.table(t, "4.out", sep="\t"); write.table(t, "5.out", sep="\t", quote=FALSE)
        write.table(t, "6.out", sep="\t", row.names=FALSE, col.names=FALSE)
        write.table(t, "7.out", sep=",", row.names=FALSE)
        write.csv(setNames(t$n, t$ngram), "8.out"); write.table(setNames(t$n, t$ngram), "9.out")
        write.csv(table(rep(t$ngram, t$n), exclude=NULL), "10.out")
    """
    (tmp_path / "write.R").write_text(script)
    subprocess.run(["Rscript", "write.R"], cwd=tmp_path, check=True)
    assert "1e+05" in (tmp_path / "1.out").read_text()
    for number in range(1, 11):
        assert read((tmp_path / f"{number}.out").read_bytes()) == counts, number


@pytest.mark.parametrize("delimiter", ",\t")
def test_a_long_table_whose_quotes_come_late(read, delimiter):
    counts = {f"word {n}": n + 1 for n in range(40_000)} | AWKWARD
    table = pd.DataFrame(counts.items(), columns=["ngram", "count"])
    assert read(table.to_csv(sep=delimiter, index=False)) == counts


def test_a_workbook_as_people_keep_one(read):
    rows = [["Counts from our corpus"], [], ["Phrase", "Count", "Seen"], ["old mill", 900.0]]
    rows += [[], [1990, "40", datetime.date(2020, 1, 2)]]
    assert read(workbook(About=[["By us"]], Counts=rows)) == {"old mill": 900, "1990": 40}
    assert read.remarks[0].startswith("sheet 'Counts': words from column 'Phrase'")


def test_a_workbook_that_understates_its_size_is_read_whole(read):
    source = zipfile.ZipFile(io.BytesIO(workbook(Counts=[["ngram", "n"], *TWO.items()])))
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as changed:
        for name in source.namelist():
            changed.writestr(name, source.read(name).replace(b'"A1:B3"', b'"A1:B2"'))
    assert read(buffer.getvalue()) == TWO


def test_parquet_types(read):
    content = parquet(
        tokens=[["old", "mill"], ["river"]],
        count=[Decimal(900), Decimal(40)],
        day=[datetime.date(2020, 1, 2)] * 2,
    )
    assert read(content) == TWO
    assert read(parquet(ngram=["a"], count=[2**62 + 1])) == {"a": 2**62 + 1}


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: workbook(A=[["a", 1]], B=[["b", 1]]), "sheets 'A' and 'B'"),
        (lambda: workbook(A=[["a", 1], [datetime.date(2020, 1, 2), 1]]), "line 2: .*2020-01-02"),
        (lambda: workbook(A=[["a", 1], [True, 1]]), "line 2: .*True, not text"),
        (lambda: workbook(A=[["a", 1], ["#NAME?", 1]]), "line 2: .*error #NAME"),
        (lambda: workbook(A=[["a", 1], ["=b", 1]]), "line 2: .*formula"),
        (lambda: parquet(ngram=["a", None], n=[1, 2]), "line 2: .*empty"),
        (lambda: parquet(ngram=["a", "b"], n=[1, 2.5]), "line 2: .*whole number"),
        (lambda: parquet(ngram=["a"], n=[2.0**53]), "line 1: .*too large to be exact"),
        (
            lambda: parquet(ngram=["a"], n=pa.array([2.0**25], pa.float32())),
            "too large to be exact",
        ),
        (lambda: parquet(ngram=["a"], n=[3], freq=[4]), "--words.*--count"),
        (
            lambda: written(partial(pyarrow.parquet.write_table, pa.table([[1], [2]], ["n", "n"]))),
            "same name",
        ),
    ],
)
def test_a_typed_cell_that_has_lost_its_text_is_refused(read, make, message):
    with pytest.raises(InputError, match=message):
        read(make())


def test_a_damaged_workbook_is_refused_or_read_whole(read):
    counts = {f"word {n}": n + 1 for n in range(300)}
    content, refused = workbook(Counts=[["ngram", "n"], *counts.items()]), 0
    for place in random.Random(0).sample(range(len(content)), 40):
        try:
            assert (
                read(content[:place] + bytes([content[place] ^ 85]) + content[place + 1 :])
                == counts
            )
        except InputError:
            refused += 1
    assert refused > 10


@pytest.mark.parametrize("make", [lambda: workbook(A=TWO.items()), lambda: parquet(w=["a"], n=[1])])
def test_a_table_that_is_cut_short_is_refused(read, make):
    with pytest.raises(InputError, match="damaged or cut short"):
        read(make()[:-30])


def test_workers_share_a_table(tmp_path):
    counts = {f'" word {n}': n + 1 for n in range(60_000)}
    table = pd.DataFrame(counts.items(), columns=["ngram", "count"]).assign(note="two\nlines")
    table.to_csv(tmp_path / "counts.csv")
    said = []
    import_counts(
        [tmp_path / "counts.csv"], tmp_path / "index", BuildSettings(workers=2), report=said.append
    )
    assert stored(tmp_path / "index") == {tuple(g.split()): n for g, n in counts.items()}
    assert [line.partition(": ")[0] for line in said] == [str(tmp_path / "counts.csv")]


def test_the_command_takes_columns(tmp_path):
    done = subprocess.run(
        [*HEADCOUNT, "import", "-", "--words", "2, 3", "--count", "4", "--out", tmp_path / "index"],
        input="1\told\tmill\t900\n2\tthe\triver\t40\n",
        capture_output=True,
        text=True,
    )
    assert "standard input: words from columns 2, 3, counts from column 4" in done.stderr
    assert stored(tmp_path / "index") == {("old", "mill"): 900, ("the", "river"): 40}


@pytest.mark.parametrize("suffix", ["", ".csv", ".parquet", ".xlsx"])
def test_an_export_imports_as_it_was(imported, read, tmp_path, suffix):
    odd = ["=1", "+1", "-", "@a", "'", "'a", "#N/A", "TRUE", "1/2", "1e5", "_x000D_", "a\x01", '""']
    counts = AWKWARD | dict.fromkeys(odd, 2) | {"ngram": 2**60 + 1}
    index = imported("".join(f"{ngram}\t{n}\n" for ngram, n in counts.items())).folder
    out = tmp_path / f"out{suffix}"
    command = [*HEADCOUNT, "export", index, *(["--out", out] if suffix else [])]
    piped = subprocess.run(command, capture_output=True, check=True).stdout
    assert read(out.read_bytes() if suffix else piped) == counts
