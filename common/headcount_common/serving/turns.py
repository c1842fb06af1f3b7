"""One person's requests queue behind each other, and never in front of anyone else's."""

import asyncio
from weakref import WeakValueDictionary

from headcount_common.serving.bearer_tokens import Person


class Turns:
    def __init__(self, at_once: int) -> None:
        self._at_once = at_once
        self._of_person: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()

    def of(self, person: Person) -> asyncio.Semaphore:
        return self._of_person.setdefault(person.name, asyncio.Semaphore(self._at_once))
