"""The --counts option: from WHERE to a client."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from headcount_cli.progress import show_progress
from headcount_text.errors import HeadcountError

if TYPE_CHECKING:
    from headcount_client import Client


@contextmanager
def connect(
    where: str | None, *, fingerprint: str | None = None, processes: int = 0
) -> Iterator["Client"]:
    """WHERE is a URL or an index folder. None means HEADCOUNT_URL, or else the starter.

    With a model's `fingerprint`, a server that has moved on still answers from that version.
    With `processes`, a folder is read by workers, so that no change to its files can end this one.
    """
    from headcount_client import Client

    where = where or os.environ.get("HEADCOUNT_URL")
    if where and "://" in where:
        with Client(where, fingerprint=fingerprint) as client:
            yield client
        return
    if where and not Path(where).exists():
        raise HeadcountError(
            f"{where} is neither an index folder nor a URL, such as http://127.0.0.1:8470"
        )
    from headcount_service.http import private_service
    from headcount_service.library.places import index_name

    folder = Path(where) if where else starter_folder()
    with (
        private_service(folder, processes) as (url, token),
        Client(url, index=index_name(folder), fingerprint=fingerprint, token=token) as client,
    ):
        yield client


def starter_folder() -> Path:
    from headcount_service.starter import starter_index

    with show_progress() as progress:
        return starter_index(progress)
