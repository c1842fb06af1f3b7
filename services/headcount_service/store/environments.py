"""An index's LMDB environment, from which kernels get the addresses of values."""

import ctypes
import os
import threading
import weakref
from typing import Any

import lmdb
import numpy as np

from headcount_service.errors import DamagedIndexError
from headcount_service.store.files import DATA_FILE, FileStamp, file_stamp
from headcount_service.store.reader import MISSING
from headcount_service.store.values import CHECKSUM_BYTES, VALUE_BYTES, value_key

# A process can open a file as an environment only once, so its stores share one.
_environments: dict[tuple[int, int], "Environment"] = {}
# Garbage collection may release an environment in a thread that holds this.
_registry = threading.RLock()


def open_lmdb(descriptor: int, size: int) -> Any:
    """For a file that may have left its folder. A short one would kill the process later."""
    path, short = f"/dev/fd/{descriptor}", f"{DATA_FILE} is truncated, or is not LMDB's"
    try:
        environment = lmdb.open(
            path, subdir=False, readonly=True, lock=False, readahead=False, map_size=size
        )
    except lmdb.Error as error:
        raise DamagedIndexError(f"{short} ({str(error).removeprefix(f'{path}: ')})") from None
    if (environment.info()["last_pgno"] + 1) * environment.stat()["psize"] > size:
        environment.close()
        raise DamagedIndexError(short)
    return environment


class Environment:
    """Its read transactions stay open, so the address of a value holds once it is known."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = os.dup(descriptor)
        self._holders = self._users = 0
        self._idle = threading.Condition(threading.Lock())
        self._lmdb: Any = None
        self._transactions: list[Any] = []
        self._stamp: FileStamp | None = None
        self.opening = 0
        """How often it has been opened. Addresses are valid for one opening."""
        self._finder = ctypes.CFUNCTYPE(None, ctypes.c_int64, ctypes.c_int64)(self._find)
        self.finder = ctypes.cast(self._finder, ctypes.c_void_p).value

    @staticmethod
    def held_by(holder: object, descriptor: int) -> "Environment":
        """The file's environment, which closes when the last of its holders has gone."""
        file = file_stamp(descriptor).identity
        with _registry:
            environment = _environments.get(file) or Environment(descriptor)
            environment._holders += 1
            _environments[file] = environment
        weakref.finalize(holder, _release, file).atexit = False
        return environment

    def enter(self, stamp: FileStamp) -> None:
        """A file that was written to is opened anew, once nobody is reading it."""
        with self._idle:
            if stamp != self._stamp:
                self._idle.wait_for(lambda: not self._users or stamp == self._stamp)
            if stamp != self._stamp:
                self._close()
                self._lmdb = open_lmdb(self._descriptor, stamp.size)
                self._stamp, self.opening = stamp, self.opening + 1
            self._users += 1

    def leave(self) -> None:
        with self._idle:
            self._users -= 1
            self._idle.notify_all()

    def close_if_idle(self) -> None:
        """The next `enter` opens it again."""
        with self._idle:
            if not self._users:
                self._close()

    def get(self, key: bytes) -> Any:
        """A view of the value, which is empty if LMDB can't find it."""
        try:  # LMDB allows one thread at a time in a transaction.
            transaction = self._transactions.pop()
        except IndexError:
            transaction = self._lmdb.begin(buffers=True)
        try:
            return transaction.get(key, b"")
        except lmdb.Error:
            return b""
        finally:
            self._transactions.append(transaction)

    def _find(self, number: int, answer: int) -> None:
        value = np.frombuffer(self.get(value_key(number)), np.uint8)
        is_whole = len(value) == VALUE_BYTES + CHECKSUM_BYTES
        ctypes.c_int64.from_address(answer).value = value.ctypes.data if is_whole else MISSING

    def _close(self) -> None:
        if self._lmdb is not None:
            self._lmdb.close()
        self._lmdb, self._transactions, self._stamp = None, [], None


def _release(file: tuple[int, int]) -> None:
    with _registry:
        if environment := _environments.get(file):
            environment._holders -= 1
            if not environment._holders:
                _environments.pop(file)._close()
                os.close(environment._descriptor)
