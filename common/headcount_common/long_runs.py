"""Settings for a process that does nothing but work through batches."""

import ctypes
import gc
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def settle_for_a_long_run() -> None:
    gc.freeze()  # The collector would walk the loaded libraries' objects again and again.
    # glibc would give each batch's arrays back, and page faults slow every core.
    if platform.libc_ver()[0] == "glibc":
        for option in (_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, 1 << 28)
