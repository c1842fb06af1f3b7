"""LMDB with a query's text as the key, and a bare loop of `get`."""

import itertools
import os
from collections.abc import Iterable
from functools import partial
from pathlib import Path

import lmdb
import numpy as np
import pyarrow as pa

from benchmarks.peers.files import kept, warm
from benchmarks.peers.ordering import order_of_texts, restored

LONGEST_KEY = 511
ZERO = bytes(4)


class LmdbLoop:
    def __init__(self, path: Path, rows: Iterable[pa.Table]) -> None:
        path = warm(kept(path, partial(_load, rows)))
        self._environment = lmdb.open(str(path), readonly=True, lock=False, subdir=False)
        # A compacting copy visits every page, so that no query pays for mapping one.
        with Path(os.devnull).open("wb") as nowhere:
            self._environment.copyfd(nowhere.fileno(), compact=True)

    def counts(self, queries: list[str]) -> np.ndarray:
        return self._get(map(str.encode, queries))

    def counts_in_key_order(self, queries: list[str]) -> np.ndarray:
        keys = list(map(str.encode, queries))
        order = order_of_texts(keys)
        return restored(self._get(np.array(keys, object)[order].tolist()), order)

    def _get(self, keys: Iterable[bytes]) -> np.ndarray:
        with self._environment.begin() as transaction:
            found = map(transaction.get, keys, itertools.repeat(ZERO))
            return np.frombuffer(b"".join(found), np.uint32)


def _load(rows: Iterable[pa.Table], path: Path) -> None:
    with lmdb.open(str(path), map_size=1 << 36, lock=False, subdir=False, sync=False) as store:
        for table in rows:
            keys = table["key"].cast(pa.binary()).to_pylist()
            values = table["answer"].to_numpy().view("V4").tolist()
            items = [row for row in zip(keys, values, strict=True) if len(row[0]) <= LONGEST_KEY]
            with store.begin(write=True) as transaction:
                consumed, added = transaction.cursor().putmulti(items, append=True)
            assert consumed == added, "appending drops keys that are out of order"
