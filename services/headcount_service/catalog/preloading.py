"""Which versions the workers read into memory ahead of any query."""

from collections.abc import Mapping

from headcount_service.catalog.listing import Stamp


class Preloading:
    def __init__(self, allowance: int) -> None:
        self._allowance = allowance
        self._lost_before: dict[Stamp, int] = {}

    def choose(self, sizes: Mapping[Stamp, int], workers_lost: int) -> set[Stamp]:
        """Those that fit together, until a worker is lost: preloading may be what killed it."""
        self._lost_before = {stamp: self._lost_before.get(stamp, workers_lost) for stamp in sizes}
        room, chosen = self._allowance, set()
        for stamp, size in sizes.items():
            if size <= room and self._lost_before[stamp] == workers_lost:
                room -= size
                chosen.add(stamp)
        return chosen
