"""An index that answers batches."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from headcount_service.errors import QueryError
from headcount_service.memory import Array
from headcount_service.query.asking import Asking
from headcount_service.query.best import IDS
from headcount_service.query.bounds import lower_bounds
from headcount_service.query.counting import count_all, count_gaps
from headcount_service.query.fillers import Found, Search, top_batch
from headcount_service.query.lookup import Batch, find_words, look_up, unknown_words
from headcount_service.query.patterns import (
    Query,
    describe_orders,
    most_wildcards,
    parse_patterns,
    parse_words,
)
from headcount_service.query.results import Contexts, Counts, Pairs, Tops
from headcount_service.query.work import Work
from headcount_service.store.files import IndexFiles
from headcount_service.store.opening import Store
from headcount_service.store.reader import READER, Reader
from headcount_service.store.vocabulary import UNKNOWN, spell
from headcount_service.words import decode_lines


class Index:
    """Safe to share between threads; the kernels release the GIL."""

    def __init__(self, source: Path | IndexFiles) -> None:
        self._store = Store(source)
        self.folder = self._store.folder
        self.manifest = self._store.manifest
        self.asking = Asking(self._store)
        self.exact = {length: order.exact for length, order in self.manifest.orders.items()}

    def preload(self) -> None:
        """Bring the whole index into memory. Queries may run meanwhile."""
        self._store.preload()

    def counts(
        self,
        queries: Sequence[Query],
        *,
        ignore_case: bool = False,
        tokenize: bool | None = None,
        work: Work | None = None,
    ) -> Counts:
        """By default, strings are tokenized if the index is of raw text."""
        work = work or Work()
        asked = self.asking.look_up(queries, tokenize, ignore_case, work)
        with self._store.reader() as reader:
            counts = count_all(reader, asked.batch, work)
        bounds = lower_bounds(asked.patterns, counts, self.exact, ignore_case=ignore_case)
        return Counts(counts, asked.unknown, asked.tokens, bounds.total)

    def top(
        self,
        queries: Sequence[Query],
        k: int,
        *,
        among: Sequence[str] | None = None,
        ignore_case: bool = False,
        tokenize: bool | None = None,
        work: Work | None = None,
    ) -> Tops:
        """`among` limits the fillers listed, but not `total` and `distinct`."""
        if k < 1:
            raise QueryError(None, f"k is {k}, and must be 1 or more")
        work = work or Work()
        asked = self.asking.look_up(queries, tokenize, ignore_case, work)
        patterns, batch, unknown, tokens = asked.patterns, asked.batch, asked.unknown, asked.tokens
        with self._store.reader() as reader:
            allowed = self._mask(reader, among, ignore_case)
            total, distinct, offsets, fillers = _top(reader, batch, k, allowed, work, work.fillers)
            words, fill = _spelled(reader, fillers[:, 1:])
        counts = fillers[:, 0].copy()
        bounds = lower_bounds(patterns, total, self.exact, ignore_case=ignore_case)
        return Tops(total, distinct, offsets, counts, fill, words, unknown, tokens, *bounds)

    def pairs(
        self,
        words: Sequence[str],
        first: Array,
        second: Array,
        *,
        max_gap: int = 3,
        k: int = 0,
        among: Sequence[str] | None = None,
        work: Work | None = None,
    ) -> Pairs:
        """`first` and `second` are numbers in `words`."""
        self._check_pairs(len(words), first, second, max_gap, k)
        work = work or Work()
        with self._store.reader() as reader:
            parsed = parse_words(words, self.asking.normalised)
            _, ids = find_words(reader, parsed, False)
            steps = np.arange(len(ids) + 1)
            word_counts = count_all(reader, Batch(steps, steps, ids), work)
            pairs = np.stack([ids[first], ids[second]])
            gaps = _gaps(reader, pairs, max_gap, work)
            spelled, contexts = _contexts(reader, pairs, k, self._mask(reader, among, False), work)
        return Pairs(gaps, word_counts, unknown_words(parsed, ids == UNKNOWN), spelled, *contexts)

    def _mask(self, reader: Reader, among: Sequence[str] | None, any_case: bool) -> Array:
        if among is None:
            return np.zeros(0, np.bool_)
        _, ids = find_words(reader, parse_words(among, self.asking.normalised), any_case)
        mask = np.zeros(ids.max(initial=0) + 1, np.bool_)
        mask[ids[ids != UNKNOWN]] = True
        return mask

    def _check_pairs(self, words: int, first: Array, second: Array, max_gap: int, k: int) -> None:
        orders = self.manifest.orders
        if max_gap < 0 or k < 0:
            raise QueryError(None, "max_gap and k can't be negative")
        for order in range(1, max(max_gap + 2, 3 if k else 0) + 1):
            if order not in orders:
                need = f"pairs with max_gap {max_gap} and k {k} need order {order}"
                raise QueryError(None, f"{need}, but {describe_orders(orders)}")
        if len(first) != len(second):
            raise QueryError(None, f"first has {len(first)} entries, and second has {len(second)}")
        outside = (np.minimum(first, second) < 0) | (np.maximum(first, second) >= words)
        if outside.any():
            raise QueryError(int(outside.argmax()), f"it names a word outside the {words} given")


def warm_up() -> None:
    """Compile or load the kernels, by running each on an empty batch."""
    reader, work = np.zeros(1, READER)[0], Work()
    batch, _ = look_up(reader, parse_patterns([], str), any_case=False)
    count_all(reader, batch, work)
    _gaps(reader, np.zeros((2, 0), np.int64), 0, work)
    _spelled(reader, _top(reader, batch, 1, np.zeros(0, np.bool_), work, 0).fillers)


def _gaps(reader: Reader, pairs: Array, max_gap: int, work: Work) -> Array:
    gaps = np.zeros((pairs.shape[1], max_gap + 1), np.int64)
    in_key_order = np.argsort(pairs[1] << 32 | pairs[0])
    if (stopped := count_gaps(reader, pairs, in_key_order, work.meter, gaps)) >= 0:
        raise work.refusal(stopped)
    return gaps


def _top(reader: Reader, batch: Batch, k: int, among: Array, work: Work, room: int) -> Found:
    size = len(batch.queries) - 1
    width = most_wildcards(batch.queries, batch.slots)
    # One more than there is room for is enough to know that the reply is too large.
    heap = np.empty((min(k, room + 1) + 1, IDS + width), np.int64)
    fillers = np.empty((min(k * size, room), 1 + width), np.int64)
    total, distinct, offsets = (np.zeros(length, np.int64) for length in (size, size, size + 1))
    found = Found(total, distinct, offsets, fillers)
    if (stopped := top_batch(reader, batch, Search(heap, among, work.meter), found)) >= 0:
        raise work.refusal(stopped)
    return found._replace(fillers=fillers[: found.offsets[-1]])


def _contexts(
    reader: Reader, pairs: Array, k: int, among: Array, work: Work
) -> tuple[list[str], list[Contexts]]:
    """The top words before, between and after each pair."""
    size = pairs.shape[1]
    if not k or not size:
        nothing = np.zeros(size + 1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.int64)
        return [], [Contexts(*nothing)] * 3
    found: list[Found] = []
    for wildcard in range(3):
        literal = np.tile(np.arange(3) != wildcard, size)
        batch = Batch(3 * np.arange(size + 1), np.r_[0, np.cumsum(literal)], pairs.T.flatten())
        room = work.fillers - sum(len(part.fillers) for part in found)
        found.append(_top(reader, batch, k, among, work, room))
    words, numbers = _spelled(reader, np.concatenate([part.fillers[:, 1] for part in found]))
    columns = np.split(numbers, np.cumsum([len(part.fillers) for part in found]))
    return words, [
        Contexts(part.offsets, column, part.fillers[:, 0].copy())
        for part, column in zip(found, columns, strict=False)
    ]


def _spelled(reader: Reader, ids: Array) -> tuple[list[str], Array]:
    """The distinct words among the ids, and each id's number in that list. -1 stays -1."""
    distinct, numbers = np.unique(ids, return_inverse=True)
    padded = int(len(distinct) > 0 and distinct[0] < 0)
    words = decode_lines(spell(reader, distinct[padded:]))
    return words, (numbers.reshape(ids.shape) - padded).astype(np.int32)
