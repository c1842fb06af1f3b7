"""What the readers are told."""

from dataclasses import dataclass, field

from headcount_common.corpora import CorpusSettings
from headcount_service.read.formats import Format


@dataclass(frozen=True)
class NamedColumns:
    """A table's columns as the user gave them: by name, or by number from 1."""

    words: tuple[str, ...] = ()
    count: str | None = None

    def __bool__(self) -> bool:
        return bool(self.words or self.count)


@dataclass(frozen=True, kw_only=True)
class ReadSettings:
    format: Format
    order: int | None
    """The longest n-gram to keep. For COCA, the number of word columns."""
    years: tuple[int, int] | None = None
    period: int = 0
    """If not 0, the years of Google Books stay apart, so many at a time."""
    tagged: bool = False
    """Of Google Books, keep the rows whose words all have tags, and not those with none."""
    columns: NamedColumns = NamedColumns()
    complete: bool = False
    """The count files' owner says that no row was dropped from them."""
    lowercase: bool = False
    turkic: bool = False
    keep_text: bool = False
    name_prefix: str = ""
    encoding: str = "utf-8"
    floors: tuple[int, ...] = ()
    """Cut-offs by order for reading an index, where nothing will be added to its rows."""
    corpus: CorpusSettings = field(default_factory=CorpusSettings)
