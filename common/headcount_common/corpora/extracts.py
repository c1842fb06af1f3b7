"""What a corpus's reader is told, and what it gives."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from headcount_common.corpora.web_text import Edit, span_before
from headcount_common.errors import HeadcountError
from headcount_common.text.languages import ENGLISH, NOT_ENGLISH, checked_language, looks_foreign
from headcount_common.text.layout import Layout


@dataclass(frozen=True, kw_only=True)
class CorpusSettings:
    language: str = ENGLISH
    lines: Layout | None = None
    """None judges each file."""
    fields: tuple[str, ...] = ()
    """The fields or columns to read. By default `text`, or a CoNLL-U or vertical file's words."""
    id_field: str | None = None
    """The field, column or attribute that names each document."""
    split_by: str | None = None
    """The one that says to which part of the corpus it belongs."""
    arcs: bool = False
    """Whether to read CoNLL-U's words, arcs and halves of arcs, each as a line."""
    keeps_fields: bool = False
    """Whether to fill `Document.fields`, which takes time."""
    meta: tuple[str, ...] = ()
    """Those fields that are wanted. In CoNLL-U, any sentence's comment may set them."""
    keeps_cells: bool = False
    """Whether to fill `Document.cells`, and `fields` for all but records."""
    keeps_text: bool = False
    """Whether to fill `Document.is_joined`, and `fields` for all but records."""
    keeps_layers: bool = False
    """Whether to fill `Document.layers`."""

    @property
    def keeps_attributes(self) -> bool:
        """Whether tags, comments and columns of ids give fields."""
        return self.keeps_fields or self.keeps_cells or self.keeps_text

    @property
    def labels(self) -> dict[str, str]:
        """The fields that describe a document, by the option that names them."""
        named = {"--id": self.id_field, "--split-by": self.split_by}
        return {option: field for option, field in named.items() if field}

    @classmethod
    def checked(
        cls,
        *,
        lines: str | None = None,
        language: str = ENGLISH,
        fields: Iterable[str] = (),
        id_field: str | None = None,
    ) -> Self:
        """From options as a person gives them."""
        if lines and lines.lower() not in list(Layout):
            raise HeadcountError(f"lines is {lines!r}; choose among {', '.join(Layout)}")
        return cls(
            language=checked_language(language),
            lines=Layout(lines.lower()) if lines else None,
            fields=names_in(fields),
            id_field=id_field,
        )


def names_in(given: Iterable[str]) -> tuple[str, ...]:
    """Each may be several, between commas."""
    names = (name.strip() for several in given for name in several.split(","))
    return tuple(dict.fromkeys(filter(None, names)))


class Document(NamedTuple):
    """A document, or as much of one as lies in an extract."""

    text: str
    """With each paragraph, item or tokenized sentence on a line of its own."""
    line: int | None
    is_new: bool = False
    """Whether a record or a tag starts it here. A file without either is one document."""
    name: str | None = None
    original: str = ""
    """Raw text as it was given, but for any HTML, which `edits` replaced."""
    start: int = 0
    """The offset of `original` in the whole document."""
    keeps_lines: bool = True
    """Whether the lines of `text` are those of the file."""
    place: str = ""
    """Where in the file it starts, such as `line 12`, unless it is the whole file."""
    part: str | None = None
    """Its value of the field to split by."""
    fields: Mapping[str, str] = {}
    """What describes it, if `keeps_fields`: a record's other short fields, a tag's attributes or
    CoNLL-U's comments on the document. Each value is one line, and none is empty."""
    cells: Mapping[str, object] = {}
    """If `keeps_cells`: all of a record's other fields, as they are."""
    layers: Mapping[str, Sequence[str]] = {}
    """Of words with columns: a cell for each word. A head is its distance, and 0 for the root."""
    is_joined: Sequence[bool] = ()
    """Of words with columns: whether the next follows each without a space, if the file says."""
    edits: Sequence[Edit] = ()

    def as_given(self, span: tuple[int, int]) -> tuple[int, int]:
        """Where a span that was found in `original` lay before any HTML was decoded."""
        return span_before(self.edits, *span) if self.edits else span

    def line_of(self, below: int) -> int | None:
        """The file's line for one that lies so far below the first of `text`."""
        return self.line and self.line + (below if self.keeps_lines else 0)


class Extract(NamedTuple):
    """Some of a file's text."""

    source: str
    documents: list[Document]
    layouts: frozenset[Layout]
    """What the lines were taken for. Empty if the text is tokenized."""
    kind: str = ""
    """What was read, unless it was plain text: `the column 'text' of a table`."""
    notes: tuple[str, ...] = ()
    """What was changed or passed over."""

    @property
    def text(self) -> str:
        return "".join(document.text for document in self.documents)

    def remarks(self, language: str, *, opens_file: bool) -> list[str]:
        """What the user should hear about how it was read."""
        said = [f"read {self.kind}"] if self.kind else []
        said += [layout.remark for layout in sorted(self.layouts)]
        said += self.notes
        if opens_file and self.layouts and language == ENGLISH and looks_foreign(self.text):
            said.append(NOT_ENGLISH)
        return said


Piece = Callable[[], Extract]
"""It does its work only if called, so that workers can share a file by taking turns."""


def as_token(word: str) -> str:
    """A no-break space stands for a space inside a token."""
    return "\xa0".join(word.split()) if " " in word else word
