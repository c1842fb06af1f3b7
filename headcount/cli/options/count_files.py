"""The options of the commands that read count files."""

import re
from enum import StrEnum
from typing import Annotated

import typer
from typer import Option


class CountFormat(StrEnum):
    TSV = "tsv"
    WEB1T = "web1t"
    BOOKS = "books"
    SRILM = "srilm"
    COCA = "coca"


FormatOption = Annotated[
    CountFormat,
    Option(case_sensitive=False, help="tsv is any table: tabs, CSV, xlsx or Parquet."),
]
WordColumns = Annotated[
    list[str] | None,
    Option(metavar="COLUMN[,COLUMN...]", help="A table's words, by name or by number from 1."),
]
CountColumn = Annotated[
    str | None, Option(metavar="COLUMN", help="A table's counts, by name or by number from 1.")
]
RowOrder = Annotated[
    int | None, Option(help="Leave out longer n-grams. For COCA, the number of word columns.")
]
Years = Annotated[
    str | None, Option(metavar="FIRST-LAST", help="Sum only these years of Google Books.")
]
Tagged = Annotated[
    bool, Option("--tagged", help="Of Google Books, keep the rows such as strong_ADJ tea_NOUN.")
]
Complete = Annotated[
    bool, Option("--complete", help="No row was dropped from the files, though none counts 1.")
]
CaseLanguage = Annotated[
    str, Option("--language", metavar="CODE", help="For letter case: tr and az lower I to ı.")
]


def is_turkic(language: str) -> bool:
    from headcount_service.spelling import TURKIC_LANGUAGES

    if not (found := re.fullmatch(r"([a-z]{2,3})(?:[-_]\w+)?", language.strip().lower())):
        raise typer.BadParameter("give a code such as tr", param_hint="--language")
    return found[1] in TURKIC_LANGUAGES


def column_list(options: list[str] | None) -> tuple[str, ...]:
    columns = tuple(name.strip() for option in options or () for name in option.split(","))
    if not all(columns):
        raise typer.BadParameter("write the columns as word1,word2 or 2,3", param_hint="--words")
    return columns


def year_range(years: str | None) -> tuple[int, int] | None:
    if years is None:
        return None
    if not (found := re.fullmatch(r"(\d{1,4})(?:[-–:](\d{1,4}))?", years.strip())):
        raise typer.BadParameter("write one year, or a range as 1950-2000", param_hint="--years")
    return int(found[1]), int(found[2] or found[1])
