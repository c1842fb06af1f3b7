"""Checking the pages of LMDB's tree before LMDB reads them.

They have no checksums, and LMDB follows their offsets and sizes unchecked, so damage there would
kill the process. Damage that only misleads it is caught by the values' own checksums.
The layouts are those of `MDB_meta`, `MDB_page` and `MDB_node` in LMDB 0.9's mdb.c.
"""

import os
import struct
from bisect import bisect_right
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from headcount_service.errors import DamagedIndexError
from headcount_service.store.files import DATA_FILE

_META = struct.Struct("=16xII16xI48xH34xQQQ")
_PAGE = struct.Struct("=10xHH2x")
"""Its kind, and the end of the offsets of its nodes, which follow."""
_NODE = struct.Struct("=IHH")
"""A value's size and flags, or the two halves of a child's number. Then the key's size."""
_PAGE_NUMBER = struct.Struct("=Q")
_MAGIC, _VERSION = 0xBEEFC0DE, 1
_PAGE_SIZES = (4096, 8192, 16384, 32768)
_BRANCH, _LEAF = 1, 2
_ON_OTHER_PAGES = 1
_DEEPEST = 32


class _Meta(NamedTuple):
    magic: int
    version: int
    page_size: int
    flags: int
    root: int
    last_page: int
    transaction: int


class _Branch(NamedTuple):
    dividers: list[bytes]
    children: list[int]


class Tree:
    """It reads each page once, so make a new one wherever the file may have changed."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = descriptor
        first = self._read_meta(0)
        second = self._read_meta(first.page_size)
        self._meta = meta = second if second.transaction > first.transaction else first
        if meta.flags or meta.page_size != first.page_size:
            raise _broken()
        if (meta.last_page + 1) * meta.page_size > os.fstat(descriptor).st_size:
            raise DamagedIndexError(f"{DATA_FILE} is truncated")
        self._pages: dict[int, _Branch | None] = {}

    def check_way_to(self, key: bytes) -> None:
        number = self._meta.root
        for _ in range(_DEEPEST):
            if number not in self._pages:
                self._pages[number] = self._read_page(number)
            if (branch := self._pages[number]) is None:
                return
            number = branch.children[bisect_right(branch.dividers, key)]
        raise _broken()

    def _read_meta(self, offset: int) -> _Meta:
        stored = os.pread(self._descriptor, _META.size, offset).ljust(_META.size)
        meta = _Meta(*_META.unpack(stored))
        if (meta.magic, meta.version) != (_MAGIC, _VERSION) or meta.page_size not in _PAGE_SIZES:
            raise DamagedIndexError(f"{DATA_FILE} is truncated, or is not LMDB's")
        return meta

    def _read_page(self, number: int) -> _Branch | None:
        size, pages = self._meta.page_size, self._meta.last_page + 1
        if number >= pages:
            raise _broken()
        try:
            return _parse(os.pread(self._descriptor, size, number * size), pages * size)
        except struct.error:
            raise _broken() from None


@lru_cache(1024)
def _parse(page: bytes, file_bytes: int) -> _Branch | None:
    """None for a leaf whose values all lie within the file."""
    kind, offsets_end = _PAGE.unpack_from(page)
    offsets = struct.unpack_from(f"={(offsets_end - _PAGE.size) // 2}H", page, _PAGE.size)
    keys, children = [], []
    for offset in offsets:
        size, flags, key_size = _NODE.unpack_from(page, offset)
        key_end = offset + _NODE.size + key_size
        if kind == _BRANCH:
            keys.append(page[key_end - key_size : key_end])
            children.append(flags << 32 | size)
            fits = key_end <= len(page)
        elif flags == _ON_OTHER_PAGES:
            start = _PAGE_NUMBER.unpack_from(page, key_end)[0] * len(page) + _PAGE.size
            fits = start + size <= file_bytes
        else:
            fits = not flags and key_end + size <= len(page)
        if not fits:
            raise _broken()
    if kind == _LEAF and offsets:
        return None
    # Only among sorted keys is LMDB sure to take the way that was checked. It ignores the first.
    if len(children) < 2 or any(key >= following for key, following in pairwise(keys[1:])):
        raise _broken()
    return _Branch(keys[1:], children)


def _broken() -> DamagedIndexError:
    return DamagedIndexError("LMDB's tree is broken")
