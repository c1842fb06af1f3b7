"""Reading many blocks of two or three ids side by side, each up to the row that it is read for.

A row can't be decoded before the one before it. So each block has a lane, all lanes take a row at a
time, and the loops over them have no branch, which lets the compiler use vector instructions.
A mask has all bits set, or none.
"""

from typing import Protocol

import numpy as np

from headcount_common.kernels import inline_kernel, kernel
from headcount_service.native.memory import Array, record_type, signed
from headcount_service.store.codes import count_length, decode_number, peek, read_number

LANES = 64
_AFTER_ALL, _BEFORE_ALL = (1 << 63) - 1, -1


class Lanes(Protocol):
    # The key that is sought, and that of the row reached: the last two ids as one number, and the
    # id before them, or 0.
    sought_opening: Array
    sought_ending: Array
    opening: Array
    ending: Array
    goal: Array
    """The ending to stop at. Under another opening, all endings lie before it, or none."""
    rows_left: Array
    position: Array
    count_position: Array
    bits: Array
    moving: Array
    has_last_id: Array


_LANES = record_type(Lanes, LANES)


@inline_kernel
def new_lanes() -> Array:
    return np.zeros(1, _LANES)


@inline_kernel
def aim(lanes: Lanes, lane: int) -> None:
    """After its `opening` has been set."""
    if lanes.opening[lane] == lanes.sought_opening[lane]:
        lanes.goal[lane] = lanes.sought_ending[lane]
    elif lanes.opening[lane] < lanes.sought_opening[lane]:
        lanes.goal[lane] = _AFTER_ALL
    else:
        lanes.goal[lane] = _BEFORE_ALL


@kernel
def scan(lanes: Lanes, size: int) -> None:
    """Each lane goes on to the first row at or past its key, or to its block's last."""
    while _choose_moving(lanes, size):
        for lane in range(size):
            lanes.bits[lane] = bits = peek(lanes.position[lane])
            if lanes.moving[lane] & (bits & 3) - 1 < 0:
                _step_opening(lanes, lane)
        for lane in range(size):
            _step_ending(lanes, lane)
        for lane in range(size):
            lanes.bits[lane] = peek(lanes.position[lane])
        for lane in range(size):
            _finish_row(lanes, lane)


@inline_kernel
def _choose_moving(lanes: Lanes, size: int) -> bool:
    any_moving = 0
    for lane in range(size):
        goes_on = (lanes.ending[lane] < lanes.goal[lane]) & (lanes.rows_left[lane] > 0)
        lanes.moving[lane] = moving = -signed(goes_on)
        lanes.rows_left[lane] += moving
        any_moving |= moving
    return any_moving != 0


@inline_kernel
def _step_opening(lanes: Lanes, lane: int) -> None:
    """A row marked 100 steps its first id. The rest of it reads as one marked 10 would from -1."""
    step, position = read_number(lanes.position[lane] + 3)
    lanes.opening[lane] += step + 1
    lanes.ending[lane] = -1 << 32
    lanes.bits[lane], lanes.position[lane] = peek(position) << 2 | 0b10, position - 2
    aim(lanes, lane)


@inline_kernel
def _step_ending(lanes: Lanes, lane: int) -> None:
    """A row marked 1 steps its last id. One marked 10 steps the id before, and has a last id."""
    bits, moving = lanes.bits[lane], lanes.moving[lane]
    has_last_id = moving & (bits & 1) - 1
    mark_length = 2 - (bits & 1)
    step, length = decode_number(bits >> mark_length)
    kept = lanes.ending[lane] & ~(has_last_id & 0xFFFFFFFF)
    lanes.ending[lane] = kept + (moving & step + 1 << (has_last_id & 32))
    lanes.position[lane] += moving & mark_length + length
    lanes.has_last_id[lane] = has_last_id


@inline_kernel
def _finish_row(lanes: Lanes, lane: int) -> None:
    bits, moving, has_last_id = lanes.bits[lane], lanes.moving[lane], lanes.has_last_id[lane]
    last_id, length = decode_number(bits)
    length &= has_last_id
    position = lanes.position[lane] + length
    lanes.ending[lane] += has_last_id & last_id
    lanes.count_position[lane] += moving & position - lanes.count_position[lane]
    lanes.position[lane] = position + (moving & count_length(bits >> length))
