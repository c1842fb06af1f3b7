"""Reading text files, plain or compressed, with errors that give file and line."""

import io
import lzma
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import BinaryIO, NamedTuple

from xopen import xopen

from headcount_text.errors import HeadcountError, InputError

STANDARD_INPUT = Path("-")
MAX_LINE_CHARACTERS = 1 << 24
# surrogateescape turns each undecodable byte into one of these, which lets us name its line.
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")


class Passage(NamedTuple):
    """Whole lines of one file, each ending in a line feed."""

    source: str
    first_line: int
    text: str

    def error(self, offset: int, cause: str) -> InputError:
        return InputError(self.source, self.first_line + self.text.count("\n", 0, offset), cause)


def source_name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else str(path)


def read_lines(path: Path, *, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Yield each line's number and its text, without line end or byte order mark."""
    for passage in read_passages(path, encoding=encoding, size=1):
        yield passage.first_line, passage.text[:-1]


def read_passages(path: Path, *, encoding: str = "utf-8", size: int) -> Iterator[Passage]:
    """Yield the file in passages of about `size` characters. The path `-` is standard input."""
    source, line = source_name(path), 1
    try:
        "".encode(encoding)
    except LookupError:
        raise HeadcountError(f"unknown encoding {encoding!r}; try latin-1 or utf-16") from None
    try:
        with _open_binary(path) as binary:
            file = io.TextIOWrapper(binary, encoding=encoding, errors="surrogateescape")
            try:
                longest = MAX_LINE_CHARACTERS + len("\n")
                while text := file.read(size - 1) + (rest := file.readline(longest)):
                    passage = Passage(source, line, text)
                    if len(rest) == longest and not rest.endswith("\n"):
                        cause = f"the line is longer than {MAX_LINE_CHARACTERS:,} characters"
                        raise passage.error(len(text) - 1, cause)
                    yield _cleaned(passage, encoding)
                    line += text.count("\n")
            finally:
                file.detach()
    except (FileNotFoundError, IsADirectoryError, NotADirectoryError, PermissionError) as error:
        raise HeadcountError(f"{source}: {error.strerror}") from None
    except UnicodeError as error:
        raise InputError(source, line, f"not {encoding} text ({error})") from None
    except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
        raise InputError(source, line, f"the file is damaged or cut short ({error})") from None


def _open_binary(path: Path) -> AbstractContextManager[BinaryIO]:
    if path == STANDARD_INPUT:
        return nullcontext(sys.stdin.buffer)
    return xopen(path, "rb", threads=0)


def _cleaned(passage: Passage, encoding: str) -> Passage:
    text = passage.text
    if ("\0" in text or not text.isascii()) and (found := _NOT_TEXT.search(text)):
        cause = f"this is not {encoding} text; name the file's encoding with --encoding"
        raise passage.error(found.start(), cause)
    # Files joined by `cat` carry byte order marks at the start of later lines too.
    text = text.removeprefix("\ufeff").replace("\n\ufeff", "\n")
    return passage._replace(text=text if text.endswith("\n") else text + "\n")
