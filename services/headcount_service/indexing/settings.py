"""What a user can choose about a build."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Protocol

from headcount_common.corpora import CorpusSettings
from headcount_common.errors import HeadcountError
from headcount_service.read.formats import Format
from headcount_service.read.settings import NamedColumns, ReadSettings
from headcount_service.read.tables.years import PERIODS
from headcount_service.store.tables import MAX_ORDER

TEXT_ORDER = 5


class Annotator(Protocol):
    """It is pickled for each task, and its `repr` tells whether a build may be resumed."""

    @property
    def name(self) -> str: ...

    @property
    def is_for_english(self) -> bool:
        """True for a model that nobody chose, and that would make nonsense of other languages."""

    @property
    def memory(self) -> int:
        """The bytes that it adds to a process."""

    def parse(self, sentences: Sequence[Sequence[str]]) -> Mapping[str, Sequence[str]]:
        """As `Document.layers`, with each of `PARSED`."""


@dataclass(frozen=True, kw_only=True)
class BuildSettings:
    tokenized: bool = False
    corpus: CorpusSettings = field(default_factory=CorpusSettings)
    order: int | None = None
    """The longest n-gram. By default 5 for text, and whatever count files hold."""
    min_count: int | tuple[int, ...] = 1
    """One cut-off, or one for each order from 1 up, of which the last holds for the rest."""
    lowercase: bool = False
    turkic: bool = False
    """Fold I as Turkish does. It also follows from the text's language, and from indexes."""
    keep_text: bool | None = None
    """By default, only a merge does, and only if all its parts have their text."""
    annotator: Annotator | None = None
    """With one, the text keeps its layers, and this parses whatever comes without heads."""
    name_prefix: str = ""
    """For the name of each document of kept text."""
    years: tuple[int, int] | None = None
    tagged: bool = False
    split_by: str | None = None
    """A field of the documents or, for Google Books, `year` or `decade`."""
    words: tuple[str, ...] = ()
    """A table's columns of words, by name or by number from 1. By default its header shows them."""
    count: str | None = None
    complete: bool = False
    """No row was dropped from the count files, whatever their counts suggest."""
    allow_repeats: bool = False
    """Count a text or table as often as the input has it."""
    encoding: str = "utf-8"
    memory: int = 4 << 30
    workers: int | None = None
    scratch: Path | None = None
    scheduler: str | None = None
    overwrite: bool = False
    check_disk: bool = True

    def __post_init__(self) -> None:
        if self.order is not None and not 1 <= self.order <= MAX_ORDER:
            raise HeadcountError(f"--order is {self.order}, and must be from 1 to {MAX_ORDER}")
        if not all(1 <= cut_off < 1 << 63 for cut_off in self.cut_offs):
            raise HeadcountError("--min-count must be 1 or more, and below 2**63")
        if self.years and self.years[0] > self.years[1]:
            raise HeadcountError("--years must run from the earlier year to the later")

    @property
    def cut_offs(self) -> tuple[int, ...]:
        return (self.min_count,) if isinstance(self.min_count, int) else self.min_count

    def cut_off(self, order: int) -> int:
        if self.keep_text and order == 1:
            return 1  # The text needs every word.
        return self.cut_offs[min(order, len(self.cut_offs)) - 1]

    def reading(self, format: Format) -> ReadSettings:
        split_by = None if format.is_text else self.split_by
        for option, is_given in (
            ("years", self.years),
            ("tagged", self.tagged),
            ("split-by", split_by),
        ):
            if is_given and format is not Format.BOOKS:
                raise HeadcountError(f"--{option} applies to --format books only")
        if (period := PERIODS.get(split_by.lower()) if split_by else 0) is None:
            raise HeadcountError("counts are split by `year` or `decade`")
        if self.corpus.arcs and (self.order or TEXT_ORDER) < 3:
            raise HeadcountError("an arc is a trigram; leave out --order")
        if self.corpus.arcs and self.keep_text:
            raise HeadcountError("arcs are no running text; leave out --keep-text or --arcs")
        for option, is_wanted in (
            ("annotate", bool(self.annotator)),
            ("meta", bool(self.corpus.meta)),
        ):
            if is_wanted and not self.keep_text:
                raise HeadcountError(
                    f"what --{option} gives is stored with the text; add --keep-text"
                )
        columns = NamedColumns(self.words, self.count)
        if columns and format not in (Format.TSV, Format.COCA):
            raise HeadcountError(
                f"--words and --count describe a table; leave out --format {format}"
            )
        return ReadSettings(
            format=format,
            order=self.order or (TEXT_ORDER if format.is_text else None),
            years=self.years,
            period=period,
            tagged=self.tagged,
            columns=columns,
            complete=self.complete,
            lowercase=self.lowercase,
            turkic=self.turkic,
            keep_text=bool(self.keep_text),
            name_prefix=self.name_prefix,
            encoding=self.encoding,
            corpus=replace(
                self.corpus,
                split_by=self.split_by,
                keeps_fields=bool(self.corpus.meta),
                keeps_text=bool(self.keep_text),
                keeps_layers=bool(self.annotator),
            ),
        )


def parse_size(size: str) -> int:
    """`4G`, `512M` or `1.5 GB`, in powers of 1,024."""
    found = re.fullmatch(r"\s*(\d{1,15}(?:\.\d+)?)\s*([KMGT]?)I?B?\s*", size.upper())
    if not found:
        raise HeadcountError(f"{size!r} is not a size; write it as 4G or 512M")
    return int(float(found[1]) * (1 << 10 * " KMGT".index(found[2] or " ")))


def format_size(size: float) -> str:
    return f"{size / (1 << 30):,.1f}G" if size >= 1 << 30 else f"{size / (1 << 20):.0f}M"
