"""A question is a request that knows its answer's columns, how to run, and how to warm up."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from typing import Annotated, Any, ClassVar, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from headcount_client import Answer, Column
from headcount_service.engine.fields import Value
from headcount_service.questions.index import Index
from headcount_service.questions.warming import Blanks
from headcount_service.store.exactness import Exact
from headcount_service.work import Work

# Without fail_fast, a list of a million wrong items would become a million errors.
Words = Annotated[list[str], Field(fail_fast=True)]
Among = Annotated[Words | None, Field(description="Return only fillers from this list of words.")]
WordsOnly = Annotated[bool, Field(description="List no punctuation and no sentence marks.")]
MinCount = Annotated[int, Field(ge=1, lt=2**63, description="List nothing rarer.")]
Most = Annotated[int, Field(ge=1, description="The most to list.")]
Count = Annotated[int, Field(ge=0, json_schema_extra={"format": "int64"})]
_Values = Annotated[list[Value], Field(fail_fast=True, max_length=10_000)]
Documents = Annotated[
    Annotated[dict[str, Value | _Values], Field(max_length=100)] | None,
    Field(
        description="Only the documents in which each of these fields has this value, one of these "
        "values, or one in a range such as `1990..1999` or `2011-05-04..`."
    ),
]
ByLayer = Annotated[str | None, Field(description="A layer, such as `lemma`, in place of words.")]
Choice = tuple[str | None, str | None]
"""An index's name and fingerprint, either of which may be left open."""


class IndexName(BaseModel):
    name: str
    fingerprint: str


class Corpus(IndexName):
    word_total: Count = Field(description="The tokens that are no punctuation or sentence mark.")
    word_total_at_least: bool = Field(description="It lacks the words that were dropped.")


class AboutIndex(BaseModel):
    index: IndexName


class AboutCounts(AboutIndex):
    unknown: list[str] = Field(description="The request's words that the index lacks.")
    min_count: dict[int, int] = Field(description="For each length, the least count that was kept.")
    exact: dict[int, Exact] = Field(
        description="For each length, which answers are exact: `all`, only the counts of single "
        "n-grams that are `found`, or `none`. The others are lower bounds."
    )


class NamedIndex(NamedTuple):
    name: str
    reading: Callable[[], AbstractContextManager[Index]]

    def described(self, index: Index) -> dict[str, Any]:
        return {"name": self.name, "fingerprint": index.manifest.fingerprint}


class Context(NamedTuple):
    indexes: list[NamedIndex]
    """Those that the question wants."""
    refused: Callable[[], dict[str, str]]
    """The names that can't be served, each with the cause."""
    work: Work
    is_binary: bool
    """Whether both the request and the reply are in binary columns."""


class Question(BaseModel):
    """The docstring of each describes its route."""

    model_config = ConfigDict(extra="forbid")

    ANSWER: ClassVar[type[Answer]]
    ABOUT: ClassVar[type[BaseModel]] = AboutIndex
    """What its reply has besides the answer's columns."""
    IN_COLUMNS: ClassVar[bool] = False
    """Whether its reply can be binary columns."""
    BATCH: ClassVar[tuple[str, ...]] = ()
    """The fields that have an item for each query."""

    @abstractmethod
    def wanted(self) -> list[Choice]:
        """The indexes to answer from. An empty list means all that the asker may use."""

    @abstractmethod
    def answer(self, context: Context) -> Answer: ...

    @staticmethod
    def warm(blanks: Blanks) -> None:
        """Run the kernels that are this question's own."""

    @classmethod
    def declared(cls) -> tuple[Column, ...]:
        """All that its replies can have."""
        return cls.ANSWER.DECLARED

    @classmethod
    def item_form(cls, request: Mapping[str, Any]) -> tuple[Any, object]:
        """The type of a batch, and a harmless item to stand in for one of the wrong form."""
        return cls.model_fields[cls.BATCH[0]].annotation, ""


class BatchQuestion(Question):
    errors: Literal["raise", "report"] = Field(
        "raise",
        description="With `report`, an item that can't be answered has null figures and is listed "
        "in `errors`, and the rest are answered.",
    )


class IndexChoice(Question):
    index: str | None = Field(None, description="Needed where several indexes are served.")
    fingerprint: str | None = Field(None, description="Answer from this version, or refuse.")

    def wanted(self) -> list[Choice]:
        return [(self.index, self.fingerprint)]


class IndexQuestion(BatchQuestion, IndexChoice):
    """A batch for one index."""

    def answer(self, context: Context) -> Answer:
        (served,) = context.indexes
        with served.reading() as index:
            answer = self.ask(index, context.work)
        answer.about["index"] = served.described(index)
        return answer

    @abstractmethod
    def ask(self, index: Index, work: Work) -> Answer: ...


def choice_of(version: str) -> Choice:
    """From NAME or NAME@FINGERPRINT."""
    name, _, fingerprint = version.partition("@")
    return name, fingerprint or None
