import bz2
import gzip
import lzma
import resource
import shutil
import subprocess
import sys

import pytest

from headcount_common.errors import HeadcountError, InputError
from headcount_service.errors import NothingToResumeError
from headcount_service.indexing import BuildSettings, build_index, parse_size
from tests.service.asking import Index
from tests.service.brute_force import count_ngrams, stored, zipfian_sentences

HEADCOUNT = [sys.executable, "-c", "from headcount.cli.main import main; main()"]
TEXT = "I don't know. “Café,” she said.\nIt isn’t Dr. Smith's door-handle!\n"
SENTENCES = ["I do n't know .", '" Café , " she said .', "It is n't Dr. Smith 's door - handle !"]


@pytest.fixture
def build(tmp_path):
    def run(content, name="text.txt", **options):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        build_index([tmp_path / name], tmp_path / "index", BuildSettings(**options))
        return tmp_path / "index"

    return run


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@pytest.mark.parametrize(
    ("content", "name", "encoding"),
    [
        (TEXT, "text.txt", "utf-8"),
        ("\ufeff" + TEXT.replace("\n", " \r\n\r\n").rstrip(), "text.txt", "utf-8"),
        (TEXT.replace("é", "e\u0301").replace(" she", "\u00a0she"), "text.txt", "utf-8"),
        (gzip.compress(TEXT.encode()), "TEXT.TXT.GZ", "utf-8"),
        (lzma.compress(TEXT.encode()), "text.xz", "utf-8"),
        (bz2.compress(TEXT.encode()), "text.bz2", "utf-8"),
        (TEXT.encode("cp1252"), "text.txt", "cp1252"),
        (TEXT.encode("utf-16"), "text.txt", "utf-16"),
    ],
    ids=["clean", "windows", "decomposed", "gzip", "xz", "bzip2", "cp1252", "utf-16"],
)
def test_raw_text_counts_as_treebank_tokens(build, tmp_path, content, name, encoding):
    assert stored(build(content, name, encoding=encoding)) == count_ngrams(SENTENCES)
    assert names(tmp_path) == sorted([name, "index"])


def test_cut_offs_follow_folding(build):
    sentences = zipfian_sentences(300)
    truth = count_ngrams([sentence.lower() for sentence in sentences], order=4)
    folder = build("\n".join(sentences), tokenized=True, lowercase=True, order=4, min_count=(20, 3))
    assert stored(folder) == {g: n for g, n in truth.items() if n >= (20 if len(g) == 1 else 3)}
    assert [order.min_count for order in Index(folder).manifest.orders.values()] == [20, 3, 3, 3]


def test_sentences_that_carry_marks_are_padded_once(build):
    assert stored(build("<s> a b </s>\n<S> c </S>\n", tokenized=True)) == count_ngrams(["a b", "c"])


def test_an_order_without_ngrams_counts_zero(build):
    assert Index(build("a\n", min_count=2)).counts(["*", "* * * * *"]).counts.tolist() == [0, 0]


def test_an_overlong_token_counts_as_unknown(build):
    folder = build(f"{'x' * 4096} {'é' * 2049}\n", tokenized=True, lowercase=True)
    assert stored(folder) == count_ngrams([f"{'x' * 4096} <UNK>"])


