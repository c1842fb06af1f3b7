"""The n-grams that set one index apart from another."""

import numpy as np
from pydantic import BaseModel, Field

from headcount_client import Keywords
from headcount_service.engine.answers import per_million
from headcount_service.engine.fillers import spelled
from headcount_service.engine.keywords import Contrast, find_keywords
from headcount_service.errors import QueryError, WorkLimitError
from headcount_service.patterns.parsing import describe_orders
from headcount_service.questions.index import Index
from headcount_service.questions.question import (
    Choice,
    Context,
    Corpus,
    IndexChoice,
    MinCount,
    Most,
    WordsOnly,
    choice_of,
)
from headcount_service.questions.warming import Blanks
from headcount_service.store.exactness import Exact
from headcount_service.store.manifest import Manifest
from headcount_service.work import Work, spend

_INSTEAD_OF_ZERO = 0.5


class AboutKeywords(BaseModel):
    index: Corpus
    reference: Corpus
    note: str | None = Field(description="How the two differ in the way that they spell words.")


class KeywordsQuestion(IndexChoice):
    """The n-grams that set one index apart from another."""

    ANSWER = Keywords
    ABOUT = AboutKeywords

    reference: str = Field(description="The index to compare with: NAME or NAME@FINGERPRINT.")
    order: int = Field(1, ge=1, le=8, description="The length of the n-grams.")
    min_count: MinCount = 5
    k: Most = 20
    words_only: WordsOnly = False

    def wanted(self) -> list[Choice]:
        return [*super().wanted(), choice_of(self.reference)]

    def answer(self, context: Context) -> Keywords:
        (served, other), work = context.indexes, context.work
        with served.reading() as index, other.reading() as reference:
            answer = self.ask(index, reference, work)
            answer.about = {
                "index": served.described(index) | index.size(work),
                "reference": other.described(reference) | reference.size(work),
                "note": _differences(index.manifest, reference.manifest),
            }
        return answer

    def ask(self, index: Index, reference: Index, work: Work) -> Keywords:
        _check_alike(index.manifest, reference.manifest, self.order)
        size, other_size = (side.frequencies.get(work).words for side in (index, reference))
        if not size or not other_size:
            raise QueryError(None, "one of the indexes has no words, only punctuation")
        if self.k > work.fillers:
            raise work.refusal(0)
        letters = index.allowed(work, words_only=self.words_only).alphanumerics
        contrast = Contrast(self.order, self.min_count, size, other_size)
        with index.store.reader() as reader, reference.store.reader() as other:
            rows, scores = find_keywords(reader, other, contrast, self.k, letters, work.meter)
        if not spend(work.meter, 0):
            cause = f"ranking these passes the work limit of {work.rows:,} rows; raise min_count"
            raise WorkLimitError(None, cause)
        words, ngrams = spelled(index.store, rows[:, : self.order])
        counts, others = rows[:, -2], rows[:, -1]
        exact, other_exact = (side.manifest.orders[self.order].exact for side in (index, reference))
        ratios = counts / size * other_size / np.where(others, others, _INSTEAD_OF_ZERO)
        values = {
            "ngram": ngrams,
            "count": counts,
            "at_least": np.full(len(rows), exact is Exact.NONE),
            "per_million": per_million(counts, size),
            "reference_count": others,
            "reference_at_least": np.where(
                others, other_exact is Exact.NONE, other_exact is not Exact.ALL
            ),
            "reference_per_million": per_million(others, other_size),
            "log_likelihood": scores,
            "log_ratio": np.log2(ratios),
        }
        return Keywords(values, words=words)

    @staticmethod
    def warm(blanks: Blanks) -> None:
        reader = blanks.reader
        find_keywords(reader, reader, Contrast(1, 1, 1, 1), 1, blanks.flags, blanks.meter)


def _check_alike(index: Manifest, reference: Manifest, order: int) -> None:
    if index.lowercase != reference.lowercase:
        cause = "one index is lower-cased and the other is not, so their words would not match"
        remedy = "fold the other with `headcount import INDEX --lowercase --out FOLDED`"
        raise QueryError(None, f"{cause}; {remedy}")
    if order > 1 and index.arcs != reference.arcs:
        cause = "one index counts arcs and the other running text, so only their words compare"
        raise QueryError(None, f"{cause}; set the order to 1")
    for which, orders in ("index", index.orders), ("reference", reference.orders):
        if order not in orders:
            raise QueryError(None, f"the {which} lacks order {order}: {describe_orders(orders)}")


def _differences(one: Manifest, other: Manifest) -> str | None:
    unlike = [name for name, style in one.conventions if style != getattr(other.conventions, name)]
    if one.tokenizer != other.tokenizer:
        cause = "the two were split into words by different tools"
    elif unlike:
        cause = "the two follow different conventions"
    else:
        return None
    if unlike:
        cause += f", and differ in {' and '.join(unlike)}"
    return f"{cause}, so a keyword may be only a difference of spelling"
