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

import numpy as np

from headcount_common.kernels import kernel
from headcount_service.errors import DamagedIndexError
from headcount_service.native.memory import Array, load16, load32, load64, signed
from headcount_service.store.files import DATA_FILE

_META = struct.Struct("=16xII16xI48xH34xQQQ")
_PAGE = struct.Struct("=10xHH2x")
"""Its kind, and the end of the offsets of its nodes, which follow."""
_NODE = struct.Struct("=IHH")
"""A value's size and flags, or the two halves of a child's number. Then the key's size."""
_KIND_AT, _PAGE_BYTES, _NODE_BYTES = 10, _PAGE.size, _NODE.size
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
        number, pages = self._meta.root, self._pages
        for _ in range(_DEEPEST):
            if number not in pages:
                pages[number] = self._read_page(number)
            if (branch := pages[number]) is None:
                return
            dividers, children = branch
            number = children[bisect_right(dividers, key)]
        raise _broken()

    def _read_meta(self, offset: int) -> _Meta:
        stored = os.pread(self._descriptor, _META.size, offset).ljust(_META.size)
        meta = _Meta(*_META.unpack(stored))
        if (meta.magic, meta.version) != (_MAGIC, _VERSION) or meta.page_size not in _PAGE_SIZES:
            raise DamagedIndexError(f"{DATA_FILE} is truncated, or is not LMDB's")
        return meta

    def _read_page(self, number: int) -> _Branch | None:
        """None for a leaf."""
        size, pages = self._meta.page_size, self._meta.last_page + 1
        if number >= pages:
            raise _broken()
        page = os.pread(self._descriptor, size, number * size)
        if len(page) < size or not nodes_fit(np.frombuffer(page, np.uint8), pages * size):
            raise _broken()
        return None if _PAGE.unpack_from(page)[0] == _LEAF else _read_branch(page)


@kernel
def nodes_fit(page: Array, file_bytes: int) -> bool:
    """Whether it is a branch or a leaf, whose keys and values all lie within the file."""
    start, length = signed(page.ctypes.data), len(page)
    kind, offsets_end = load16(start + _KIND_AT), load16(start + _KIND_AT + 2)
    if kind not in (_BRANCH, _LEAF) or not _PAGE_BYTES + 2 <= offsets_end <= length:
        return False
    for place in range(_PAGE_BYTES, offsets_end - 1, 2):
        node = load16(start + place)
        if node + _NODE_BYTES > length:
            return False
        size, flags = load32(start + node), load16(start + node + 4)
        key_end = node + _NODE_BYTES + load16(start + node + 6)
        if kind == _BRANCH:
            fits = key_end <= length
        elif flags != _ON_OTHER_PAGES:
            fits = not flags and key_end + size <= length
        else:
            first_page = load64(start + key_end) if key_end + 8 <= length else -1
            fits = 0 <= first_page <= (file_bytes - _PAGE_BYTES - size) // length
        if not fits:
            return False
    return True


@lru_cache(1024)
def _read_branch(page: bytes) -> _Branch:
    _, offsets_end = _PAGE.unpack_from(page)
    keys, children = [], []
    for offset in struct.unpack_from(f"={(offsets_end - _PAGE_BYTES) // 2}H", page, _PAGE_BYTES):
        low, high, key_size = _NODE.unpack_from(page, offset)
        keys.append(page[offset + _NODE_BYTES : offset + _NODE_BYTES + key_size])
        children.append(high << 32 | low)
    # Only among sorted keys is LMDB sure to take the way that was checked. It ignores the first.
    if len(children) < 2 or any(key >= following for key, following in pairwise(keys[1:])):
        raise _broken()
    return _Branch(keys[1:], children)


def _broken() -> DamagedIndexError:
    return DamagedIndexError("LMDB's tree is broken")
