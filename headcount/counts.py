"""From a URL, an index folder or nothing at all, to a client."""

import math
import os
import tempfile
import threading
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import parse_qs, urlsplit

from headcount_client import Client, ClientError
from headcount_common.errors import HeadcountError
from headcount_common.garbage import making_lasting_objects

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

    A folder is served on loopback, for this client alone, until the client is closed. A fork or a
    pickled copy serves it anew in its own process. With `processes`, workers read the folder, so
    that not even a `cp` over its files during a query can end this process.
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
    one: str | None, other: str | None, where: Where | None = None
) -> Iterator[tuple[Client, str | None, str | None]]:
    """A client that reaches two indexes, and their names there.

    They are folders, or names in the library or on the server at `where`, or at HEADCOUNT_URL.
    Either may be left open.
    """
    folders = [Path(name) for name in (one, other) if name]
    if (
        where
        or not folders
        or (os.environ.get("HEADCOUNT_URL") and not any(map(Path.exists, folders)))
    ):
        with connect(where) as client:
            yield client, one, other
        return
    if not other:
        with connect(one) as client:
            yield client, None, None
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


class _Service:
    """A folder's private service in one process. It ends with the last client that holds it."""

    def __init__(self, folder: Path, processes: int) -> None:
        running = ExitStack()
        with making_lasting_objects():
            from headcount_service.http import private_service

            self.url, self.token = running.enter_context(private_service(folder, processes))
        self.process = os.getpid()
        weakref.finalize(self, running.close)
        _services[self.process, folder] = self


_services: weakref.WeakValueDictionary[tuple[int, Path], _Service] = weakref.WeakValueDictionary()
# Pools and Dask make a copy of a client for each task, and each would start a service again.
_kept_for_copies: list[_Service] = []
_starting: dict[int, threading.Lock] = {}
"""For each process, since a fork may inherit a lock that is held."""


class _FolderClient(Client):
    _service: _Service | None

    def __init__(
        self, folder: Path, index: str | None, fingerprint: str | None, processes: int
    ) -> None:
        from headcount_service.library.places import index_name
        from headcount_service.store.manifest import MANIFEST_FILE

        self._folder, self._processes = folder.absolute(), processes
        self._is_closed = False
        name = index or (index_name(folder) if (folder / MANIFEST_FILE).exists() else None)
        service = _Service(self._folder, processes)
        # However long the kernels take to compile, the service lives as long as this process.
        super().__init__(
            service.url, index=name, fingerprint=fingerprint, token=service.token, timeout=math.inf
        )
        self._use(service)

    def __reduce__(self) -> tuple[Any, ...]:
        if self._processes:  # Its copies too must leave the files to its workers.
            return object.__new__, (Client,), self.__getstate__()
        return _copy_of_client, (self._folder,), self.__getstate__()

    def close(self) -> None:
        super().close()
        self._is_closed, self._service = True, None

    def _run(self, steps: Any) -> Any:
        if self._is_closed:
            raise ClientError(
                "these counts were closed; use them, or their parser, within the `with`"
            )
        if not (self._service and self._service.process == os.getpid()):
            with _starting.setdefault(os.getpid(), threading.Lock()):
                self._use_service_here()
        return super()._run(steps)

    def _use_service_here(self) -> None:
        if not (service := _services.get((os.getpid(), self._folder))):
            if not self._folder.exists():
                raise HeadcountError(
                    f"this process can't find {self._folder}, which its client was made for; "
                    "run `headcount serve` where the folder is, and connect to its URL"
                )
            _kept_for_copies.append(service := _Service(self._folder, self._processes))
        if service is not self._service:
            self._use(service)

    def _use(self, service: _Service) -> None:
        self._channel.server.point_at(service.url, service.token, name=str(self._folder))
        self._service = service


def _copy_of_client(folder: Path) -> _FolderClient:
    copy = object.__new__(_FolderClient)
    copy._folder, copy._processes, copy._is_closed, copy._service = folder, 0, False, None
    return copy
