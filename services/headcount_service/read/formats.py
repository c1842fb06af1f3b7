"""The kinds of input."""

from enum import StrEnum


class Format(StrEnum):
    TEXT = "text"
    TOKENIZED = "tokenized"
    TSV = "tsv"
    WEB1T = "web1t"
    BOOKS = "books"
    SRILM = "srilm"
    COCA = "coca"
    INDEX = "index"

    @property
    def is_text(self) -> bool:
        return self in (Format.TEXT, Format.TOKENIZED)

    @property
    def command(self) -> str:
        return "`headcount build`" if self.is_text else f"`headcount import --format {self}`"
