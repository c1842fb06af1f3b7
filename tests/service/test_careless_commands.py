"""Nothing is lost or doubled by a repeated or careless command, and each remedy works."""

import gzip
import json
import os
import re
import resource
import shlex
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from headcount_service.indexing import sources
from headcount_service.library.places import installed
from headcount_service.store.manifest import read_manifest
from tests.service.brute_force import stored
from tests.support.servers import HEADCOUNT

FILES = {
    "nov.txt": "The mill closed in November.\n",
    "dec.txt": "Snow fell on the mill in December.\n",
    "tokens.conllu": "1\tmill" + "\t_" * 4 + "\t0\troot\t_\t_\n\n",
    "patterns": "mill\n",
    "words.tsv": "mill\t1\n",
    "pairs.tsv": "old mill\t1\n",
    "books": "mill\t1950\t3\t1\nmill\t1960\t50\t9\nmill\t1970\t7\t1\n",
    "posts.jsonl": '{"g": "a", "text": "A mill.", "title": "Mill"}\n'
    '{"g": "b", "text": "B mill.", "title": "No"}\n',
}


@pytest.fixture
def run(headcount, tmp_path, monkeypatch):
    """Runs commands, parted by semicolons. All but the last must succeed."""
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text)

    def run(commands):
        *before, last = commands.split(";")
        for command in before:
            assert headcount(*shlex.split(command)).error is None, command
        return headcount(*shlex.split(last))

    return run


def mills(folder):
    return stored(Path(folder))["mill",]


def commands_in(message):
    return re.findall(r"`headcount ([^`]*)`", message)


def fingerprints(library):
    return {version.fingerprint: version.current for version in installed(Path(library))}


MERGE = "import lib/news dec --out lib/news --overwrite"


@pytest.mark.parametrize("again", ["dec.txt", "renamed.txt.gz", "folder", "folder.zip"])
def test_a_source_is_known_by_its_content(run, again):
    Path("renamed.txt.gz").write_bytes(
        gzip.compress(FILES["dec.txt"].replace("\n", "\r\n").encode("utf-8-sig"))
    )
    Path("folder").mkdir()
    shutil.copy("dec.txt", "folder/12.txt")
    shutil.make_archive("folder", "zip", "folder")
    Path("folder/13.txt").write_text("A new year.")
    assert not run(f"build nov.txt --out lib/news; build dec.txt --out dec; {MERGE}").error
    assert "--allow-repeats" in run(f"build {again} --out dec --overwrite; {MERGE}").error
    assert mills("lib/news") == 2
    assert not run(f"{MERGE} --allow-repeats").error
    assert mills("lib/news") == 3
    assert not run("import lib/news --min-count 2 --out pruned").error


def test_sources_with_no_digest_are_known_by_name_and_size(run, monkeypatch):
    source = sources.Source
    with monkeypatch.context() as as_released:
        as_released.setattr(
            sources, "Source", lambda digest, file_digests, **fields: source(**fields)
        )
        assert not run(f"build nov.txt --out lib/news; build dec.txt --out dec; {MERGE}").error
        shutil.copy("dec.txt", "copy.txt")
        assert "is a copy of" in run("build copy.txt --out copy; import dec copy --out x").error
    assert "both come from a dec.txt" in run(MERGE).error
    assert "--allow-repeats" in run(f"build dec.txt --out dec --overwrite; {MERGE}").error


POSTS = "build posts.jsonl --out"
SPLIT = f"{POSTS} l --split-by g"
BOOKS = "import books --format books --years"


