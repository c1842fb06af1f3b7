import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from headcount_service.indexing import BuildSettings, Format, import_counts
from headcount_service.sweep import one_pass, sweep
from tests.service import annotated, brute_force
from tests.service.asking import Index
from tests.service.test_build import HEADCOUNT
from tests.service.test_query import batches


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Two count files that share many n-grams, with their lower-cased import."""
    folder = tmp_path_factory.mktemp("sweep")
    for seed in range(2):
        counts = brute_force.count_ngrams(brute_force.zipfian_sentences(150, seed=seed))
        rows = [f"{' '.join(ngram)}\t{count << 31}\n" for ngram, count in counts.items()]
        (folder / f"{seed}.tsv").write_text("".join(rows), "utf-8")
    files = sorted(folder.glob("*.tsv"))
    import_counts(files, folder / "index", BuildSettings(lowercase=True))
    return files, Index(folder / "index")


@given(batches, st.integers(1, 8))
@settings(max_examples=60)
def test_a_sweep_answers_as_the_index_does(files, patterns, k):
    paths, index = files
    patterns = patterns + patterns[:1]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(one_pass, "_BYTES_AT_A_TIME", 1)
        swept = sweep(patterns, paths, BuildSettings(lowercase=True).reading(Format.TSV), k=k)
    tops = index.top(patterns, k)
    assert swept.counts.tolist() == tops.total.tolist()
    assert swept.distinct == tops.distinct.tolist()
    assert swept.top == [brute_force.listed(tops, query) for query in range(len(patterns))]


@given(st.lists(annotated.patterns(["word"], longest=5), min_size=1, max_size=4), st.booleans())
def test_groups_and_repeats_are_swept_and_conditions_refused(tmp_path_factory, batch, variants):
    sentences = annotated.corpus(1)
    counts = brute_force.count_ngrams(" ".join(t["word"] for t in s.words) for s in sentences)
    path = tmp_path_factory.getbasetemp() / "groups.tsv"
    path.write_text("".join(f"{' '.join(ngram)}\t{n}\n" for ngram, n in counts.items()), "utf-8")
    queries, reading = [one.text for one in batch], BuildSettings().reading(Format.TSV)
    swept = sweep(queries, [path], reading, k=10_000, variants=variants)
    for position, pattern in enumerate(batch):
        if "=" in pattern.text:
            assert "needs an index" in swept.failures[position].cause
        else:
            total = len(annotated.matches(sentences, pattern))
            assert swept.counts[position] == sum(n for _, n in swept.top[position]) == total


def run(*arguments):
    return subprocess.run([*HEADCOUNT, *arguments], capture_output=True, encoding="utf-8")


def test_the_command_prints_what_query_prints(files, tmp_path):
    paths, index = files
    queries = tmp_path / "queries.txt"
    queries.write_text(
        '\ufeffThe * * of\r\n\r\n* the of\n\\* *\nabsent\n[["of", "é"], null]\n', "utf-8"
    )
    swept = run("sweep", queries, *paths, "--lowercase", "--top", "3").stdout
    assert swept == run("query", "--file", queries, "--counts", index.folder, "--top", "3").stdout
    assert len(swept.splitlines()) == 17


def test_a_length_that_the_files_lack_fails_its_row(files, tmp_path):
    (tmp_path / "queries.txt").write_text("a\n\na b c d e f\n")
    failed = run("sweep", tmp_path / "queries.txt", *files[0])
    assert (failed.returncode, failed.stdout) == (1, "a\t0\na b c d e f\t\n")
    assert "queries.txt, line 3: the pattern has length 6, but the orders held" in failed.stderr


def test_a_sweep_reads_tables_as_import_does(tmp_path):
    (tmp_path / "queries.txt").write_text("old *\n")
    (tmp_path / "table.csv").write_text("first,second,n\nold,mill,900\nold,road,1e+02\n")
    files = tmp_path / "queries.txt", tmp_path / "table.csv"
    asked = run("sweep", *files)
    assert (asked.returncode, asked.stdout) == (1, "")
    assert "--words" in asked.stderr
    swept = run("sweep", *files, "--words", "first,second", "--count", "n")
    assert swept.stdout == "old *\t1000\n"
    assert "words from columns 'first', 'second', counts from column 'n'" in swept.stderr
    twice = run("sweep", *files, "--words", "1,2", "--count", "n", "--top", "1", "--variants", "1")
    assert twice.stderr.count("counts from column 'n'") == 1


def test_a_sweep_of_a_pruned_table_gives_lower_bounds(tmp_path):
    (tmp_path / "queries.txt").write_text("old *\nold\n")
    pairs = "".join(f"old {number}\t5\n" for number in range(1000))
    (tmp_path / "table.tsv").write_text(f"old\t6000\nmill\t1\n{pairs}")
    swept = run("sweep", tmp_path / "queries.txt", tmp_path / "table.tsv")
    assert swept.stdout == "old *\t5000\nold\t6000\n"
    assert swept.stderr.endswith("old *: at least 5,000\n")
