"""An index that answers batches."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from headcount_service.errors import QueryError
from headcount_service.native.interning import intern
from headcount_service.native.memory import Array
from headcount_service.native.words import Words, decode_lines
from headcount_service.query.asking import Asking
from headcount_service.query.bounds import lower_bounds
from headcount_service.query.counting import count_all, count_all_gaps, count_batch, count_gaps
from headcount_service.query.fillers import Found, find_fillers, top_batch
from headcount_service.query.lookup import Batch, find_ids, look_up, unknown_words
from headcount_service.query.patterns import (
    Query,
    describe_orders,
    parse_patterns,
    parse_words,
)
from headcount_service.query.results import Contexts, Counts, Pairs, Tops
from headcount_service.query.work import Work
from headcount_service.store.files import IndexFiles
from headcount_service.store.opening import Store, warm_up_opening
from headcount_service.store.reader import READER
from headcount_service.store.vocabulary import UNKNOWN, spell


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
        counts = count_all(self._store, asked.batch, work)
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
        allowed = self._mask(among, ignore_case, work)
        found = find_fillers(self._store, batch, k, allowed, work, work.fillers)
        total, distinct, offsets, fillers = found
        words, fill = _spelled(self._store, fillers[:, 1:])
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
        parsed = parse_words(words, self.asking.normalised)
        with self._store.reader() as reader:
            _, ids = find_ids(reader, parsed, False, work)
        steps = np.arange(len(ids) + 1)
        word_counts = count_all(self._store, Batch(steps, steps, ids), work)
        pairs = np.stack([ids[first], ids[second]])
        gaps = count_all_gaps(self._store, pairs, max_gap, work)
        spelled, contexts = _contexts(self._store, pairs, k, self._mask(among, False, work), work)
        return Pairs(gaps, word_counts, unknown_words(parsed, ids == UNKNOWN), spelled, *contexts)

    def _mask(self, among: Sequence[str] | None, any_case: bool, work: Work) -> Array:
        if among is None:
            return np.zeros(0, np.bool_)
        with self._store.reader() as reader:
            _, ids = find_ids(reader, parse_words(among, self.asking.normalised), any_case, work)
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
    batch, _ = look_up(reader, parse_patterns([], str), False, work)
    intern(Words.from_lines(b"word\n"))
    row, rows, nothing = batch.ids, np.zeros((0, 1), np.int64), (0, 0, work.meter)
    count_batch(reader, *batch, row, *nothing)
    count_gaps(reader, rows, row, rows, *nothing)
    top_batch(reader, *batch, rows, np.zeros(0, np.bool_), rows, rows, *nothing)
    spell(reader, row)
    warm_up_opening(reader)


def _contexts(
    store: Store, pairs: Array, k: int, among: Array, work: Work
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
        found.append(find_fillers(store, batch, k, among, work, room))
    words, numbers = _spelled(store, np.concatenate([part.fillers[:, 1] for part in found]))
    columns = np.split(numbers, np.cumsum([len(part.fillers) for part in found]))
    return words, [
        Contexts(part.offsets, column, part.fillers[:, 0].copy())
        for part, column in zip(found, columns, strict=False)
    ]


def _spelled(store: Store, ids: Array) -> tuple[list[str], Array]:
    """The distinct words among the ids, and each id's number in that list. -1 stays -1."""
    distinct, numbers = np.unique(ids, return_inverse=True)
    padded = int(len(distinct) > 0 and distinct[0] < 0)
    with store.reader() as reader:
        lines = spell(reader, distinct[padded:])
    words = decode_lines(lines)
    return words, (numbers.reshape(ids.shape) - padded).astype(np.int32)
