"""The n-grams that set one index, or one part of it, apart from another."""

import numpy as np
from pydantic import BaseModel, Field

from headcount_client import Keywords
from headcount_service.engine.answers import per_million
from headcount_service.engine.fillers import spelled
from headcount_service.engine.keywords import Contrast, find_keywords
from headcount_service.engine.text_keywords import (
    Pass,
    Side,
    count_ngrams,
    frequent_ngrams,
    keyness_of,
    keywords_in_text,
)
from headcount_service.errors import QueryError, WorkLimitError
from headcount_service.patterns.parsing import describe_orders
from headcount_service.questions.index import Index
from headcount_service.questions.question import (
    ByLayer,
    Choice,
    Context,
    Corpus,
    Documents,
    IndexChoice,
    MinCount,
    Most,
    WordsOnly,
    choice_of,
)
from headcount_service.questions.warming import Blanks
from headcount_service.store.columns import WORDS
from headcount_service.store.exactness import Exact
from headcount_service.store.manifest import Manifest
from headcount_service.work import Work, spend

_INSTEAD_OF_ZERO = 0.5


class AboutKeywords(BaseModel):
    index: Corpus
    reference: Corpus
    note: str | None = Field(description="How the two differ in the way that they spell words.")


class KeywordsQuestion(IndexChoice):
    """The n-grams that set one index, or one part of it, apart from another."""

    ANSWER = Keywords
    ABOUT = AboutKeywords

    reference: str | None = Field(
        None,
        description="The index to compare with: NAME or NAME@FINGERPRINT. By default, the same.",
    )
    where: Documents = None
    against: Documents = Field(
        None,
        description="As `where`, for the reference. By default it is all of another index, or the "
        "other documents of the same.",
    )
    by: ByLayer = None
    order: int = Field(1, ge=1, le=8, description="The length of the n-grams.")
    min_count: MinCount = 5
    k: Most = 20
    words_only: WordsOnly = False

    def wanted(self) -> list[Choice]:
        return super().wanted() + ([choice_of(self.reference)] if self.reference else [])

    def answer(self, context: Context) -> Keywords:
        served, other = context.indexes[0], context.indexes[-1]
        with served.reading() as index, other.reading() as reference:
            answer = self.ask(index, reference, context.work)
        answer.about["index"] |= served.described(index)
        answer.about["reference"] |= other.described(reference)
        return answer

    def ask(self, index: Index, reference: Index, work: Work) -> Keywords:
        side, other = self._sides(index, reference, work)
        in_tables = side.part.is_whole and other.part.is_whole and side.layer.is_word
        _check_alike(index.manifest, reference.manifest, self.order)
        if in_tables:
            _check_order(index.manifest, reference.manifest, self.order)
        else:
            for one in index, reference:
                one.check_text("keywords of some documents")
        sizes = {
            "index": index.size(side.part, work),
            "reference": reference.size(other.part, work),
        }
        size, other_size = (figures["word_total"] for figures in sizes.values())
        if not size or not other_size:
            which = "the reference" if size else "the corpus"
            raise QueryError(None, f"{which} has no documents, or no words but punctuation")
        if self.k > work.fillers:
            raise work.refusal(0)
        contrast = Contrast(self.order, self.min_count, size, other_size)
        exact = other_exact = Exact.ALL
        if in_tables:
            exact, other_exact = (
                one.manifest.orders[self.order].exact for one in (index, reference)
            )
            letters = index.allowed(work, words_only=self.words_only).alphanumerics
            with index.store.reader() as reader, reference.store.reader() as theirs:
                rows, scores = find_keywords(reader, theirs, contrast, self.k, letters, work.meter)
        else:
            rows, scores = keywords_in_text(side, other, contrast, self.k, self.words_only, work)
        if not spend(work.meter, 0):
            cause = f"ranking these passes the work limit of {work.rows:,} rows; raise min_count"
            raise WorkLimitError(None, cause)
        words, ngrams = spelled(index.layers, rows[:, : self.order], side.layer)
        counts, others = rows[:, -2], rows[:, -1]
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
        note = _differences(index.manifest, reference.manifest)
        return Keywords(values, words=words, about=sizes | {"note": note})

    def _sides(self, index: Index, reference: Index, work: Work) -> tuple[Side, Side]:
        if not (self.reference or self.where):
            cause = "keywords need a reference: another index, or `where` for a part of this one"
            raise QueryError(None, cause)
        part = index.part(self.where, work)
        other = (
            reference.part(self.against, work) if self.reference or self.against else part.rest()
        )
        return Side(part, index.layer(self.by)), Side(other, reference.layer(self.by))

    @staticmethod
    def warm(blanks: Blanks) -> None:
        reader = blanks.reader
        find_keywords(reader, reader, Contrast(1, 1, 1, 1), 1, blanks.flags, blanks.meter)
        row, over = blanks.row, Pass(blanks.scope, WORDS, blanks.row, 1)
        count_ngrams(reader, over, frequent_ngrams(reader, over, 1, blanks.meter), row)
        keyness_of(row, row, Contrast(1, 1, 1, 1))


def _check_alike(index: Manifest, reference: Manifest, order: int) -> None:
    if index.lowercase != reference.lowercase:
        cause = "one index is lower-cased and the other is not, so their words would not match"
        remedy = "fold the other with `headcount import INDEX --lowercase --out FOLDED`"
        raise QueryError(None, f"{cause}; {remedy}")
    if order > 1 and index.arcs != reference.arcs:
        cause = "one index counts arcs and the other running text, so only their words compare"
        raise QueryError(None, f"{cause}; set the order to 1")


def _check_order(index: Manifest, reference: Manifest, order: int) -> None:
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
