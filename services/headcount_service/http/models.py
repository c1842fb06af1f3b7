"""Requests and replies, as OpenAPI describes them. Replies are written straight from arrays."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, computed_field

from headcount_common.serving.settings import Limits
from headcount_service.store.exactness import Exact
from headcount_service.store.manifest import Conventions, KeptText, Manifest, Order

# Without fail_fast, a list of a million wrong items would become a million errors.
Words = Annotated[list[str], Field(fail_fast=True)]
Numbers = Annotated[list[Annotated[int, Field(ge=0, lt=2**31)]], Field(fail_fast=True)]
Slots = Annotated[list[str | Words | None], Field(fail_fast=True)]
Query = Annotated[str | Slots, Field(union_mode="left_to_right")]
Side = Annotated[
    Words | Numbers,
    Field(description="One side of each pair: all words, or all numbers into `words`."),
]
Among = Annotated[Words | None, Field(description="Return only fillers from this list of words.")]
Count = Annotated[int, Field(ge=0, json_schema_extra={"format": "int64"})]


WordsOnly = Annotated[bool, Field(description="List no punctuation and no sentence marks.")]
MinCount = Annotated[int, Field(ge=1, lt=2**63, description="List nothing rarer.")]
Window = Annotated[int, Field(ge=0, le=4, description="The window's places on this side.")]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class IndexChoice(Strict):
    index: str | None = Field(None, description="Needed where several indexes are served.")
    fingerprint: str | None = Field(None, description="Answer from this version, or refuse.")


class Spelling(Strict):
    ignore_case: bool = Field(False, description="Sum over all spellings that differ in case.")
    tokenize: bool | None = Field(
        None,
        description="Split words as the index's text was split. By default strings are, if the "
        "index is of raw text. False leaves them whole.",
    )


class Reading(Spelling):
    queries: Annotated[list[Query], Field(fail_fast=True)] = Field(
        description="A query is a string, which may have *, rais*, from|than and *{0,3}, or a "
        "list of slots: a literal word, null for any token, or a list of alternative words.",
        examples=[["raising * from", ["raising", None, "from"]]],
    )


class Options(IndexChoice, Spelling):
    explain: bool = Field(False, description="Give the reason for each zero.")


class Rating(Strict):
    per_million: bool = Field(False, description="Give rates per million words too.")


class QueriesRequest(Options, Reading):
    pass


class CountsRequest(Rating, QueriesRequest):
    pass


class VariantsRequest(CountsRequest):
    k: int = Field(10, ge=1, description="The most to return for a query.")


class TopRequest(VariantsRequest):
    among: Among = None
    words_only: WordsOnly = False


class CollocatesRequest(QueriesRequest):
    model_config = ConfigDict(
        json_schema_extra={"examples": [{"queries": ["raising"], "left": 0, "right": 1}]}
    )

    left: Window = 4
    right: Window = 4
    measure: Literal["logdice", "mi", "tscore", "loglikelihood"] = "logdice"
    min_count: MinCount = 5
    k: int = Field(20, ge=1, description="The most collocates to return for a query.")
    words_only: WordsOnly = False


class ExamplesRequest(QueriesRequest):
    k: int = Field(20, ge=1, description="The most examples to return for a query.")
    offset: int = Field(0, ge=0, lt=2**62, description="Pass over so many, to get a later page.")
    seed: int = Field(0, ge=0, lt=2**62, description="Each gives another random order.")
    cursor: int = Field(
        0, ge=0, lt=2**53, description="For one query: go on where a reply's `cursors` says."
    )


class OverlapRequest(IndexChoice):
    sentences: Annotated[list[str | Words], Field(fail_fast=True)] = Field(
        description="Each is a whole document: a list of tokens, or a text to be split as the "
        "index's was. N-grams run over the ends of its sentences and lines.",
        examples=[["They are raising money from debt."]],
    )
    n: int = Field(13, ge=1, le=256, description="The length of the n-grams.")


class CompareRequest(Reading):
    indexes: Annotated[list[str], Field(fail_fast=True, max_length=1000)] | None = Field(
        None, description="Each is NAME or NAME@FINGERPRINT. By default, all that you may use."
    )


class KeywordsRequest(IndexChoice):
    reference: str = Field(description="The index to compare with: NAME or NAME@FINGERPRINT.")
    order: int = Field(1, ge=1, le=8, description="The length of the n-grams.")
    min_count: MinCount = 5
    k: int = Field(20, ge=1, description="The most keywords to return.")
    words_only: WordsOnly = False


class PairsRequest(IndexChoice):
    first: Side = Field(examples=[["raising"]])
    second: Side = Field(examples=[["from"]])
    words: Words | None = Field(None, description="The list of words that the numbers stand for.")
    max_gap: int = Field(3, ge=0, le=3, description="Count with 0 to this many words between.")
    k: int = Field(0, ge=0, description="The most words to return before, between and after.")
    among: Among = None


class CountsParameters(Rating, Options):
    q: list[str] = Field(
        description="A pattern; repeat it for more.", examples=[["raising * from"]]
    )


class TopParameters(CountsParameters):
    k: int = Field(10, ge=1)
    words_only: WordsOnly = False


class IndexName(BaseModel):
    name: str
    fingerprint: str


class Reply(BaseModel):
    index: IndexName
    unknown: list[str] = Field(description="The request's words that the index lacks.")
    min_count: dict[int, int] = Field(description="For each length, the least count that was kept.")
    exact: dict[int, Exact] = Field(
        description="For each length, which answers are exact: `all`, only the counts of single "
        "n-grams that are `found`, or `none`. The others are lower bounds."
    )


class Remedy(BaseModel):
    query: Query
    ignore_case: bool = False


class QueriesReply(Reply):
    at_least: list[bool] = Field(description="For each query: its count is only a lower bound.")
    tokens: list[Slots | None] = Field(
        [],
        description="Each query as it was split. Unless `tokenize` is true, it is null for a "
        "query that stayed as it was, and is left out if all did.",
    )
    reasons: list[str | None] = Field([], description="With `explain`: why each zero is zero.")
    remedies: list[Remedy | None] = Field(
        [], description="With `explain`: what to ask instead, if that finds something."
    )


class RatesReply(QueriesReply):
    """These fields come with `per_million`."""

    per_million: list[float] = []
    word_total: Count = Field(0, description="The tokens that are no punctuation or sentence mark.")
    word_total_at_least: bool = Field(False, description="It lacks the words that were dropped.")


class CountsReply(RatesReply):
    counts: list[Count]


class Filler(BaseModel):
    fill: list[str]
    count: Count
    per_million: float = 0


class Top(BaseModel):
    total: Count
    distinct: Count
    top: list[Filler]


class TopReply(RatesReply):
    results: list[Top]
    fillers_at_least: list[bool] = Field(
        description="For each query: its fillers' counts are only lower bounds."
    )


class Collocate(BaseModel):
    word: str
    count: Count = Field(description="Its occurrences within the window and the sentence.")
    word_count: Count = Field(description="Its occurrences in all.")
    word_count_at_least: bool = Field(False, description="That is only a lower bound.")
    score: float
    score_approximate: bool = Field(False, description="It rests on a lower bound.")


class Collocates(BaseModel):
    total: Count
    top: list[Collocate]


class CollocatesReply(QueriesReply):
    results: list[Collocates]
    collocates_at_least: list[bool] = Field(
        description="For each query: its collocates' counts are only lower bounds."
    )
    token_total: Count = Field(description="The size of the corpus, as the scores take it.")


class Example(BaseModel):
    tokens: list[str]
    start: int = Field(description="The match is tokens[start:end].")
    end: int
    source: str


class Examples(BaseModel):
    total: Count
    examples: list[Example]


class ExamplesReply(QueriesReply):
    results: list[Examples]
    cursors: list[int] = Field(description="For each query, where its next page starts.")


class Overlap(BaseModel):
    ngrams: Count
    found: Count = Field(description="Those of its n-grams that the index has.")
    longest: int
    match: list[str] = Field(description="Its longest run of tokens that the index has.")
    start: int = Field(description="Where in its tokens that starts.")
    source: str | None = Field(description="A document that has it.")


class OverlapReply(BaseModel):
    index: IndexName
    results: list[Overlap]


class Corpus(IndexName):
    word_total: Count
    word_total_at_least: bool


class Compared(BaseModel):
    """One figure for each index."""

    counts: list[Count]
    per_million: list[float]
    at_least: list[bool]
    notes: list[str | None] = Field(
        description="Why the count is zero, and how this index was asked otherwise than as given."
    )


class CompareReply(BaseModel):
    indexes: list[Corpus]
    results: list[Compared]
    refused: dict[str, str] = Field(description="Names that can't be compared, with the cause.")


class Keyword(BaseModel):
    ngram: list[str]
    count: Count
    per_million: float
    at_least: bool
    reference_count: Count
    reference_per_million: float
    reference_at_least: bool
    log_likelihood: float
    log_ratio: float = Field(description="Log2 of the ratio of the rates; a count of 0 is 0.5.")


class KeywordsReply(BaseModel):
    index: Corpus
    reference: Corpus
    keywords: list[Keyword]
    note: str | None = Field(description="How the two differ in the way that they spell words.")


class PairsReply(Reply):
    """The columns of context words come when k > 0. Pair i owns rows offsets[i]:offsets[i + 1]."""

    gaps: list[list[Count]] = Field(description="For each pair, its count at each gap.")
    first_count: list[Count]
    second_count: list[Count]
    words: list[str] = Field(description="The context words, which the `_word` columns number.")
    before_offsets: list[int] = []
    before_word: list[int] = []
    before_count: list[Count] = []
    between_offsets: list[int] = []
    between_word: list[int] = []
    between_count: list[Count] = []
    after_offsets: list[int] = []
    after_word: list[int] = []
    after_count: list[Count] = []


class IndexDescription(IndexName):
    current: bool = Field(description="False for an older version, reached by its fingerprint.")
    orders: dict[int, Order]
    words: int
    lowercase: bool
    tokenizer: str | None
    conventions: Conventions
    text: KeptText | None = Field(description="Null unless it was built with --keep-text.")

    @computed_field(description="It was lower-cased, or its source was.")  # type: ignore[prop-decorator]
    @property
    def folded(self) -> bool:
        return is_folded(self)


def is_folded(index: Manifest | IndexDescription) -> bool:
    is_long_enough_for_capitals = index.words >= 1000
    return index.lowercase or (index.conventions.case == "lower" and is_long_enough_for_capitals)


class IndexesReply(BaseModel):
    indexes: list[IndexDescription]
    refused: dict[str, str] = Field(description="Names that can't be served, each with the cause.")
    limits: Limits
