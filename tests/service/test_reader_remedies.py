"""Each error of the readers is provoked, and then its remedy is followed."""

import gzip
import json
import re
import shlex
import shutil
import tarfile
import tomllib
import zipfile
from pathlib import Path

import pytest

from tests.service.brute_force import stored
from tests.text.reading import as_bytes, parquet, workbook
from tests.text.test_annotated import conllu, with_ids
from tests.text.test_archives import zipped

CHAT = {"messages": [{"role": "user", "content": "old mill"}]}
BOOKS = "old mill\t1990\t7\t1\n"
NO_LEMMAS = conllu("old mill", lambda word: "_")

# The file, the command, the remedy in the error, and the command that follows it.
OPTIONS = [
    (json.dumps(CHAT), "build", "'messages.content'", "build --field messages.content"),
    (
        parquet([CHAT]),
        "build --field messages",
        "'messages.content'",
        "build --field messages.content",
    ),
    ('{"text": ["old", "mill"]}', "build", "add --tokenized", "build --tokenized"),
    ("id,body\n1,old mill\n", "build", "'body'. Name the column", "build --field body"),
    ("1\told mill\n2\tno\n", "build", "give its number", "build --field 2"),
    (workbook(a=[["body"], ["old mill"]]), "build", "'body'. Name the", "build --field body"),
    (workbook(a=[["old mill"]]), "build", "give its number", "build --field 1"),
    ("old mill\n", "build --field text", "leave --field out", "build"),
    ("<doc id='1'>\nold mill\n</doc>\n", "build --field body", "only 'text'", "build --field text"),
    ("old/JJ mill/NN\n", "build --field lemma", "'word', 'tag'", "build --field word"),
    (NO_LEMMAS, "build --field lemma,upos", "'form'", "build --field form"),
    ("old mill".encode("utf-16"), "build", "--encoding utf-16", "build --encoding utf-16"),
    (b"old mill caf\xe9", "build", "--encoding", "build --encoding cp1252"),
    (b"old mill caf\xe9", "build --encoding ansi", "try latin-1", "build --encoding latin-1"),
    ("<p>old mill</p>\n", "build", "add --lines paragraphs", "build --lines paragraphs"),
    (
        "old mill 7\nno 3\n",
        "build --tokenized",
        "add --lines sentences",
        "build --tokenized --lines sentences",
    ),
    ("旧磨坊关闭了" * 3 + " old mill", "build", "pass --tokenized", "build --tokenized"),
    ("old mill 7\nno 3\n", "build", "import --format srilm", "import --format srilm"),
    ("old mill\t7\n", "build", "import --format tsv", "import --format tsv"),
    ("word,n\nold mill,7\nno,3\n", "build", "import --format tsv", "import --format tsv"),
    (BOOKS, "build", "import --format books", "import --format books"),
    ("7\told\tmill\tof\n", "build", "import --format coca", "import --format coca"),
    ("      7 old mill\n      3 no\n", "build", "import --count 1", "import --count 1"),
    ("rank,ngram,freq\n1,old mill,7\n", "build", "use `headcount import`", "import"),
    ("old mill 7\n", "import", "import --format srilm", "import --format srilm"),
    ("7 old mill\n", "import", "--count 1", "import --count 1"),
    ("The old mill shut.\n", "import", "headcount build", "build"),
    (BOOKS, "import", "import --format books", "import --format books"),
    (BOOKS, "import --format srilm", "--words and --count", "import --words 1 --count 3"),
    ("0,1\nold mill,7\n", "import", "--words 0 --count 1", "import --words 0 --count 1"),
    ("a,b,c\nold,mill,7\n", "import", "Give --words", "import --words a,b --count c"),
    (
        "1\told mill\t7\n2\tno\t3\n",
        "import --format srilm",
        "with no --format",
        "import --words 2 --count 3",
    ),
    (
        "7\told\tmill\tjj\tnn\n",
        "import --format coca",
        "with --order",
        "import --format coca --order 2",
    ),
    ("old mill" + " a" * 7 + "\t1\nold mill\t7\n", "import", "--order leaves", "import --order 2"),
    (workbook(a=[["old mill", 7]]), "import --format srilm", "leave out --format", "import"),
]

