"""Texts, split as the index's were."""

from collections.abc import Iterator
from contextlib import contextmanager

from pydantic import Field

from headcount_client import Tokenized
from headcount_client.answer import objects
from headcount_common.text.tokenizer import TOKENIZER
from headcount_service.errors import WorkLimitError
from headcount_service.questions.index import Index
from headcount_service.questions.question import IndexQuestion, Words
from headcount_service.work import Work

_ROWS_A_CHARACTER = 20
_ROWS_A_CHARACTER_IN_OTHER_TOKENIZERS = 100


class TokenizeQuestion(IndexQuestion):
    """Each text's tokens, split as the index's text was. Letter case is kept."""

    ANSWER = Tokenized
    BATCH = ("texts",)

    texts: Words = Field(description="Each is a string.", examples=[["It wasn't enough."]])

    def ask(self, index: Index, work: Work) -> Tokenized:
        with limited_documents(work):
            tokens = tokens_of(self.texts, index, work)
        return Tokenized({"tokens": objects(tokens)}, queries=self.texts)


def tokens_of(texts: list[str], index: Index, work: Work) -> list[list[str]]:
    from headcount_service.patterns import running_text

    return list(map(running_text.tokens_of, sentences_of(texts, index, work)))


def sentences_of(texts: list[str], index: Index, work: Work) -> list[str]:
    """Each with a sentence on each line, and spaces between the tokens."""
    # The readers of corpora take a while to load, and other questions need none.
    from headcount_service.patterns.running_text import as_record, as_sentences

    manifest = index.manifest
    is_ours = manifest.tokenizer == TOKENIZER
    rows = _ROWS_A_CHARACTER if is_ours else _ROWS_A_CHARACTER_IN_OTHER_TOKENIZERS
    work.charge(rows * sum(map(len, texts)), 0)
    return as_sentences(list(map(as_record, texts)), manifest.tokenizer, manifest.conventions)


@contextmanager
def limited_documents(work: Work) -> Iterator[None]:
    """Gives the work limit a remedy that fits documents."""
    try:
        yield
    except WorkLimitError as error:
        cause = f"by here the request needs more than the work limit of {work.rows:,} rows"
        remedy = "Send fewer documents at a time, or a long one in parts"
        raise WorkLimitError(error.position, f"{cause}. {remedy}") from None