@pytest.mark.parametrize(
    ("commands", "is_refused"),
    [
        ("build dec.txt copy.txt --out x", True),
        ("import words.tsv copy.tsv --out x", True),
        ("sweep patterns words.tsv copy.tsv", True),
        ("import words.tsv --out a; import a copy.tsv --out x", True),
        (
            f"{SPLIT}; build posts.jsonl --out a; import l/a a --out x",
            True,
        ),
        (f"{SPLIT}; import l --out a; import a l/b --out x", True),
        (f"{SPLIT}; import l/a l/b --out x", False),
        (
            f"{POSTS} a --field title; {POSTS} b; import a b --out x",
            False,
        ),
        (f"{BOOKS} 1950-1960 --out a; {BOOKS} 1960-1970 --out b; import a b --out x", True),
        (f"{BOOKS} 1950-1959 --out a; {BOOKS} 1960-1970 --out b; import a b --out x", False),
    ],
)
def test_what_counts_twice(run, commands, is_refused):
    shutil.copy("dec.txt", "copy.txt")
    shutil.copy("words.tsv", "copy.tsv")
    error = run(commands).error
    if is_refused:
        assert "add --allow-repeats" in error
        error = run(commands.split(";")[-1] + " --allow-repeats").error
    assert error is None


def test_the_copies_that_a_refusal_lists_can_be_left_out(run):
    Path("texts").mkdir()
    for number in range(6):
        Path(f"texts/{number}").write_text(f"The mill number {number % 2}.")
    for copy in re.findall(r"(\S+) has the same words", run("build texts --out x").error):
        Path(copy).unlink()
    assert not run("build texts --out x").error
    assert mills("x") == 2


def test_one_text_may_be_in_two_parts(run):
    for topic in ("snow", "mills"):
        Path("texts", topic).mkdir(parents=True)
        shutil.copy("dec.txt", f"texts/{topic}")
    assert not run("build texts --split-by folder --out topics").error
    assert mills("topics/snow") == mills("topics/mills") == 1
    shutil.copy("dec.txt", "texts/snow/again.txt")
    assert "--allow-repeats" in run("build texts --split-by folder --out again").error


def test_a_small_file_that_a_corpus_repeats_is_only_mentioned(run):
    shutil.copy("dec.txt", "copy.txt")
    Path("long.txt").write_text("Some other words.\n\n" * 200)
    done = run("build long.txt dec.txt copy.txt --out x")
    assert not done.error and "has the same words as" in done.err
    assert mills("x") == 2


@pytest.mark.parametrize("beside", [None, "README"])
def test_a_plain_folder_in_a_library_keeps_its_old_version(run, beside):
    run("build nov.txt --out lib/news")
    if beside:
        Path("lib", beside).touch()
    old = read_manifest(Path("lib/news")).fingerprint
    said = run("build dec.txt --out lib/news --overwrite").err
    new = read_manifest(Path("lib/news")).fingerprint
    assert not run("build dec.txt --out lib/news --overwrite").error
    assert fingerprints("lib") == {old: False, new: True}
    assert ("November",) in stored(Path(f"lib/news@{old}")) and not Path("lib/news").is_symlink()
    assert not run(*commands_in(said)).error
    assert fingerprints("lib") == {new: True}


def test_going_back_and_forth_keeps_both_versions(run):
    for month in "nov", "dec", "nov", "dec":
        assert not run(f"build {month}.txt --out lib/news --overwrite").error
    assert sorted(fingerprints("lib").values()) == [False, True]
    assert ("December",) in stored(Path("lib/news")) and not run("import lib --out all").error
    assert mills("all") == 1


def test_a_lone_index_beside_its_text_is_replaced(run):
    run("build nov.txt --out news; build dec.txt --out news --overwrite")
    assert sorted(path.name for path in Path().iterdir()) == sorted([*FILES, "news"])


def test_verify_checks_every_index_of_a_library(run):
    run("build posts.jsonl --split-by g --out lib; build dec.txt --out dec")
    done = run("indexes install dec --library lib; verify lib --json")
    assert not done.error and list(json.loads(done.out)) == ["a", "b", "dec"]
    os.truncate("lib/a/data.mdb", 8192)
    shutil.rmtree(Path("lib/dec").resolve())
    done = run("verify lib")
    assert done.error.endswith("2 of the 3 indexes in lib failed: a, dec")
    assert done.out.startswith("lib/b:")


