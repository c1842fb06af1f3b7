import gzip
import io
import tarfile
import zipfile

import pytest

from headcount_common.errors import InputError
from headcount_common.files.archives import open_files

NUMBERS = "".join(f"{n}\n" for n in range(3000)).encode()


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def tarred(files, mode="w"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()


def tarred_and_gzipped(files):
    return tarred(files, "w:gz")


def texts(tmp_path, content):
    (tmp_path / "all").write_bytes(content)
    return {
        file.source.removeprefix(f"{tmp_path}/all/"): "".join(
            passage.text for passage in file.passages(encoding="utf-8", size=1000)
        )
        for file in open_files(tmp_path / "all")
    }


@pytest.mark.parametrize("pack", [zipped, tarred, tarred_and_gzipped])
def test_every_file_but_hidden_ones_is_read(tmp_path, pack):
    files = {
        "a.txt": b"one\n",
        "deep/b.gz": gzip.compress(b"two\n"),
        "inner.zip": zipped({"c": b"three\n"}),
        "__MACOSX/a.txt": b"\0",
        "deep/.DS_Store": b"\0",
    }
    found = texts(tmp_path, pack(files))
    assert found == {"a.txt": "one\n", "deep/b.gz": "two\n", "inner.zip/c": "three\n"}


@pytest.mark.parametrize("pack", [zipped, tarred, tarred_and_gzipped])
def test_an_archive_cut_anywhere_gives_an_error_or_all_its_files(tmp_path, pack):
    whole = pack({"a": NUMBERS, "b": NUMBERS, "c": b"end\n"})
    expected, errors = texts(tmp_path, whole), 0
    for size in range(512, len(whole), 256):
        try:
            assert texts(tmp_path, whole[:size]) == expected
        except InputError as error:
            errors += "damaged or cut short" in str(error)
    assert errors > 10


@pytest.mark.parametrize("pack", [zipped, tarred_and_gzipped])
def test_a_changed_byte_is_an_error(tmp_path, pack):
    damaged = bytearray(pack({"a": NUMBERS, "b": NUMBERS}))
    damaged[len(damaged) * 2 // 3] ^= 1
    with pytest.raises(InputError):
        texts(tmp_path, damaged)


def test_nesting_has_a_limit(tmp_path):
    content = b"deep\n"
    for _ in range(4):
        content = zipped({"in": content})
    with pytest.raises(InputError, match="nested 3 deep"):
        texts(tmp_path, content)
