"""Adding text to a library's index, and going back."""

import gzip
import json
import os
import shlex
import shutil
from pathlib import Path

import pytest

from headcount import annotator
from headcount_common.errors import HeadcountError
from headcount_common.text import tokenizer
from headcount_service.indexing import base, partitions
from headcount_service.library.places import installed
from headcount_service.library.versions import adopt
from headcount_service.store.manifest import read_manifest
from tests.service.asking import Index
from tests.service.brute_force import count_ngrams, stored, zipfian_sentences
from tests.service.language_models import KneserNey, total

WORDS = [f"w{number}" for number in range(300)]


def long_sentences(size, seed, words=WORDS):
    short = zipfian_sentences(3 * size, words, seed)
    return [" ".join(short[start : start + 3]) for start in range(0, len(short), 3)]


OLD, NEW = long_sentences(2500, 0), long_sentences(40, 1, ["fresh", "Fresh", *WORDS])
ADD = "indexes add news --library lib"


def write(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), "utf-8")


@pytest.fixture
def run(headcount, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("old.txt", OLD)
    write("new.txt", NEW)

    def run(command, fails=False):
        done = headcount(*shlex.split(command))
        assert bool(done.error) == fails, done
        return done

    return run


@pytest.fixture
def extended(monkeypatch):
    """The tables that were extended, and not sorted anew. Each takes several tasks."""
    tables, first_keys = [], base.Base.first_keys
    monkeypatch.setattr("headcount_service.store.segment.SEGMENT_ROWS", 1024)
    monkeypatch.setattr(partitions, "SEGMENT_ROWS", 1024)
    monkeypatch.setattr(partitions, "_MIN_SHARED_ROWS", 2048)
    monkeypatch.setattr(base.Base, "first_keys", lambda *a: tables.append(a[1]) or first_keys(*a))
    return tables


def start(run, options, text="old.txt"):
    run(f"build {text} --out first {options}")
    run("indexes install first --library lib --name news")


def names_in_library():
    return sorted(path.name for path in Path("lib").iterdir())


def fingerprint(folder="lib/news"):
    return read_manifest(Path(folder)).fingerprint


def answers(folder):
    """From each rotation, both gap tables, and the figures for smoothing."""
    index, order = Index(Path(folder)), max(read_manifest(Path(folder)).orders)
    patterns = [["*"] * order for _ in range(order)]
    for place, pattern in enumerate(patterns):
        pattern[place] = "fresh"
    queries = [*map(" ".join, patterns), "fre*", "*esh"]
    found = [
        list(index.top(queries, 30)),
        index.counts(["FRESH"], ignore_case=True).counts.tolist(),
    ]
    if order > 2:
        found += [
            index.counts(["w0 * w1"]).counts.tolist(),
            list(index.collocates(["w9"], 30, left=2, right=2)),
        ]
    return [*found, index.ask("scores", sentences=[*NEW, *OLD[:20]]).log10.round(5).tolist()]


@pytest.mark.parametrize(
    "options",
    ["--tokenized", "--lowercase --order 3", "--order 1", "--keep-text --order 3 --lowercase"],
)
def test_the_sum_is_the_index_of_all_the_text(run, extended, options):
    start(run, options)
    write("more.txt", long_sentences(30, 2, ["newer", *WORDS]))
    run(f"{ADD} new.txt")
    assert "indexes rollback news" in run(f"{ADD} more.txt").err
    assert extended
    run(f"build old.txt new.txt more.txt --out whole {options}")
    run("verify lib")
    assert fingerprint() == fingerprint("whole")
    assert answers("lib/news") == answers("whole")
    made, whole = (read_manifest(Path(folder)) for folder in ("lib/news", "whole"))
    assert (made.orders, made.text, made.sources) == (whole.orders, whole.text, whole.sources)
    assert names_in_library()[:2] == [".news.history", "news"]


def test_the_counts_and_scores_are_true(run, extended):
    start(run, "--tokenized --order 4")
    run(f"{ADD} new.txt")
    assert stored(Path("lib/news")) == count_ngrams(OLD + NEW, 4)
    truth, found = KneserNey(OLD + NEW, 4), Index(Path("lib/news")).ask("scores", sentences=NEW)
    assert found.total == pytest.approx([total(truth, line.split()) for line in NEW])


def test_much_new_text_and_cut_offs_are_merged_in_full(run, extended):
    start(run, "--tokenized --keep-text --min-count 1,2", "new.txt")
    run(f"{ADD} old.txt")
    run("build old.txt new.txt --out whole --tokenized --keep-text --min-count 1,2")
    assert fingerprint() == fingerprint("whole") and not extended


def test_a_cut_index_stays_cut_and_says_that_its_counts_may_be_short(run):
    start(run, "--tokenized --min-count 3 --order 2")
    assert "at least" in run(f"{ADD} new.txt").out
    counts = count_ngrams(NEW, 2)
    counts.update({ngram: n for ngram, n in count_ngrams(OLD, 2).items() if n >= 3})
    assert stored(Path("lib/news")) == {ngram: n for ngram, n in counts.items() if n >= 3}
    assert "already holds words that the new text" in run(f"{ADD} new.txt", fails=True).error


def test_layers_and_fields_are_kept_and_only_new_text_is_split_or_parsed(
    run, extended, monkeypatch
):
    def records(name, texts, genre):
        write(name, (json.dumps({"body": text, "genre": genre, "n": genre}) for text in texts))

    records(
        "old.jsonl", [f"The MiLL raised {n} pounds from {n + 1} banks." for n in range(600)], "a"
    )
    records("new.jsonl", ["Otters swam, and raised cubs.", "They weren't afraid."], "b")
    options = "--keep-text --annotate --field body --meta genre --id n --lowercase"
    start(run, options, "old.jsonl")
    run(f"build old.jsonl new.jsonl --out whole {options}")
    seen, parse, split = [], annotator.ParsingAnnotator.parse, tokenizer.tokenize_passage
    monkeypatch.setattr(
        annotator.ParsingAnnotator, "parse", lambda *a: seen.append(a[1]) or parse(*a)
    )
    monkeypatch.setattr(
        tokenizer, "tokenize_passage", lambda t, **o: seen.append(t) or split(t, **o)
    )
    run(f"{ADD} new.jsonl")
    assert str(seen).count("Otters") == 2 and "pounds" not in str(seen)
    assert extended and fingerprint() == fingerprint("whole")
    for asked in (
        """query '[head.lemma="raise" & deprel="obj"]' --top 3""",
        """query '[lemma="raise"]' --by genre""",
        "examples 'raised 77|cubs' --layers lemma,upos --sort text",
    ):
        assert run(f"{asked} --counts lib/news").out == run(f"{asked} --counts whole").out
    assert "The MiLL" in run("examples 77 --counts lib/news").out


@pytest.mark.parametrize("options", ["", "--keep-text --order 2", "--order 3"])
def test_text_that_it_has_is_refused_in_any_file(run, options):
    start(run, options)
    before = names_in_library()
    Path("renamed.gz").write_bytes(gzip.compress(Path("old.txt").read_bytes()))
    write("some.csv", ["text", *OLD[700:720]])
    write("mixed.txt", NEW + OLD[:20])
    for files in ["renamed.gz", "new.txt some.csv", *["mixed.txt"] * ("3" not in options)]:
        error = run(f"{ADD} {files}", fails=True).error
        assert f"{files.split()[-1]}: " in error and "--allow-repeats" in error
        assert names_in_library() == before
    run(f"{ADD} renamed.gz --allow-repeats")
    assert stored(Path("lib/news"))["w0",] == 2 * stored(Path("first"))["w0",]


def test_files_of_one_name_stay_apart_as_documents(run):
    write("news.txt", ["A mill."])
    start(run, "--keep-text", "news.txt")
    for word in "old", "new":
        write("news.txt", [f"A very {word} mill."])
        run(f"{ADD} news.txt")
    lines = run("examples mill --sort text --counts lib/news").out.splitlines()
    assert [line.split("\t")[-1] for line in lines] == ["news.txt", "2/news.txt", "3/news.txt"]


def test_raw_text_is_not_split_at_spaces_for_an_imported_table(run):
    write("table.tsv", ["mill\t1"])
    run("import table.tsv --out lib/news")
    assert "--tokenized" in run(f"{ADD} new.txt", fails=True).error
    assert "only whole files" in run(f"{ADD} new.txt --tokenized").err


def test_a_part_of_a_split_takes_only_its_own_documents(run):
    for name, word in ("a", "mill"), ("b", "otter"):
        write(f"{name}.csv", ["genre,text", f"news,A {word}.", f"fiction,No {word}."])
    run("build a.csv --split-by genre --out lib")
    assert "only the documents whose genre is 'news'" in run(f"{ADD} b.csv").err
    counts = stored(Path("lib/news"))
    assert (counts["A",], counts["otter",], counts.get(("No",))) == (2, 1, None)


def test_files_of_another_kind_and_their_remedies(run):
    write("posts.jsonl", ['{"body": "The mill closed.", "year": 1}'])
    write("words.conllu", ["1\tmill" + "\t_" * 4 + "\t0\troot\t_\t_", ""])
    start(run, "--field body --keep-text --meta year", "posts.jsonl")
    remedy = run(f"{ADD} new.txt", fails=True).error.rpartition("give ")[2]
    assert "'year'" in run(f"{ADD} new.txt {remedy}").err
    assert "come split into words" in run(f"{ADD} words.conllu {remedy}", fails=True).error
    write("later.jsonl", ['{"body": "A mill burnt.", "year": 2}'])
    run(f"{ADD} later.jsonl")
    assert run("query mill --where year=2 --counts lib/news").out == "mill\t1\n"
    assert "it has news" in run("indexes add newz new.txt --library lib", fails=True).error
    run("build words.conllu --out lib/gold")
    assert "--tokenized" in run("indexes add gold new.txt --library lib", fails=True).error
    run("indexes add gold new.txt --library lib --tokenized")
    run("build words.conllu --arcs --out lib/arcs")
    write("more.conllu", ["1\tbank" + "\t_" * 4 + "\t0\troot\t_\t_", ""])
    run("indexes add arcs more.conllu --library lib")
    assert {("mill",), ("bank",)} <= stored(Path("lib/arcs")).keys()


def test_a_version_that_was_installed_meanwhile_stays(run):
    start(run, "--order 1")
    run("build new.txt --out other")
    with pytest.raises(HeadcountError, match="meanwhile"):
        adopt(Path("other"), Path("lib/news"), in_place_of="0" * 32)
    assert fingerprint() == fingerprint("first")


@pytest.mark.parametrize("is_installed", [True, False])
def test_going_back_skips_what_was_taken_back_or_retired(run, is_installed):
    def add(word):
        write(f"{word}.txt", [f"A {word}."])
        run(f"{ADD} {word}.txt")
        return fingerprint()

    def back(options=""):
        assert (
            run(f"indexes rollback news --library lib {options}").out == f"news\t{fingerprint()}\n"
        )
        return fingerprint()

    if is_installed:
        start(run, "--order 1")
    else:
        run("build old.txt --order 1 --out lib/news")
    first, second, slip = fingerprint(), add("second"), add("slip")
    assert back() == second
    third, fourth = add("third"), add("fourth")
    assert "slip" not in read_manifest(Path("lib/news")).model_dump_json()
    listed = [line.split("\t") for line in run("indexes list --library lib").out.splitlines()]
    assert [row[1] for row in listed] == [first, second, slip, third, fourth]
    assert listed[-1][2::3] == ["current", "old.txt, second.txt, third.txt, fourth.txt"]
    run(f"indexes retire news {third} --library lib")
    assert [back(), back()] == [second, first]
    assert "--to" in run("indexes rollback news --library lib", fails=True).error
    assert [back(f"--to {fourth}"), back()] == [fourth, first]


def test_a_library_without_a_history_goes_by_age_and_never_to_a_damaged_version(run):
    start(run, "--order 1")
    run(f"{ADD} new.txt")
    shutil.copytree("lib", "copy", symlinks=True, ignore=shutil.ignore_patterns(".*"))
    run("indexes rollback news --library copy")
    assert fingerprint("copy/news") == fingerprint("first")
    os.truncate(f"lib/news@{fingerprint('first')}/data.mdb", 8192)
    run("indexes rollback news --library lib", fails=True)
    assert [version.current for version in installed(Path("lib"))] == [False, True]