# The file's name and content, the remedy in the error, and the file once that has been done.
CHANGES = [
    ("build", '["old mill", "no"]', "jq -c '.[]'", '"old mill"\n"no"\n'),
    (
        "build",
        '{"text": "no"}\n{"text":\n"old mill"}\n',
        "jq -c .",
        '{"text":"no"}\n{"text":"old mill"}\n',
    ),
    (
        "build",
        "id,text\n0,a\n1,an old mill, no\n",
        "must be in quotes",
        'id,text\n1,"an old mill, no"\n',
    ),
    (
        "build",
        workbook(a=[["text"], ["#NAME?"]]),
        "Put ' before",
        workbook(a=[["text"], ["- old mill"]]),
    ),
    ("build", b"\xd0\xcf\x11\xe0", "as xlsx or CSV", workbook(a=[["text"], ["old mill"]])),
    (
        "build",
        conllu("a b")[:-1] + conllu("old mill"),
        "a blank line",
        conllu("a b") + conllu("old mill"),
    ),
    ("import", b"ARROW1\0\0", "CSV, xlsx or Parquet", parquet([{"ngram": "old mill", "n": 7}])),
    ("import", "old mill\t7\nno\t3\nTotal\t10\n", "move it up", "Total\t10\nold mill\t7\nno\t3\n"),
    ("import", "Top\nold mill,7\n", "remove it", "old mill,7\n"),
    ("import", "ngram;n\nold mill;1.000\n", "plain digits", "ngram;n\nold mill;1000\n"),
    (
        "import",
        workbook(a=[["no", 3]], b=[["old mill", 7]]),
        "a file of its own",
        workbook(b=[["old mill", 7]]),
    ),
]


@pytest.fixture
def run(headcount, tmp_path):
    def run_on(content, command, name="input"):
        (tmp_path / name).write_bytes(as_bytes(content))
        options = "--out", tmp_path / "index", "--workers", 1, "--overwrite"
        return headcount(*shlex.split(command), tmp_path / name, *options)

    return run_on


@pytest.mark.parametrize(("content", "wrong", "remedy", "right"), OPTIONS, ids=range(len(OPTIONS)))
def test_an_option_that_an_error_offers_works(run, tmp_path, content, wrong, remedy, right):
    assert remedy in run(content, wrong).error
    assert not run(content, right).error
    assert any(ngram[:2] == ("old", "mill") for ngram in stored(tmp_path / "index"))


@pytest.mark.parametrize(("command", "wrong", "remedy", "right"), CHANGES, ids=range(len(CHANGES)))
def test_a_change_that_an_error_asks_for_works(run, tmp_path, command, wrong, remedy, right):
    assert remedy in run(wrong, command).error
    assert not run(right, command).error
    assert ("old", "mill") in stored(tmp_path / "index")


def test_keywords_are_texts_of_their_own(run, tmp_path):
    content = '{"text": ["old", "mill"]}'
    assert "--lines sentences" in run(content, "build").error
    assert not run(content, "build --lines sentences").error
    assert ("<S>", "mill", "</S>") in stored(tmp_path / "index")


def test_a_table_of_single_words_is_saved_as_the_note_says(run, tmp_path):
    rows = [line.split("\t") for line in with_ids("{n}\t{w}").splitlines()]
    assert "as TSV" in run(workbook(a=[["id", "word"], *rows]), "build --field word").err
    assert not run(with_ids("{n}\t{w}", "id\tword"), "build --field word").error
    assert stored(tmp_path / "index")["The", "board"] == 3


def test_brackets_are_converted_as_the_error_says(run, headcount, tmp_path):
    assert "headcount trees dependencies" in run("(TOP (NP (JJ old) (NN mill)))\n", "build").error
    assert not run(headcount("trees", "dependencies", tmp_path / "input").out, "build --arcs").error
    assert stored(tmp_path / "index")["old",] == 1


