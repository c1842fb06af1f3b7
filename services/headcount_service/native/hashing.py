"""The hash functions. Stored indexes and fingerprints depend on every bit of them."""

from headcount_common.kernels import kernel
from headcount_service.native.memory import load8, load64, wrapping_multiply

PAGE_BYTES = 4096
_ODD = 0x2545F4914F6CDD1D


@kernel
def mix(state: int, value: int) -> int:
    """One-to-one in each argument, so a change in one value always changes the result."""
    product: int = wrapping_multiply(state ^ value, _ODD)
    return product ^ ((product >> 32) & 0xFFFFFFFF)


@kernel
def hash_bytes(address: int, size: int) -> int:
    state, end = mix(_ODD, size), address + size
    while address + 8 <= end:
        state = mix(mix(state, load64(address)), 1)
        address += 8
    tail = 0
    for position in range(address, end):
        tail = tail << 8 | load8(position)
    return mix(mix(state, tail), 1)


@kernel
def hash_page(address: int, size: int) -> int:
    """`size` is a multiple of 32."""
    # Four independent chains keep the multiplier busy.
    a, b, c, d = 1, 2, 3, 4
    for position in range(address, address + size, 32):
        a = mix(a, load64(position))
        b = mix(b, load64(position + 8))
        c = mix(c, load64(position + 16))
        d = mix(d, load64(position + 24))
    return mix(mix(mix(mix(_ODD, a), b), c), d)