def test_a_folder_stands_for_its_files(tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep" / "one").write_text("a b")
    (tmp_path / "two").write_text("c\n")
    (tmp_path / ".DS_Store").write_bytes(b"\0\1")
    for _ in range(2):
        build_index([tmp_path], tmp_path / "index", BuildSettings(overwrite=True))
        assert stored(tmp_path / "index") == count_ngrams(["a b", "c"])
    with pytest.raises(HeadcountError, match="given twice"):
        build_index([tmp_path / "deep", tmp_path / "deep/one"], tmp_path / "other", BuildSettings())


def test_standard_input(tmp_path):
    command = [*HEADCOUNT, "build", "-", "--out", tmp_path / "index"]
    subprocess.run(command, input=TEXT.encode(), check=True, capture_output=True)
    assert stored(tmp_path / "index") == count_ngrams(SENTENCES)


def test_unspaced_scripts_need_tokenizing(build):
    with pytest.raises(InputError, match=r"line 1: .*--tokenized"):
        build("これは日本語の文章です。東京に行きます。\n" * 3)
    assert stored(build("Tokyo (東京) is the capital of Japan (日本).\n"))["東京",] == 1


@pytest.mark.parametrize(
    ("rows", "format"),
    [
        ("of the\t12\nin a\t7\n", "tsv"),
        ("ngram\tcount\nof the\t12\nin a\t7\n", "tsv"),
        ("word\t1999\t4\t2\n", "books"),
        ("word\t1999,4,2\t2000,1,1\n", "books"),
        ("12\tof\tthe\n", "coca"),
        ("<s> 4\n<s> the 2\n", "srilm"),
    ],
)
def test_a_count_file_is_sent_to_import(build, rows, format):
    with pytest.raises(
        InputError, match=rf"text.txt, line 1: .*headcount import --format {format}"
    ):
        build(rows)


def test_prose_that_ends_in_numbers_is_text(build):
    assert stored(build("Chapter 1\nChapter 2\n"))["Chapter",] == 2


@pytest.mark.parametrize(
    ("content", "name", "message"),
    [
        (gzip.compress(TEXT.encode() * 500)[:-40], "cut.gz", r"cut\.gz, line \d+: .*cut short"),
        (b"fine\ncaf\xe9\n", "old.txt", r"old\.txt, line 2: .*--encoding"),
        (b"\n \n", "blank.txt", "nothing to count"),
    ],
    ids=["cut short", "latin-1", "blank"],
)
def test_bad_input_leaves_the_old_index(build, tmp_path, content, name, message):
    folder = build("a b\n")
    with pytest.raises(HeadcountError, match=message):
        build(content, name, overwrite=True)
    assert stored(folder) == count_ngrams(["a b"])
    assert names(tmp_path) == sorted([name, "text.txt", "index"])


@pytest.mark.parametrize("file_bytes", [1_000, 30_000])
def test_a_full_disk_leaves_the_old_index_and_resumes(build, tmp_path, file_bytes):
    folder = build("a b\n")
    (tmp_path / "text.txt").write_text(TEXT)
    command = [*HEADCOUNT, "build", tmp_path / "text.txt", "--out", folder, "--overwrite"]
    failed = subprocess.run(
        command,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (file_bytes, file_bytes)),
        capture_output=True,
        text=True,
    )
    assert failed.returncode == 1
    assert "No index was written" in failed.stderr and "Traceback" not in failed.stderr
    assert stored(folder) == count_ngrams(["a b"])
    assert "Resuming" in subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert stored(folder) == count_ngrams(SENTENCES)


def test_only_a_large_build_tells_its_estimate(tmp_path, monkeypatch):
    (text := tmp_path / "text.txt").write_text(TEXT)
    of_small, of_large = [], []
    build_index([text], tmp_path / "small", BuildSettings(), report=of_small.append)
    monkeypatch.setattr("headcount_service.indexing.resuming._BYTES_WORTH_A_NOTE", len(TEXT))
    build_index([text], tmp_path / "large", BuildSettings(), report=of_large.append)
    assert of_large[0].startswith("Expecting up to") and of_large[1:] == of_small


def test_too_little_disk_is_refused_at_once(tmp_path):
    with (tmp_path / "huge.txt").open("wb") as file:
        file.truncate(shutil.disk_usage(tmp_path).free // 2)
    with pytest.raises(NothingToResumeError, match=r"needs about .* is free"):
        build_index([tmp_path / "huge.txt"], tmp_path / "index", BuildSettings())
    assert names(tmp_path) == ["huge.txt"]


def test_nothing_is_overwritten_unasked(build):
    folder = build("a b\n")
    with pytest.raises(HeadcountError, match="--overwrite"):
        build("c\n")
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(HeadcountError, match="other than an index"):
        build("c\n", overwrite=True)
    assert stored(folder) == count_ngrams(["a b"])


def test_the_fingerprint_covers_counts_case_and_tokenizer_alone(make_index):
    def fingerprint(lines, **options):
        return Index(make_index(lines, **options)).manifest.fingerprint

    plain = fingerprint(["a b", "c"])
    assert fingerprint(["c", "", "a  b"], memory=parse_size("400M")) == plain
    others = [
        fingerprint(["b a", "c"]),
        fingerprint(["a b", "c", "c"]),
        fingerprint(["a b", "c"], lowercase=True),
        fingerprint(["a b", "c"], tokenized=False),
    ]
    assert len({plain, *others}) == 5


def test_sizes():
    assert [parse_size(size) for size in ("4G", "512m", "1.5 GiB")] == [4 << 30, 512 << 20, 3 << 29]
    with pytest.raises(HeadcountError, match="not a size"):
        parse_size("lots")


def test_a_line_too_long_for_the_memory_is_refused(build):
    with pytest.raises(InputError, match="line 2: --memory allows"):
        build("a\n" + "word " * 400_000, memory=parse_size("320M"))
