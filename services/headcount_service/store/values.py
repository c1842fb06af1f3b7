"""How an index lies in LMDB.

An index is one long run of bytes, cut into values that each fill one of LMDB's pages. A value's key
is its number, and it ends in its own checksum. The header value names the parts of the run.
"""

import hashlib
from typing import Self

from pydantic import BaseModel

from headcount_common.kernels import kernel
from headcount_service.errors import DamagedIndexError
from headcount_service.native.hashing import hash_page, mix
from headcount_service.store.manifest import Contents

VALUE_BYTES = 4064
"""With the checksum and LMDB's own bytes, one fits a page of 4 KB, and four a page of 16 KB."""
CHECKSUM_BYTES = 8
HEADER_KEY = b"header"
_DIGEST_BYTES = 32


class Header(BaseModel):
    contents: Contents
    values: int
    seed: int
    """It enters every checksum, so that no value of another index passes for one of this."""
    parts: dict[str, tuple[int, int]]
    """The offset and size of each. A reader passes over those that it does not know."""

    def packed(self) -> bytes:
        fields = self.model_dump_json().encode()
        return hashlib.sha256(fields).digest() + fields

    @classmethod
    def unpack(cls, value: bytes) -> Self:
        digest, fields = value[:_DIGEST_BYTES], value[_DIGEST_BYTES:]
        if hashlib.sha256(fields).digest() != digest:
            raise DamagedIndexError("its header is missing, or differs from its checksum")
        return cls.model_validate_json(fields)


def value_key(number: int) -> bytes:
    return number.to_bytes(4)


@kernel
def value_checksum(address: int, seed: int, number: int) -> int:
    return mix(mix(hash_page(address, VALUE_BYTES), seed), number)