@pytest.mark.parametrize(
    "table",
    ["old\xa0mill\t7\n", "ngram,n\nold\xa0mill,7\n", workbook(a=[["old\xa0mill", 7]])],
    ids=range(3),
)
def test_a_space_that_parts_no_words_is_said(run, tmp_path, table):
    assert "input: some words hold U+00A0" in run(table, "import").err
    assert stored(tmp_path / "index") == {("old\xa0mill",): 7}
    assert "U+00A0" not in run("old mill\t7\xa0000\n", "import").err
    assert stored(tmp_path / "index") == {("old", "mill"): 7000}


def test_copies_that_differ_count_both_once_renamed(headcount, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.tsv").write_text("mill\t7\n")
    (folder / "a.tsv.gz").write_bytes(gzip.compress(b"mill\t3\n"))
    command = "import", folder, "--out", tmp_path / "index"
    assert "rename one" in headcount(*command).error
    (folder / "a.tsv.gz").rename(folder / "b.tsv.gz")
    assert not headcount(*command).error
    assert stored(tmp_path / "index") == {("mill",): 10}


def test_a_partly_unpacked_archive_is_given_alone(headcount, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "all.zip").write_bytes(zipped({"a.tsv": "mill\t7\n", "b.tsv": "mill\t3\n"}))
    with zipfile.ZipFile(folder / "all.zip") as archive:
        archive.extract("a.tsv", folder)
    assert "either the archive" in headcount("import", folder, "--out", tmp_path / "index").error
    assert not headcount("import", folder / "all.zip", "--out", tmp_path / "index").error
    assert stored(tmp_path / "index") == {("mill",): 10}


def test_the_vocabularies_of_web_1t_ask_for_its_format(headcount, tmp_path):
    (folder := tmp_path / "1gms").mkdir()
    for name in ("vocab", "vocab_cs"):
        (folder / name).write_text("mill\t7\n")
    command = "import", folder, "--out", tmp_path / "index"
    assert "--format web1t" in headcount(*command).error
    assert not headcount(*command, "--format", "web1t").error
    assert stored(tmp_path / "index") == {("mill",): 7}


@pytest.mark.parametrize("line", ["{}\n", '{{"text": "{}"}}\n'], ids=["line", "record"])
def test_a_long_text_gets_more_memory_or_is_split(run, tmp_path, line):
    half, command = "old mill " * 100_000, "build --tokenized --order 2 --memory"
    assert "raise it, or split the" in run(line.format(half * 2), f"{command} 320M").error
    for content, memory in (line.format(half * 2), "1G"), (line.format(half) * 2, "320M"):
        assert not run(content, f"{command} {memory}").error
        assert stored(tmp_path / "index")["old", "mill"] == 200_000


def test_the_disk_check_can_be_passed_over(run, tmp_path, monkeypatch):
    full = shutil.disk_usage(tmp_path)._replace(free=0)
    monkeypatch.setattr(shutil, "disk_usage", lambda folder: full)
    assert "--no-disk-check" in run("old mill\n", "build").error
    assert not run("old mill\n", "build --no-disk-check").error
    assert stored(tmp_path / "index")["old", "mill"] == 1


def test_an_archive_with_a_link_is_unpacked_first(headcount, tmp_path):
    (folder := tmp_path / "in").mkdir()
    (folder / "a.tsv").write_text("mill\t7\n")
    (folder / "latest").symlink_to("a.tsv")
    with tarfile.open(tmp_path / "all.tar", "w") as archive:
        archive.add(folder, ".")
    out = "--out", tmp_path / "index"
    assert "delete any link" in headcount("import", tmp_path / "all.tar", *out).error
    (folder / "latest").unlink()
    assert not headcount("import", folder, *out).error
    assert stored(tmp_path / "index") == {("mill",): 7}


def test_each_extra_that_an_error_offers_has_the_missing_package():
    root = Path(__file__).parents[2]
    extras = tomllib.loads((root / "pyproject.toml").read_text())["project"]
    offered = {
        extra: source
        for folder in ("common", "services", "parser", "headcount")
        for source in map(Path.read_text, (root / folder).rglob("*.py"))
        for extra in re.findall(r"pip install '\.\[(\w+)]'", source)
    }
    assert offered
    for extra, source in offered.items():
        package = re.match(r"\w+", extras["optional-dependencies"][extra][0])[0]
        assert re.search(rf"needs (Py)?{package}", source, re.IGNORECASE)
