"""From a URL, an index folder or nothing at all, to a client."""

import os
import tempfile
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from headcount_client import Client, ClientError
from headcount_common.errors import HeadcountError

Where = str | os.PathLike[str]


def connect(
    where: Where | None = None,
    *,
    index: str | None = None,
    fingerprint: str | None = None,
    token: str | None = None,
    processes: int = 0,
) -> Client:
    """A client for a URL or a folder. None means HEADCOUNT_URL, or else the starter.

    A folder is served on loopback, for this client alone, until the client is closed. With
    `processes`, workers read it, so that no change to its files can end this process.
    """
    where = place_of(where)
    if is_url(where):
        return Client(where, index=index, fingerprint=fingerprint, token=token)
    folder = Path(os.path.expanduser(where))  # noqa: PTH111  Path's raises for an unknown user.
    if not folder.exists():
        raise HeadcountError(
            f"{where} is neither an index folder nor a URL, such as http://127.0.0.1:8470"
        )
    return _FolderClient(folder, index, fingerprint, processes)


@contextmanager
def connect_to_both(
    one: str, other: str, where: Where | None = None
) -> Iterator[tuple[Client, str, str]]:
    """A client that reaches two indexes, and their names there.

    They are folders, or names in the library or on the server at `where`, or at HEADCOUNT_URL.
    """
    folders = [Path(one), Path(other)]
    if where or (os.environ.get("HEADCOUNT_URL") and not any(map(Path.exists, folders))):
        with connect(where) as client:
            yield client, one, other
        return
    from headcount_service.store.manifest import read_manifest

    with tempfile.TemporaryDirectory() as library:
        for name, folder in zip(names := ("index", "reference"), folders, strict=True):
            if not folder.exists():
                raise HeadcountError(f"there is no folder {folder}; for a name, give --counts")
            read_manifest(folder)
            Path(library, name).symlink_to(folder.absolute())
        with connect(library) as client:
            yield client, *names


def index_in(where: str) -> list[str] | None:
    """The index that a URL names, if it does."""
    return parse_qs(urlsplit(where).query).get("index") if is_url(where) else None


def place_of(where: Where | None) -> str:
    return os.fspath(where or os.environ.get("HEADCOUNT_URL") or starter_folder())


def is_url(where: Where) -> bool:
    return "://" in os.fspath(where)


def starter_folder() -> Path:
    # The service is imported only where one is started, as the client alone loads much faster.
    from headcount_service.starter import starter_index

    return starter_index()


class _FolderClient(Client):
    def __init__(
        self, folder: Path, index: str | None, fingerprint: str | None, processes: int
    ) -> None:
        from headcount_service.http import private_service
        from headcount_service.library.places import index_name
        from headcount_service.store.manifest import MANIFEST_FILE

        service = ExitStack()
        url, token = service.enter_context(private_service(folder, processes))
        self._stop_service = weakref.finalize(self, _stop, service, os.getpid())
        name = index or (index_name(folder) if (folder / MANIFEST_FILE).exists() else None)
        super().__init__(url, index=name, fingerprint=fingerprint, token=token)

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy in another process is a plain client of this one's service."""
        return object.__new__, (Client,), self.__getstate__()

    def _run(self, steps: Any) -> Any:
        if not self._stop_service.alive:
            raise ClientError(
                "these counts were closed; use them, or their parser, within the `with`"
            )
        return super()._run(steps)

    def close(self) -> None:
        super().close()
        self._stop_service()


def _stop(service: ExitStack, owner: int) -> None:
    if os.getpid() == owner:
        service.close()
