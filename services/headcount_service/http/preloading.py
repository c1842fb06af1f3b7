"""Reading a served index into memory, so that its first queries don't each wait for the disk."""

import logging
import threading

from headcount_service.errors import DamagedIndexError
from headcount_service.query import Index

log = logging.getLogger(__name__)


def preload_in_background(name: str, index: Index) -> None:
    def preload() -> None:
        try:
            index.preload()
        except (DamagedIndexError, OSError) as error:
            log.error("%s", error, extra={"fields": {"index": name}})
        else:
            log.info("preloaded", extra={"fields": {"index": name}})

    threading.Thread(target=preload, daemon=True).start()
