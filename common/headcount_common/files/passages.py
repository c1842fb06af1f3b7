"""Reading text files, plain or compressed, with errors that give file and line."""

import io
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import IO, NamedTuple, cast

from headcount_common.errors import HeadcountError, InputError
from headcount_common.files import compression
from headcount_common.files.compression import DamageError, decompressed

STANDARD_INPUT = Path("-")
MAX_LINE_CHARACTERS = 1 << 24
# surrogateescape turns each undecodable byte into one of these, which lets us name its line.
_NOT_TEXT = re.compile("[\0\udc80-\udcff]")
_UTF_16 = ("\udcff\udcfe", "\udcfe\udcff")


class Passage(NamedTuple):
    """Whole lines of one file, each ending in a line feed."""

    source: str
    first_line: int
    text: str

    def error(self, offset: int, cause: str) -> InputError:
        return InputError(self.source, self.line_at(offset), cause)

    def line_at(self, offset: int) -> int:
        return self.first_line + self.text.count("\n", 0, offset)

    def numbered_lines(self) -> Iterator[tuple[int, str]]:
        return enumerate(self.text[:-1].split("\n"), self.first_line)


class OpenFile(NamedTuple):
    """A file's bytes, decompressed, to be read once."""

    source: str
    binary: io.BufferedReader

    @property
    def suffix(self) -> str:
        """`.csv` for `Counts.CSV.gz`."""
        name = Path(self.source.lower())
        return (name.with_suffix("") if name.suffix in compression.SUFFIXES else name).suffix

    def opening(self) -> bytes:
        """The first bytes, which are left to be read."""
        with self.reporting_damage(1):
            return self.binary.peek()

    def passages(self, *, encoding: str, size: int) -> Iterator[Passage]:
        """The text in passages of about `size` characters."""
        line, longest = 1, MAX_LINE_CHARACTERS + len("\n")
        try:
            "".encode(encoding)
        except LookupError:
            raise HeadcountError(f"unknown encoding {encoding!r}; try latin-1 or utf-16") from None
        file = io.TextIOWrapper(self.binary, encoding=encoding, errors="surrogateescape")
        try:
            while text := file.read(size - 1) + (rest := file.readline(longest)):
                passage = Passage(self.source, line, text)
                if len(rest) == longest and not rest.endswith("\n"):
                    cause = f"the line is longer than {MAX_LINE_CHARACTERS:,} characters"
                    if text.startswith("[{"):
                        cause += "; `jq -c '.[]'` gives each record of a JSON list its own"
                    raise passage.error(len(text) - 1, cause)
                yield _cleaned(passage, encoding)
                line += text.count("\n")
        except UnicodeError as error:
            raise InputError(self.source, line, f"not {encoding} text ({error})") from None
        except DamageError as error:
            raise self.damage(line, error) from None
        finally:
            if not file.closed:
                file.detach()

    @contextmanager
    def seekable(self) -> Iterator[IO[bytes]]:
        """For formats that are read from their end. A stream is first copied to a file."""
        if self.binary.seekable():
            yield self.binary
            return
        with tempfile.TemporaryFile() as copy:
            with self.reporting_damage():
                shutil.copyfileobj(self.binary, copy)
            copy.seek(0)
            yield copy

    @contextmanager
    def reporting_damage(self, line: int | None = None, *also: type[Exception]) -> Iterator[None]:
        """`also` are the errors by which a format's library says that the file is unsound."""
        unsound: tuple[type[Exception], ...] = (DamageError, *also)
        try:
            yield
        except unsound as error:
            raise self.damage(line, error) from None

    def damage(self, line: int | None, cause: object) -> InputError:
        return InputError(self.source, line, f"the file is damaged or cut short ({cause})")


def source_name(path: Path) -> str:
    return "standard input" if path == STANDARD_INPUT else printable_name(str(path))


def printable_name(name: str) -> str:
    """A file's name need not be valid text."""
    return name.encode(errors="replace").decode()


@contextmanager
def open_file(path: Path) -> Iterator[OpenFile]:
    """The path `-` is standard input, which is left open."""
    try:
        opened = nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb")
    except OSError as error:
        raise HeadcountError(f"{path}: {error.strerror}") from None
    with opened as binary:
        yield OpenFile(source_name(path), decompressed(cast(io.BufferedReader, binary)))


def read_passages(path: Path, *, encoding: str = "utf-8", size: int) -> Iterator[Passage]:
    with open_file(path) as file:
        yield from file.passages(encoding=encoding, size=size)


def read_lines(path: Path, *, encoding: str = "utf-8") -> Iterator[tuple[int, str]]:
    """Yield each line's number and its text, without line end or byte order mark."""
    for passage in read_passages(path, encoding=encoding, size=1):
        yield passage.first_line, passage.text[:-1]


def recut(
    passages: Iterable[Passage], boundaries: Sequence[re.Pattern[str]], longest: int | None
) -> Iterator[Passage]:
    """Passages that end with sentences, which may have `longest` characters.

    A boundary matches a text up to the last place where it may be cut; the first is preferred.
    Without `longest`, a passage that has no boundary ends where it did.
    """
    held = None
    for passage in passages:
        if held:
            if cut := _last_boundary(held.text, boundaries) or (0 if longest else len(held.text)):
                yield held._replace(text=held.text[:cut])
                held = Passage(held.source, held.line_at(cut), held.text[cut:])
            elif longest and len(held.text) > longest:
                cause = f"no sentence ends in the {longest:,} characters from here"
                raise held.error(0, cause)
            passage = held._replace(text=held.text + passage.text)
        held = passage
    if held:
        yield held


def _last_boundary(text: str, boundaries: Sequence[re.Pattern[str]]) -> int:
    for start in (len(text) * 15 // 16, 0):
        for boundary in boundaries:
            if found := boundary.match(text, start):
                return found.end()
    return 0


def _has_surrogates(text: str) -> bool:
    """Encoding finds out several times as fast as a search."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return True
    return False


def _cleaned(passage: Passage, encoding: str) -> Passage:
    text = passage.text
    if ("\0" in text or _has_surrogates(text)) and (found := _NOT_TEXT.search(text)):
        cause = f"this is not {encoding} text; name the file's encoding with --encoding"
        if text.startswith(_UTF_16):
            cause += " utf-16"
        raise passage.error(found.start(), cause)
    # Files joined by `cat` carry byte order marks at the start of later lines too.
    if "\ufeff" in text:
        text = text.removeprefix("\ufeff").replace("\n\ufeff", "\n")
    return passage._replace(text=text if text.endswith("\n") else text + "\n")
