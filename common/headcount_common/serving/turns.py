"""One person's requests queue behind each other, and never in front of anyone else's."""

import asyncio


class Turns:
    """Of one person, for as long as they have requests in flight."""

    def __init__(self) -> None:
        self.in_flight = 0
        self._queues: dict[str, asyncio.Semaphore] = {}

    def of(self, work: str, at_once: int) -> asyncio.Semaphore:
        if work not in self._queues:
            self._queues[work] = asyncio.Semaphore(at_once)
        return self._queues[work]
