"""Which model an index gives, and the scores of sentences under it."""

from functools import cached_property

import numpy as np

from headcount_service.engine.kneser_ney import KneserNey
from headcount_service.engine.lookup import find_ids
from headcount_service.engine.stupid_backoff import StupidBackoff
from headcount_service.errors import QueryError, WorkLimitError
from headcount_service.native.memory import Array
from headcount_service.native.rows import offsets_of
from headcount_service.native.words import Words
from headcount_service.patterns.parsing import describe_orders
from headcount_service.spelling import MARKS
from headcount_service.store.opening import Store
from headcount_service.store.smoothing import whole_order
from headcount_service.store.vocabulary import UNKNOWN
from headcount_service.work import SEEK_COST, Work

ROWS_A_TOKEN = 4 * SEEK_COST
_WORDS_AT_A_TIME = 1 << 18


class LanguageModel:
    def __init__(self, store: Store, order: int) -> None:
        """Kneser-Ney if the counts are whole up to this order, and else Stupid Backoff."""
        self._store, self.order, manifest = store, order, store.manifest
        with store.reader() as reader:
            self.marks = find_ids(reader, Words.of(MARKS), False, Work())[1]
        self._start, self._end, self._unknown = self.marks.tolist()
        whole = manifest.smoothed
        if whole is None:
            whole = whole_order({length: held.exact for length, held in manifest.orders.items()})
        self.smoothing: KneserNey | StupidBackoff
        if order > whole or UNKNOWN in (self._start, self._end):
            self.smoothing = StupidBackoff(store, order, self._start)
        elif manifest.smoothed:
            self.smoothing = KneserNey(store, order, self._start, self._unknown != UNKNOWN)
        else:
            raise QueryError(
                None,
                "this index was made before Headcount could score. Prepare it once, with "
                "`headcount import INDEX --out INDEX --overwrite`; its fingerprint stays the same",
            )

    @property
    def gives_probabilities(self) -> bool:
        return isinstance(self.smoothing, KneserNey)

    def modelled(self, ids: Array) -> Array:
        """Where whole counts have <UNK>, that stands for all unknown words, as in KenLM."""
        return np.where(ids == UNKNOWN, self._unknown, ids) if self.gives_probabilities else ids

    def reach(self, lengths: Array) -> Array:
        """For each token of sentences between their marks: the longest n-gram that may end there.

        It is 0 for a start, which is given, and for an end that the index never marks.
        """
        offsets = offsets_of(lengths)
        before = np.arange(offsets[-1]) - offsets[:-1].repeat(lengths)
        reach: Array = np.minimum(before + (self._start != UNKNOWN), self.order)
        reach[offsets[:-1]] = 0
        if self._end == UNKNOWN:
            reach[offsets[1:] - 1] = 0
        return reach

    def score(self, ids: Array, reach: Array, work: Work) -> tuple[Array, Array]:
        """Each token's log10 score, and the length of the n-gram that gave it.

        Both are 0 for one of no reach, which serves only as context.
        """
        try:
            work.charge(ROWS_A_TOKEN * np.count_nonzero(reach), 0)
            log10, lengths = self.smoothing.score(ids, reach, work)
        except WorkLimitError as error:
            raise WorkLimitError(None, error.cause) from None
        return log10, lengths.clip(1, reach)

    @cached_property
    def words_for_any_place(self) -> Array:
        """All ids, the best first, for a place between two words that they never stand beside."""
        scores, words = [], self._store.manifest.words
        for first in range(0, words, _WORDS_AT_A_TIME):
            ids = np.arange(first, min(first + _WORDS_AT_A_TIME, words))
            pairs = np.stack([ids, np.full(len(ids), UNKNOWN)], axis=1)
            reach = np.tile([1, min(2, self.order)], len(ids))
            scores.append(self.score(pairs.ravel(), reach, Work())[0].reshape(-1, 2).sum(axis=1))
        return np.argsort(-np.concatenate(scores), kind="stable").astype(np.int32)


class LanguageModels:
    def __init__(self, store: Store) -> None:
        self._store, self._made = store, dict[int, LanguageModel]()

    def of_order(self, order: int | None) -> LanguageModel:
        """By default, the highest."""
        manifest = self._store.manifest
        if manifest.arcs:
            raise QueryError(None, "scores need running text, and this index counts arcs")
        highest = next(n for n in range(len(manifest.orders) + 1) if n + 1 not in manifest.orders)
        order = order or max(highest, 1)
        if order > highest:
            need = f"a model of order {order} needs the counts of each length up to that"
            raise QueryError(None, f"{need}, but {describe_orders(manifest.orders)}")
        if order not in self._made:
            self._made[order] = LanguageModel(self._store, order)
        return self._made[order]
