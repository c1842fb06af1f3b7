import bz2
import gzip
import io
import lzma
import sys

import pytest

from headcount_common.errors import HeadcountError, InputError
from headcount_common.files import passages
from headcount_common.files.passages import STANDARD_INPUT, read_lines, read_passages

if sys.version_info >= (3, 14):
    from compression import zstd as zstandard
else:
    from backports import zstd as zstandard

TEXT = "café one\n\nthree\u2028still\x0cthree\n"
LINES = [(1, "café one"), (2, ""), (3, "three\u2028still\x0cthree")]


def zstd(data):
    """With a checksum, as the zstd command writes it."""
    return zstandard.compress(data, options={zstandard.CompressionParameter.checksum_flag: 1})


COMPRESSORS = {"gz": gzip.compress, "bz2": bz2.compress, "xz": lzma.compress, "zst": zstd}


@pytest.fixture
def saved(tmp_path):
    def save(content, name="text.txt"):
        (tmp_path / name).write_bytes(content)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    "text",
    [
        TEXT,
        TEXT[:-1],
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("\n", "\r"),
        "\ufeff" + TEXT,
        TEXT.replace("\nthree", "\n\ufeffthree"),
    ],
)
def test_line_ends_and_byte_order_marks_make_no_difference(saved, text):
    path = saved(text.encode())
    assert list(read_lines(path)) == LINES
    assert [passage.text for passage in read_passages(path, size=1000)] == [TEXT]


@pytest.mark.parametrize("name", ["text.{}", "TEXT.{}", "no-extension"])
@pytest.mark.parametrize("extension", COMPRESSORS)
def test_compressed_files(saved, extension, name):
    name = name.format(extension.upper() if name.startswith("TEXT") else extension)
    assert list(read_lines(saved(COMPRESSORS[extension](TEXT.encode()), name))) == LINES


def test_an_empty_file_has_no_lines(saved):
    assert list(read_lines(saved(b""))) == []


@pytest.mark.parametrize("size", [1, 2, 7, 100])
def test_passages_hold_whole_lines_and_know_the_first(saved, size):
    lines = [f"line {number}" for number in range(1, 41)]
    passages = list(read_passages(saved("\r\n".join(lines).encode()), size=size))
    assert "".join(passage.text for passage in passages) == "\n".join(lines) + "\n"
    for passage in passages:
        assert passage.text.startswith(f"line {passage.first_line}\n")
        assert len(passage.text) <= size + len("line 40\n")


@pytest.mark.parametrize("encoding", ["latin-1", "cp1252", "utf-16", "utf-16-le", "utf-32"])
def test_another_encoding_is_read_when_named_and_refused_when_not(saved, encoding):
    path = saved("café\r\nthé\r\n".encode(encoding))
    assert list(read_lines(path, encoding=encoding)) == [(1, "café"), (2, "thé")]
    with pytest.raises(InputError, match=r"text\.txt, line 1: .*--encoding"):
        list(read_lines(path))


@pytest.mark.parametrize("size", [1, 1000])
def test_a_bad_byte_is_reported_at_its_line(saved, size):
    with pytest.raises(InputError, match="line 3: this is not utf-8"):
        list(read_passages(saved(b"one\ntwo\nthr\xe9e\nfour\n"), size=size))


def test_text_that_is_not_in_the_named_encoding(saved):
    with pytest.raises(InputError, match="not utf-16 text"):
        list(read_lines(saved(b"plain"), encoding="utf-16"))


@pytest.mark.parametrize("encoding", ["utf-9", "hex", "rot13"])
def test_an_unknown_encoding(saved, encoding):
    with pytest.raises(HeadcountError, match=f"unknown encoding '{encoding}'"):
        list(read_lines(saved(b"text"), encoding=encoding))


@pytest.mark.parametrize("extension", COMPRESSORS)
@pytest.mark.parametrize("damage", ["cut", "changed"])
def test_a_damaged_file_is_an_error(saved, extension, damage):
    whole = COMPRESSORS[extension]("".join(f"{n}\n" for n in range(5000)).encode())
    damaged = whole[:-9] if damage == "cut" else whole[:-30] + bytes(10) + whole[-20:]
    with pytest.raises(InputError, match=rf"text\.{extension}, line \d+: "):
        list(read_lines(saved(damaged, f"text.{extension}")))


@pytest.mark.parametrize("extension", COMPRESSORS)
def test_streams_end_to_end_are_all_read(saved, extension):
    one, two = (COMPRESSORS[extension](text) for text in (b"one\n", b"two\n"))
    padding = bytes(0 if extension == "zst" else 8)
    assert list(read_lines(saved(one + padding + two + padding))) == [(1, "one"), (2, "two")]


@pytest.mark.parametrize("extension", COMPRESSORS)
@pytest.mark.parametrize("place", [0, 2, 15, -12])
def test_a_damaged_later_stream_is_an_error(saved, extension, place):
    sound = COMPRESSORS[extension]("".join(f"{n}\n" for n in range(5000)).encode())
    damaged = bytearray(sound)
    damaged[place] ^= 0x55
    with pytest.raises(InputError, match=r"text\.txt, line \d+: "):
        list(read_lines(saved(sound + damaged + sound)))


@pytest.mark.parametrize(
    ("name", "cause"),
    [("absent", "No such file"), ("", "Is a directory"), ("text.txt/x", "Not a directory")],
)
def test_a_path_that_cannot_be_opened(saved, name, cause):
    with pytest.raises(HeadcountError, match=rf"^[^,]*: {cause}"):
        list(read_lines(saved(b"").parent / name))


@pytest.mark.parametrize("size", [1, 4])
def test_the_limit_on_a_line(saved, monkeypatch, size):
    monkeypatch.setattr(passages, "MAX_LINE_CHARACTERS", 10)
    assert len(list(read_passages(saved(b"x" * 10 + b"\n"), size=size))) == 1
    with pytest.raises(InputError, match="line 2: the line is longer than 10"):
        list(read_passages(saved(b"a\n" + b"x" * 20 + b"\n"), size=size))


def test_standard_input_is_read_and_left_open(monkeypatch):
    monkeypatch.setattr(
        sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(TEXT.encode())))
    )
    assert list(read_lines(STANDARD_INPUT)) == LINES
    assert not sys.stdin.closed


def test_errors_name_standard_input(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BufferedReader(io.BytesIO(b"\xff"))))
    with pytest.raises(InputError, match="standard input, line 1"):
        list(read_lines(STANDARD_INPUT))