@pytest.mark.parametrize(
    "where", ["--tokens tokens.json", "--tokens a/b/tokens.json --library lib"]
)
def test_a_token_for_an_index_that_is_not_there(run, where):
    done = run(f"build nov.txt --out lib/news; tokens add cy --index newz {where}")
    assert done.out.startswith("hc_") and "'newz'" in done.err and "there is news" in done.err
    done = run(commands_in(done.err)[0].replace("NAME", "news"))
    assert (done.error, done.err) == (None, "")


@pytest.mark.parametrize("options", ["", "--lowercase --keep-text --order 3", "--tokenized"])
@pytest.mark.parametrize("slip", ["import old dec.txt --out x", "build old dec.txt --out x"])
def test_text_beside_an_index(run, options, slip):
    error = run(f"build nov.txt --out old {options}; {slip}").error
    assert "came tokenized" not in error
    assert not run(commands_in(error)[-1].replace("TEXT", "dec.txt")).error
    run(f"build nov.txt dec.txt --out whole {options}")
    assert read_manifest(Path("old")).fingerprint == read_manifest(Path("whole")).fingerprint


TWO = "build nov.txt --out a {}; build dec.txt --out b {}; import a b --out "
INSTALLED = "build nov.txt --out a; indexes install a --library lib"
# What goes wrong, the words of its remedy, and the commands that follow them.
REMEDIES = [
    (TWO.format("--lowercase", "") + "x", "add --lowercase", "import a b --out x --lowercase"),
    (TWO.format("--keep-text", "") + "x", "add --drop-text", "import a b --out x --drop-text"),
    (
        TWO.format("--keep-text", "") + "x",
        "with --keep-text",
        "build dec.txt --out c --keep-text; import a c --out x",
    ),
    (
        TWO.format("", "--order 2") + "a --overwrite",
        "give --order 2",
        "import a b --out a --overwrite --order 2",
    ),
    (
        TWO.format("", "--tokenized") + "x",
        "`headcount export` each",
        "export a --out a.csv; export b --out b.csv; import a.csv b.csv --out x",
    ),
    (
        "import words.tsv --out a; import pairs.tsv --out b; import a b --out x",
        "count files together",
        "import words.tsv pairs.tsv --out x",
    ),
    (
        "build nov.txt tokens.conllu --out x",
        "add --tokenized",
        "build nov.txt tokens.conllu --out x --tokenized",
    ),
    ("build nov.txt nov.txt --out x", "give it once", "build nov.txt --out x"),
    (
        "build nov.txt --out x --id g",
        "add --keep-text",
        "build posts.jsonl --out x --id g --keep-text",
    ),
    ("build nov.txt --out x --memory 1M", "needs 320M", "build nov.txt --out x --memory 320M"),
    ("build nov.txt --out x --memory lots", "as 4G or 512M", "build nov.txt --out x --memory 512M"),
    (
        "build tokens.conllu --out x --arcs --order 2",
        "leave out --order",
        "build tokens.conllu --out x --arcs",
    ),
    (
        "build tokens.conllu --out x --arcs --keep-text",
        "leave out --keep-text or --arcs",
        "build tokens.conllu --out x --keep-text",
    ),
    (
        "build nov.txt --out a; build dec.txt --out a",
        "pass --overwrite",
        "build dec.txt --out a --overwrite",
    ),
    (
        "import books --out x --split-by genre",
        "--format books only",
        "import books --out x --format books --split-by year",
    ),
    (
        "import books --out x --format books --split-by genre",
        "`year` or `decade`",
        "import books --out x --format books --split-by decade",
    ),
    (
        "import words.tsv --out x --format web1t --count 2",
        "leave out --format web1t",
        "import words.tsv --out x --count 2",
    ),
    (
        f"{BOOKS} 1950-1970 --out a; import a --out x --years 1950",
        "import the Books files",
        f"{BOOKS} 1950 --out x",
    ),
    (
        "build posts.jsonl --out a; import a --out x --split-by g",
        "its text or Books files",
        "build posts.jsonl --out x --split-by g",
    ),
    (
        "build nov.txt --out a; sweep patterns a",
        "query --file PATTERNS --counts INDEX",
        "query --file patterns --counts a",
    ),
    (f"{INSTALLED}; export lib", "such as lib/a", "export lib/a"),
    (f"{INSTALLED} --name a/b", "give a --name", "indexes install a --library lib --name a.b"),
    (f"{INSTALLED} --name manifest.json", "give a --name", "indexes install a --library lib"),
    (
        "build nov.txt --out a; indexes install a --library . --name books",
        "another --name",
        "indexes install a --library . --name b",
    ),
    (
        f"{INSTALLED}; indexes retire a 0 --library lib",
        "indexes list --library lib",
        "indexes list --library lib",
    ),
    (
        "tokens list --tokens a/t",
        "tokens add NAME --tokens a/t",
        "tokens add NAME --tokens a/t; tokens list --tokens a/t",
    ),
    (
        "tokens add cy --tokens t; tokens add cy --tokens t",
        "revoke it",
        "tokens revoke cy --tokens t; tokens add cy --tokens t",
    ),
    (
        "tokens add cy --tokens t; tokens revoke di --tokens t",
        "tokens list --tokens t",
        "tokens list --tokens t",
    ),
    (
        "build nov.txt --out a; export a --out a.txt",
        ".csv, .tsv, .parquet or .xlsx",
        "export a --out a.csv",
    ),
]


