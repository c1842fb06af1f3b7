"""What the readers are told."""

from dataclasses import dataclass, field

from headcount_service.read.formats import Format
from headcount_text.corpora import CorpusSettings


@dataclass(frozen=True, kw_only=True)
class ReadSettings:
    format: Format
    order: int | None
    """The longest n-gram to keep. For COCA, the number of word columns."""
    years: tuple[int, int] | None = None
    lowercase: bool = False
    encoding: str = "utf-8"
    floors: tuple[int, ...] = ()
    """Cut-offs by order for reading an index, where nothing will be added to its rows."""
    corpus: CorpusSettings = field(default_factory=CorpusSettings)
