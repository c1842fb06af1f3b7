"""Requests and replies, as OpenAPI describes them."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from headcount_common.serving.settings import Limits
from headcount_common.text.layout import Layout
from headcount_parser.models import MarginUnit

# A tab or a line break in a token would forge columns and rows of CoNLL-U.
Token = Annotated[str, Field(pattern=r"^[^\x00-\x20]([^\x00-\x1f]*[^\x00-\x20])?$")]
Tokens = Annotated[list[Token], Field(min_length=1, fail_fast=True)]
Sentences = Annotated[list[Tokens], Field(fail_fast=True)]


class ParseRequest(BaseModel):
    model_config = ConfigDict(
        extra="forbid", json_schema_extra={"examples": [{"text": "They raised money from debt."}]}
    )

    text: str | None = Field(None, description="Raw text, to be split into sentences and words.")
    lines: Literal["paragraphs", "wrapped", "sentences"] | None = Field(
        None, description="What the text's lines are. Default: judged."
    )
    pasted: bool = Field(
        False,
        description="Decode the HTML in `text`, as in a corpus's record. "
        "Refuse CoNLL-U even if it has lost its tabs.",
    )
    language: str = Field("en", max_length=16, description="All but English need spaCy.")
    tokens: Sentences | None = Field(
        None,
        description="In place of `text`: a list of sentences, each a list of one or more tokens, "
        "with no tabs, line breaks or outer spaces.",
    )
    tags: Sentences | None = Field(
        None, description="For a model trained with --gold-tags: a list of tags for each sentence."
    )
    format: Literal["json", "conllu"] = "json"
    offsets: bool = Field(
        False, description="Put `start_char` and `end_char` in CoNLL-U. JSON always has offsets."
    )
    explain: bool = Field(False, description="Give each word's rival head, and the counts.")
    phrases: bool = Field(False, description="Give each sentence's phrase tree too.")


class Word(BaseModel):
    id: int
    form: str
    lemma: str = Field(description="`_` from an MST model, which has no features either.")
    upos: str
    xpos: str
    feats: str
    head: int = Field(description="0 for the root.")
    label: str
    start: int = Field(0, description="For `text`: the word's offset in it, in code points.")
    end: int = Field(0, description="For `text`: the offset after the word's last character.")


class CountedQuery(BaseModel):
    pattern: str
    slots: list[str | None]
    count: int
    at_least: bool = Field(description="The count is only a lower bound.")
    expected: float | None = Field(description="The count by chance.")


class Feature(BaseModel):
    name: str
    weight: float


class Candidate(BaseModel):
    head: int
    form: str
    web_score: float = Field(description="What the counts of its queries add in its favour.")
    queries: list[CountedQuery]
    features: list[Feature]


class Parts(BaseModel):
    pair_counts: float = Field(description="The head's `web_score` less the rival's.")
    word_vectors: float
    rest: float = Field(description="Grammar and context, and all other counts.")


class Explanation(BaseModel):
    word: int
    form: str
    label: str
    chosen: Candidate
    rival: Candidate | None
    margin: float | None
    changed: bool = Field(description="Without the counts, the rival would be the head.")
    parts: Parts | None = Field(description="They sum to the margin.")
    cause: Literal["pair_counts", "word_vectors"] | None = Field(description="What changed it.")


class ParsedSentence(BaseModel):
    text: str
    words: list[Word]
    explanations: list[Explanation] = Field([], description="With `explain`: one a word.")
    tree: str = Field("", description="With `phrases`: Penn Treebank brackets.")


class IndexName(BaseModel):
    name: str
    fingerprint: str


class ParseReply(BaseModel):
    sentences: list[ParsedSentence]
    lines: Layout | None = Field(description="What the lines of `text` were taken for.")
    html_decoded: bool = Field(description="With `pasted`: the text had entities or tags.")
    looks_foreign: bool = Field(description="The text was split as English, and seems not to be.")
    index: IndexName | None = Field(description="The counts used; null for a model without any.")


class ModelReply(BaseModel):
    index: IndexName | None
    needs_tags: bool
    margin_unit: MarginUnit = Field(description="That of an explanation's margin and its parts.")
    counts_page: str | None = Field(description="Where a browser finds the counts' query page.")
    limits: Limits
