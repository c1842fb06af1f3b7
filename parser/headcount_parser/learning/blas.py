"""Matrix products that another thread may fork beside.

OpenBLAS stops its threads for a fork, and a product that they were working on then never ends.
"""

import os
import threading
from typing import Any

_multiplying = threading.Lock()
os.register_at_fork(
    before=_multiplying.acquire,
    after_in_parent=_multiplying.release,
    after_in_child=_multiplying.release,
)


def matmul(one: Any, other: Any) -> Any:
    """`one @ other`, which a fork waits for."""
    with _multiplying:
        return one @ other
