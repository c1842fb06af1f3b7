"""An index's LMDB environment, from which kernels get the addresses of values."""

import ctypes
import os
import threading
import weakref
from typing import Any

import lmdb

from headcount_service.errors import DamagedIndexError, UnusableIndexError
from headcount_service.store.files import DATA_FILE, FileStamp, file_stamp
from headcount_service.store.reader import MISSING
from headcount_service.store.tree import Tree
from headcount_service.store.values import CHECKSUM_BYTES, VALUE_BYTES, value_key

# A process can open a file as an environment only once, so its stores share one.
_environments: dict[tuple[int, int], "Environment"] = {}
# Garbage collection may release an environment in a thread that holds this.
_registry = threading.RLock()
# Without a lock file LMDB keeps nothing by process, so a fork may read through its parent's.
os.register_at_fork(
    before=_registry.acquire, after_in_parent=_registry.release, after_in_child=_registry.release
)
# Of Python's stable ABI. numpy takes five times as long to give a buffer's address.
_write_address = ctypes.pythonapi["PyObject_AsReadBuffer"]
_write_address.argtypes = ctypes.py_object, ctypes.c_void_p, ctypes.c_void_p
_UNWANTED_SIZE = ctypes.byref(ctypes.c_ssize_t())


def open_lmdb(descriptor: int, size: int) -> Any:
    """For a file that may have left its folder."""
    Tree(descriptor)
    path = f"/dev/fd/{descriptor}"
    try:
        return lmdb.open(
            path, subdir=False, readonly=True, lock=False, readahead=False, map_size=size
        )
    except (lmdb.InvalidError, lmdb.CorruptedError):
        raise DamagedIndexError(f"LMDB finds {DATA_FILE} invalid") from None
    except lmdb.Error as error:  # Such as a limit on open files or on memory.
        cause = str(error).removeprefix(f"{path}: ")
        raise UnusableIndexError(f"LMDB can't open {DATA_FILE}: {cause}") from None


class Environment:
    """Its read transactions stay open, so the address of a value holds once it is known."""

    def __init__(self, descriptor: int) -> None:
        self._descriptor = os.dup(descriptor)
        self._holders = self._users = 0
        self._lock = threading.Lock()
        self._idle, self._waiting = threading.Condition(self._lock), 0
        self._lmdb: Any = None
        self._transactions: list[Any] = []
        self._tree: Tree | None = None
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

    def enter(self, stamp: FileStamp) -> int:
        """Returns `opening`. A file that was written to is opened anew, once nobody reads it."""
        with self._lock:
            if stamp != self._stamp:
                self._waiting += 1
                self._idle.wait_for(lambda: not self._users or stamp == self._stamp)
                self._waiting -= 1
            if stamp != self._stamp:
                self._close()
                self._lmdb = open_lmdb(self._descriptor, stamp.size)
                self._stamp, self.opening = stamp, self.opening + 1
            self._users += 1
            self._tree = None  # A page that left the cache may come back changed.
            return self.opening

    def leave(self) -> None:
        with self._lock:
            self._users -= 1
            if self._waiting:
                self._idle.notify_all()

    def close_if_idle(self) -> None:
        """The next `enter` opens it again."""
        with self._lock:
            if not self._users:
                self._close()

    def get(self, key: bytes) -> Any:
        """A view of the value, which is empty if LMDB can't find it."""
        tree = self._tree = self._tree or Tree(self._descriptor)
        tree.check_way_to(key)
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
        try:
            value = self.get(value_key(number))
        except (DamagedIndexError, OSError):  # Nothing can be raised through the kernel.
            value = b""
        if len(value) == VALUE_BYTES + CHECKSUM_BYTES:
            _write_address(value, answer, _UNWANTED_SIZE)
        else:
            ctypes.c_int64.from_address(answer).value = MISSING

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