@pytest.mark.parametrize(("slip", "remedy", "following"), REMEDIES)
def test_a_remedy_works(run, slip, remedy, following):
    done = run(slip)
    assert done.error and remedy in f"{done.error} {done.err}"
    assert not run(following).error


@pytest.fixture(scope="module")
def large(make_index):
    return make_index([f"w{number} x{number}" for number in range(3000)], order=3)


@pytest.mark.parametrize(
    "command",
    [
        *(f"export INDEX --out t.{suffix}" for suffix in ("xlsx", "csv", "parquet")),
        "indexes install INDEX --library .",
    ],
)
def test_a_full_disk_gives_one_line_and_leaves_nothing(large, headcount, tmp_path, command):
    headcount("export", large)  # Its kernels are compiled while there is room.
    done = subprocess.run(
        [HEADCOUNT, *command.replace("INDEX", str(large)).split()],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000)),
        capture_output=True,
        text=True,
    )
    (line,) = (
        line for line in done.stderr.splitlines() if not line.startswith(("Writing", "Copy"))
    )
    assert line.startswith("headcount: can't") and "File too large" in line
    assert done.returncode == 1 and not list(tmp_path.iterdir())


ENDLESS_TABLE = """
import itertools, pathlib, sys
from headcount.cli.output.table_files import write_table
write_table(pathlib.Path(sys.argv[1]), {"ngram": str}, itertools.repeat([["a"]]), 1)
"""


@pytest.mark.parametrize(("name", "stop"), [("t.xlsx", signal.SIGTERM), ("t.csv", signal.SIGHUP)])
def test_a_signal_during_writing_leaves_nothing(tmp_path, name, stop):
    with subprocess.Popen(
        [sys.executable, "-c", ENDLESS_TABLE, tmp_path / name],
        env=os.environ | {"TMPDIR": str(tmp_path)},
        preexec_fn=lambda: signal.signal(stop, signal.SIG_DFL),
        stderr=subprocess.PIPE,
        text=True,
    ) as writing:
        while writing.poll() is None and not any(
            path.is_file() and path.stat().st_size > 100 for path in tmp_path.rglob("*")
        ):
            time.sleep(0.02)
        writing.send_signal(stop)
        said = writing.communicate(timeout=60)[1]
    assert said == f"headcount: stopped by {stop.name}; the draft is deleted\n"
    assert not list(tmp_path.iterdir())
