"""Whole documents as runs of tokens, split as `build` splits them."""

from collections.abc import Sequence

from headcount_common.corpora.web_text import without_html
from headcount_common.errors import HeadcountError
from headcount_common.text.layout import arrange, with_line_feeds
from headcount_common.text.tokenizer import language_of, tokenize_passages
from headcount_service.errors import QueryError
from headcount_service.native.words import MAX_WORD_BYTES
from headcount_service.patterns.notation import TOKEN
from headcount_service.patterns.tokenizing import QueryTokenizer
from headcount_service.read.text.marking import without_marks
from headcount_service.spelling import UNKNOWN_WORD
from headcount_service.store.manifest import Conventions


def as_record(text: str) -> str:
    """With a paragraph on each line, as the text of a record is read."""
    text = with_line_feeds(without_html(text, 0, 0)[0])
    return arrange(text)[0] if "\n" in text else text


def split_texts(
    texts: Sequence[str], tokenizer: str | None, conventions: Conventions
) -> list[list[str]]:
    """The tokens of each, as an index with this tokenizer and these conventions has them."""
    return list(map(tokens_of, as_sentences(texts, tokenizer, conventions)))


def as_sentences(
    texts: Sequence[str], tokenizer: str | None, conventions: Conventions, split_lines: bool = True
) -> list[str]:
    """Each with a sentence on each line, and spaces between the tokens."""
    if not tokenizer:
        split, between = (
            QueryTokenizer(tokenizer, conventions).sentences,
            "\n" if split_lines else " ",
        )
        return [
            "".join(between.join(map(" ".join, split(line))) + "\n" for line in text.split("\n"))
            for text in texts
        ]
    try:
        return tokenize_passages(texts, language_of(tokenizer), split_lines=split_lines)
    except HeadcountError as error:
        raise QueryError(None, f"{error}. Or send lists of tokens") from None


def tokens_of(tokenized: str) -> list[str]:
    tokens = TOKEN.findall(without_marks(tokenized))
    if max(map(len, tokens), default=0) <= MAX_WORD_BYTES // 4:
        return tokens
    return [token if len(token.encode()) <= MAX_WORD_BYTES else UNKNOWN_WORD for token in tokens]
