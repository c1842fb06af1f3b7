"""An open index, and what several questions need of it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from headcount_common.corpora.fields import find_name
from headcount_common.corpora.layers import LEMMA
from headcount_service.engine.bounds import Bounds, lower_bounds
from headcount_service.engine.code_sets import layer_named
from headcount_service.engine.counting import count_all
from headcount_service.engine.fields import Fields, Where
from headcount_service.engine.fillers import Allowed
from headcount_service.engine.frequencies import Frequencies, FrequencyReader
from headcount_service.engine.language_models import LanguageModels
from headcount_service.engine.lookup import Batch, find_ids
from headcount_service.engine.resolver import Resolved, Resolver
from headcount_service.engine.search import Search
from headcount_service.engine.subcorpus import Subcorpus, Text
from headcount_service.errors import QueryError
from headcount_service.native.letters import alphanumerics
from headcount_service.native.memory import Array
from headcount_service.native.words import Words
from headcount_service.patterns.notation import Query
from headcount_service.patterns.parsing import parse_words
from headcount_service.store.exactness import Exact
from headcount_service.store.files import IndexFiles
from headcount_service.store.layers import WORD_LAYER, Layer, Values
from headcount_service.store.manifest import Manifest
from headcount_service.store.opening import Store
from headcount_service.store.text import GAP_ORDER
from headcount_service.store.vocabulary import UNKNOWN
from headcount_service.work import Work

_ROWS_A_VALUE = 200


class Index:
    """Safe to share between threads; the kernels release the GIL."""

    def __init__(self, source: Path | IndexFiles) -> None:
        self.store = Store(source)
        self.folder = self.store.folder
        self.manifest = self.store.manifest
        self.text = Text(self.store)
        self.layers, self.fields = self.text.layers, Fields(self.text.documents)
        self.whole = Subcorpus(self.text)
        self.resolver = Resolver(self.store, self.layers)
        self.frequencies = FrequencyReader(self.store)
        self.models = LanguageModels(self.store)
        self.orders = self.manifest.answered_orders
        self.exact = {length: order.exact for length, order in self.orders.items()}
        if self.manifest.text:
            self.exact |= dict.fromkeys(range(1, GAP_ORDER + 1), Exact.ALL)
        self.cut_offs: dict[str, object] = {
            "min_count": {str(length): order.min_count for length, order in self.orders.items()},
            "exact": {str(length): level.value for length, level in self.exact.items()},
        }
        """What it dropped, as replies give it."""

    def preload(self) -> None:
        """Bring the whole index into memory. Queries may run meanwhile."""
        self.store.preload()
        if 1 in self.manifest.orders:
            self.frequencies.get()

    def part(self, where: Where | None, work: Work) -> Subcorpus:
        if not where:
            return self.whole
        self.check_text("documents' fields")
        return Subcorpus(self.text, self.fields.chosen(where, work))

    def layer(self, name: str | None) -> Layer:
        """By default, the words."""
        if not name:
            return WORD_LAYER
        if name.lower() not in self.layers.names and find_name(self.fields.names, name) is not None:
            raise QueryError(None, f"{name} is a field, and only counts are given by a field")
        return layer_named(self.layers, name)

    def frequencies_in(self, part: Subcorpus, work: Work) -> Frequencies:
        return self.frequencies.get(work) if part.is_whole else part.frequencies(work)

    def size(self, part: Subcorpus, work: Work) -> dict[str, int]:
        """The denominator of its rates, as replies give it."""
        words = self.frequencies_in(part, work).words
        return {"word_total": words, "word_total_at_least": self.exact[1] is not Exact.ALL}

    def count(
        self,
        part: Subcorpus,
        queries: Sequence[Query],
        tokenize: bool | None,
        any_case: bool,
        work: Work,
    ) -> tuple[Array, Array]:
        """The counts, and which are only lower bounds, for a question's own further queries."""
        asked = self.resolver.look_up(queries, tokenize, any_case, work)
        counts = Search(part, asked.batch, asked.programs, work).counts()
        return counts, self.bounds(asked, counts, any_case).total

    def bounds(
        self, asked: Resolved, totals: Array, any_case: bool, *, variants: bool = False
    ) -> Bounds:
        bounds = lower_bounds(
            asked.patterns, totals, self.exact, ignore_case=any_case, variants=variants
        )
        for position in asked.partial:
            bounds.total[position] = bounds.fillers[position] = True
        return bounds

    def find_words(self, words: Sequence[str], any_case: bool, work: Work) -> tuple[Words, Array]:
        """Literal words as the index spells them, and their ids."""
        spelled = parse_words(words, self.resolver.normalised)
        with self.store.reader() as reader:
            return spelled, find_ids(reader, spelled, any_case, work)[1]

    def word_counts(self, ids: Array, work: Work) -> Array:
        steps = np.arange(len(ids) + 1)
        return count_all(self.store, Batch.of_shapes(steps, steps, ids), work)

    def allowed(
        self,
        work: Work,
        *,
        among: Sequence[str] | None = None,
        words_only: bool = False,
        any_case: bool = False,
        layer: Layer = WORD_LAYER,
    ) -> Allowed:
        """Which of a layer's values may be listed."""
        allowed = Allowed(alphanumerics=alphanumerics()) if words_only else Allowed()
        if among is None:
            return allowed
        if layer.values is None:
            _, ids = self.find_words(among, any_case, work)
        else:
            ids = self._find_values(layer.values, among, layer.name == LEMMA, any_case, work)
        mask = np.zeros(ids.max(initial=0) + 1, np.bool_)
        mask[ids[ids != UNKNOWN]] = True
        return allowed._replace(among=mask)

    def _find_values(
        self, values: Values, given: Sequence[str], are_words: bool, any_case: bool, work: Work
    ) -> Array:
        work.charge(_ROWS_A_VALUE * (len(given) + len(values) * any_case), 0)
        wanted = parse_words(given, self.resolver.normalised if are_words else str).strings()
        if not any_case:
            return np.array(values.find(wanted), np.int64)
        folded = set(map(str.casefold, wanted))
        return np.flatnonzero([value.casefold() in folded for value in values.words.strings()])

    def check_text(self, wanted: str) -> None:
        if self.manifest.text:
            return
        if self.manifest.arcs:
            remedy = "build another from the same CoNLL-U, with --keep-text in place of --arcs"
        else:
            remedy = "make one from the text with `headcount build FILES --keep-text --out INDEX`"
        raise QueryError(None, f"{wanted} need the text, and this index has only counts; {remedy}")


def is_folded(manifest: Manifest) -> bool:
    """Whether it was lower-cased, or its source was."""
    is_long_enough_for_capitals = manifest.words >= 1000
    return manifest.lowercase or (
        manifest.conventions.case == "lower" and is_long_enough_for_capitals
    )
