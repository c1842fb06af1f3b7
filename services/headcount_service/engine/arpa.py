"""An index's Kneser-Ney model, in the ARPA format of speech and translation tools."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np

from headcount_common.cores import core_count
from headcount_common.errors import HeadcountError
from headcount_common.files.arrow_arrays import (
    TEXT,
    Arrow,
    concatenated,
    from_figures,
    from_texts,
    joined,
)
from headcount_common.pools import in_order
from headcount_common.progress import Progress, silent
from headcount_service.engine.kneser_ney import KneserNey
from headcount_service.engine.language_models import LanguageModels
from headcount_service.native.memory import Array
from headcount_service.native.words import decode_lines
from headcount_service.read.tables.stored_rows import StoredRows, stored_rows
from headcount_service.spelling import MARKS, UNKNOWN_WORD
from headcount_service.store.opening import Store
from headcount_service.store.vocabulary import UNKNOWN, spell
from headcount_service.work import Work

_NEVER = -99.0
"""The format's log10 of 0."""
_MOST_THREADS = 8


class Arpa:
    def __init__(self, folder: Path, order: int | None = None) -> None:
        self._store = store = Store(folder)
        model = LanguageModels(store).of_order(order)
        if not isinstance(model.smoothing, KneserNey):
            whole = store.manifest.smoothed or 0
            remedy = f"Give --order {whole}, or build" if whole > 1 else "Build"
            raise HeadcountError(
                "an ARPA file holds probabilities, which need whole counts of sentences with their "
                f"marks, and {folder} has none of order {model.order}. {remedy} an index from the "
                "text with no --min-count"
            )
        self._model, self.fallback_orders = model.smoothing, model.smoothing.fallback_orders
        self._start, _, unknown = model.marks.tolist()
        self._lacks_unknown = unknown == UNKNOWN
        with store.reader() as reader:
            words = decode_lines(spell(reader, np.arange(store.manifest.words)))
        words = [word.lower() if word in MARKS else word for word in [*words, UNKNOWN_WORD]]
        self._words = from_texts(words)
        self.sizes = {n: store.manifest.orders[n].distinct for n in range(1, model.order + 1)}
        self.sizes[1] += self._lacks_unknown

    def text(self, progress: Progress = silent) -> Generator[bytes, None, None]:
        """Some thousands of lines at a time."""
        yield b"\\data\\\n" + b"".join(b"ngram %d=%d\n" % size for size in self.sizes.items())
        threads, done, orders = min(core_count(), _MOST_THREADS), 0, set(self.sizes)
        with ThreadPoolExecutor(threads) as pool:
            rows = stored_rows(self._store, self._model.order)
            parts = in_order(pool, self._part, rows, ahead=2 * threads)
            for order, own in groupby(parts, itemgetter(0)):
                yield b"\n\\%d-grams:\n" % order
                if order == 1 and self._lacks_unknown:
                    yield self._lines(np.array([[UNKNOWN]]))
                for _, size, lines in own:
                    yield lines
                    progress("Writing n-grams", done := done + size, sum(self.sizes.values()))
                orders.remove(order)
        # No sentence is long enough for these.
        yield b"".join(b"\n\\%d-grams:\n" % order for order in sorted(orders)) + b"\n\\end\\\n"

    def _part(self, rows: StoredRows) -> tuple[int, int, bytes]:
        with self._store.reader() as reader:
            ngrams, _ = rows.read(reader)
        return rows.order, len(ngrams), self._lines(ngrams)

    def _lines(self, ngrams: Array) -> bytes:
        """Each n-gram between its log10 probability and, below the highest order, its backoff."""
        length, work = ngrams.shape[1], Work()
        ids = np.pad(ngrams, [(0, 0), (0, 1)], constant_values=UNKNOWN).ravel()
        lasts, reach = np.arange(length - 1, len(ids), length + 1), np.zeros(len(ids), np.int64)
        reach[lasts] = length
        log10 = self._model.score(ids, reach, work)[0][lasts]
        log10[ngrams[:, -1] == self._start] = _NEVER
        words = (self._words.take(from_figures(some % len(self._words))) for some in ngrams.T)
        cells = [_figures(log10.clip(None, 0)), "\t", joined(*words, between=" ")]
        if length < self._model.order:
            terms = self._model.terms(length + 1, ids, lasts + 1, lasts < 0, work)
            cells += ["\t", _figures(np.log10(np.where(terms.totals > 0, terms.backoffs, 1)))]
        return concatenated(*cells, "\n")


def _figures(values: Array) -> Arrow:
    return from_figures(values.astype(np.float32)).cast(TEXT)
