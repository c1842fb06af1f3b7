"""Undoing compression, so that a stream either gives all its bytes or fails."""

import bz2
import io
import lzma
import re
from collections.abc import Callable
from functools import partial
from typing import IO

from xopen import xopen

SUFFIXES = (".gz", ".bz2", ".xz", ".zst")
BUFFER_BYTES = 1 << 16

_Decompressor = bz2.BZ2Decompressor | lzma.LZMADecompressor


class DamageError(Exception):
    """A library could not read on. Whoever knows the file and line reports it."""


class _Joined:
    """Streams end to end. Python's own readers stop quietly at a damaged or padded later one."""

    def __init__(self, new_decompressor: Callable[[], _Decompressor], packed: IO[bytes]) -> None:
        self._new, self._packed, self._current = new_decompressor, packed, new_decompressor()

    def read(self, size: int) -> bytes:
        while True:
            if self._current.eof:
                data = self._current.unused_data.lstrip(b"\0")
                while not data:
                    if not (more := self._packed.read(BUFFER_BYTES)):
                        return b""
                    data = more.lstrip(b"\0")
                self._current = self._new()
            elif not self._current.needs_input:
                data = b""
            elif not (data := self._packed.read(BUFFER_BYTES)):
                raise EOFError("it ends in the middle of a compressed stream")
            if unpacked := self._current.decompress(data, size):
                return unpacked


class _Guarded(io.RawIOBase):
    def __init__(self, stream: IO[bytes] | _Joined) -> None:
        self._stream = stream

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        try:
            data = self._stream.read(len(buffer))
        except Exception as error:  # Each library has error classes of its own.
            raise DamageError(error) from None
        buffer[: len(data)] = data
        return len(data)


_READERS: dict[bytes, Callable[[IO[bytes]], IO[bytes] | _Joined]] = {
    rb"\x1f\x8b": lambda packed: xopen(packed, "rb", format="gz", threads=0),
    rb"\(\xb5/\xfd|[P-_]\*M\x18": lambda packed: xopen(packed, "rb", format="zst", threads=0),
    rb"BZh[1-9](?:1AY&SY|\x17\x72\x45)": partial(_Joined, bz2.BZ2Decompressor),
    rb"\xfd7zXZ\x00": partial(_Joined, partial(lzma.LZMADecompressor, lzma.FORMAT_XZ)),
}


def guarded(stream: IO[bytes] | _Joined) -> io.BufferedReader:
    """A stream that can be peeked at, and whose every failure is a DamageError."""
    return io.BufferedReader(_Guarded(stream), BUFFER_BYTES)


def decompressed(stream: io.BufferedReader) -> io.BufferedReader:
    """The stream itself, unless its first bytes are those of gzip, zstd, bzip2 or xz."""
    opening = stream.peek()
    for magic, reader in _READERS.items():
        if re.match(magic, opening):
            return guarded(reader(stream))
    return stream
