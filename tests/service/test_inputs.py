"""Archives, copies and collections: every file counts, and counts once."""

import bz2
import gzip
import io
import tarfile
import zipfile

import pandas as pd
import pytest

from headcount_common.errors import HeadcountError, InputError
from headcount_service.indexing import BuildSettings, Format, build_index, import_counts
from headcount_service.indexing.disk import estimate_disk
from headcount_service.read.inputs import find_inputs
from tests.service.brute_force import stored
from tests.service.test_import_tables import parquet, workbook, written

ROWS = b"a b\t40\n"
WEB1T = {
    "1gms/vocab.gz": gzip.compress(b"a\t300\nb\t400\n"),
    "1gms/vocab_cs.gz": gzip.compress(b"b\t400\na\t300\n"),
    "1gms/total": b"700\n",
    "2gms/2gm-0000.gz": gzip.compress(ROWS),
    "2gms/2gm-0000": ROWS,
    "2gms/2gm.idx": b"2gm-0000.gz\ta b\n",
    "index.html": b"<p>About</p>\n",
}


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, mode="w:gz"):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=mode) as archive:
        for name, content in files.items():
            (entry := tarfile.TarInfo(name)).size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


PACKINGS = {
    "folder": lambda files: files,
    "zip": lambda files: {"all.zip": zipped(files)},
    "tar": lambda files: {"all.tar.gz": tarred(files)},
}


@pytest.fixture(params=PACKINGS)
def packed(request):
    return PACKINGS[request.param]


@pytest.fixture
def folder(tmp_path):
    def write(files):
        for name, content in files.items():
            (tmp_path / "in" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "in" / name).write_bytes(content)
        return [tmp_path / "in"]

    return write


@pytest.fixture
def counts(folder, tmp_path):
    def run(files, format=Format.TSV, **options):
        import_counts(folder(files), tmp_path / "index", BuildSettings(), format=format, **options)
        return {" ".join(ngram): count for ngram, count in stored(tmp_path / "index").items()}

    return run


def test_each_file_has_its_own_layout(counts, packed):
    files = {
        "README.md": b"# Counts\nFrom our corpus.\n",
        "a.tsv.bz2": bz2.compress(b"a b\t1\n"),
        "more/b.csv": b"n,ngram\n2,a b\n",
        "c.xlsx": workbook(Counts=[["w1", "w2", "freq"], ["a", "b", 4]]),
        "d.parquet": parquet(ngram=["a b"], count=[8]),
        "e.csv": b"ngram,count\n",
        "_SUCCESS": b"",
    }
    assert counts(packed(files)) == {"a b": 15}


def test_web1t_counts_each_file_once(counts, packed):
    assert counts(packed(WEB1T), Format.WEB1T) == {"a": 300, "b": 400, "a b": 40}


def test_web1t_may_lie_on_several_discs(counts):
    files = {"dvd1/2gms/2gm-0000": ROWS, "dvd2/2gms/2gm-0001": b"b c\t50\n"}
    assert counts(files, Format.WEB1T) == {"a b": 40, "b c": 50}


@pytest.mark.parametrize("format", [Format.WEB1T, Format.TSV])
def test_languages_are_not_summed(counts, packed, format):
    files = {
        f"{name}/2gms/2gm-0000.bz2": bz2.compress(ROWS) for name in ("CZECH", "DUTCH", "FRENCH")
    }
    with pytest.raises(HeadcountError, match=r"CZECH, .*DUTCH, .*FRENCH\. Give one"):
        counts(packed(files), format)


def test_languages_in_archives_of_their_own_are_not_summed(counts):
    files = {f"{name}.tgz": tarred({"2gms/2gm-0000": ROWS}) for name in ("cs", "nl")}
    with pytest.raises(HeadcountError, match=r"cs\.tgz, .*nl\.tgz"):
        counts(files, Format.WEB1T)


def test_books_2009_as_downloaded_and_unpacked(counts):
    rows = b"a b\t1990\t4\t3\t2\na b\t1991\t5\t1\t1\n"
    files = {"2gram-0.csv.zip": zipped({"2gram-0.csv": rows}), "2gram-0.csv": rows}
    files["2gram-1.csv.zip"] = zipped({"2gram-1.csv": b'" c\t1990\t2\t1\t1\n'})
    said = []
    assert counts(files, Format.BOOKS, report=said.append) == {"a b": 9, '" c': 2}
    assert len(said) == 1
    assert "2gram-0.csv.zip: left out, as a copy" in said[0]


def test_a_copy_that_differs_is_refused(counts, packed):
    with pytest.raises(HeadcountError, match="but they differ"):
        counts(packed({"rows": ROWS, "rows.gz": gzip.compress(ROWS + b"c\t1\n")}))


def test_a_partly_unpacked_archive_is_refused(counts):
    with pytest.raises(HeadcountError, match="partly unpacked"):
        counts({"all.zip": zipped({"a": ROWS, "b": ROWS}), "all/a": ROWS})


def test_a_text_beside_its_copies_counts_once(folder, tmp_path):
    text = b"The mill closed.\n"
    files = {"a.txt": text, "a.txt.gz": gzip.compress(text), "a.txt.bz2": bz2.compress(text)}
    files |= {"log": b"The mill opened.\n", "log.gz": gzip.compress(b"Rain fell.\n")}
    build_index(folder(files), tmp_path / "index", BuildSettings())
    counts = stored(tmp_path / "index")
    assert (counts["closed",], counts["opened",], counts["Rain",]) == (1, 1, 1)


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("damage", ["cut", "changed"])
def test_a_damaged_archive_yields_no_index(counts, tmp_path, pack, damage):
    content = pack({"a": ROWS, "b": b"".join(b"w%d\t1\n" % n for n in range(50_000))})
    middle = len(content) // 2
    rest = b"" if damage == "cut" else bytes(8) + content[middle + 8 :]
    with pytest.raises(InputError, match="archive"):
        counts({"archive": content[:middle] + rest})
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


@pytest.mark.parametrize("format", [Format.TEXT, Format.TSV])
def test_the_disk_estimate_follows_the_content_not_the_packing(folder, format):
    lines = [f"line {n * 7919 % 100_003} of the text, and {n} more" for n in range(20_000)]
    text = "\n".join(lines).encode()
    table = pd.DataFrame({"text": lines})
    [path] = folder(
        {
            "plain": text,
            "zip": zipped({"a": text}),
            "tar": tarred({"a.gz": gzip.compress(text)}, "w"),
            "tgz": tarred({"a": text}),
            "parquet": written(lambda file: table.to_parquet(file, compression="zstd")),
        }
    )
    settings = BuildSettings().reading(format)
    needs = {f.path.name: estimate_disk([f], settings)[0] for f in find_inputs([path], format)}
    assert needs["zip"] == needs["plain"]
    assert needs["parquet"] == pytest.approx(needs["plain"], rel=0.3)
    assert needs["tar"] > 3 * needs["plain"] * (path / "tgz").stat().st_size / len(text)
    assert needs["tgz"] == pytest.approx(needs["tar"], rel=0.2)
